#include "jobs/boundary/boundary.hpp"

#include <algorithm>

#include "graph/bfs.hpp"
#include "jobs/boundary/piece_table.hpp"
#include "parallel/stopwatch.hpp"
#include "region/boundary/one_class.hpp"
#include "results/format.hpp"
#include "search/visitor.hpp"

namespace dualgraph {
namespace {

using Detail = DecisionFinder::Detail;

/// Finds the winners and the pieces of this rank's regions. It stops when its round is over.
struct Survey final : Visitor {
  Survey(const LoadedGraph& its_graph, DecisionFinder& its_finder, PieceTable* its_pieces)
      : graph(its_graph),
        finder(its_finder),
        pieces(its_pieces),
        winners(graph.own_patterns().size() * classes) {}

  [[nodiscard]] Needs needs() const override { return {.geometry = true}; }

  Next leaf(Region& region) override {
    const RegionDecisions found =
        finder.analyse(region.pattern(), pieces ? Detail::pieces : Detail::winners);
    for (const std::int32_t winner : found.winners) {
      winners[slot * classes + winner] = 1;
    }
    if (found.is_on_boundary) {
      on_boundary.push_back(slot);
    }
    for (const BoundaryPiece& piece : found.pieces) {
      pieces->add(graph.blocks().id_of(slot), piece);
    }
    ++slot;
    advance(1);
    return round.seconds() < 1 ? Next::proceed : Next::stop;
  }

  const LoadedGraph& graph;
  DecisionFinder& finder;
  PieceTable* pieces;
  std::size_t classes = classes_of(graph.network());
  std::vector<std::uint8_t> winners;  ///< a flag for each region and class
  std::vector<Slot> on_boundary;
  Slot slot = 0;  ///< of the next region
  Stopwatch round{graph.ranks()};
  Advance advance = graph.watch_regions({"surveyed", "regions"});
};

/// Goes in rounds of about a second, between which it files the pieces.
Survey survey_regions(const LoadedGraph& graph, DecisionFinder& finder, PieceTable* pieces) {
  const Team& ranks = graph.ranks();
  Survey survey(graph, finder, pieces);
  Region region(graph.network(), graph.domain());
  for (std::uint64_t done = 0; done < graph.header().regions;) {
    survey.round.lap();
    ranks.together([&] { visit_listed(region, graph.own_patterns(), survey, survey.slot); });
    if (pieces != nullptr) {
      pieces->end_round();
    }
    done = ranks.sum(survey.slot);
  }
  return survey;
}

BoundaryResult survey_and_write(const LoadedGraph& graph, const BoundaryOptions& options,
                                ResultWriter& writer) {
  const Team& ranks = graph.ranks();
  const auto finder = ranks.together([&] {
    return std::make_unique<DecisionFinder>(graph.network(), graph.domain(), options.winner);
  });
  std::optional<PieceTable> pieces;
  if (!options.regions_only) {
    pieces.emplace(graph.regions(), finder->ridge_words());
  }
  const Survey survey = survey_regions(graph, *finder, pieces ? &*pieces : nullptr);
  const std::vector<std::int32_t> distances =
      distances_from(graph.adjacency(), survey.on_boundary,
                     graph.watch_regions({"reached", "regions from the boundary"}));

  BoundaryResult summary;
  summary.boundary_regions = ranks.sum(survey.on_boundary.size());
  if (summary.boundary_regions > 0) {
    summary.largest_distance = ranks.max(distances.empty() ? 0 : std::ranges::max(distances));
  }
  if (pieces) {
    summary.pieces = pieces->connect();
  }
  const std::uint64_t regions = graph.header().regions;
  const std::size_t classes = classes_of(graph.network());
  writer.begin("boundary", [&](Schema& root) {
    mark_winner(root, options.winner);
    root.reserve("regions/classes", NumberType::uint8, {regions, classes});
    root.reserve("regions/distance", NumberType::int32, {regions});
    if (pieces) {
      pieces->lay_out(root);
    }
  });
  const RowRange own = graph.blocks().own();
  writer.write("regions/classes", own, survey.winners);
  writer.write("regions/distance", own, distances);
  if (pieces) {
    pieces->write(writer);
  }
  summary.datasets = writer.commit();
  return summary;
}

}  // namespace

BoundaryResult find_boundary(const Graph& graph, const BoundaryOptions& options,
                             const Context& context) {
  return run_job(context, [&](const Job& job) {
    ResultWriter writer(job, options.store, files_of(graph.problem()));
    return survey_and_write(LoadedGraph(job, graph), options, writer);
  });
}

std::optional<std::vector<std::int32_t>> distances_to_boundary(const LoadedGraph& graph,
                                                               std::span<const RegionId> regions,
                                                               Winner winner) {
  if (!DecisionFinder::can_handle(graph.network(), graph.domain())) {
    return std::nullopt;
  }
  const bool has_none = graph.ranks().together(
      [&] { return has_plainly_one_class(graph.network(), graph.domain(), winner); });
  // Other processors may round so that their ranks find no proof, and one is enough.
  if (graph.ranks().max(has_none ? 1 : 0) > 0) {
    return std::vector(regions.size(), no_distance);
  }
  const auto finder = graph.ranks().together(
      [&] { return std::make_unique<DecisionFinder>(graph.network(), graph.domain(), winner); });
  return distances_to_goal(
      graph.adjacency(), regions,
      [&](Slot slot) { return finder->is_on_boundary(graph.own_patterns()[slot]); },
      graph.job().watch({"searched", "regions for the boundary"}, unknown_total,
                        graph.ranks().size()));
}

}  // namespace dualgraph
