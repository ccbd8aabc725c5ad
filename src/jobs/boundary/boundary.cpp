#include "jobs/boundary/boundary.hpp"

#include <algorithm>
#include <tuple>

#include "graph/bfs.hpp"
#include "jobs/boundary/boundary_shapes.hpp"
#include "jobs/boundary/piece_table.hpp"
#include "parallel/stopwatch.hpp"
#include "region/boundary/one_class.hpp"
#include "results/format.hpp"
#include "search/visitor.hpp"

namespace dualgraph {
namespace {

using Detail = DecisionFinder::Detail;

/// Finds the winners and the pieces of this rank's regions.
struct Survey final : Visitor {
  Survey(const LoadedGraph& its_graph, const BoundaryOptions& options)
      : graph(its_graph),
        finder(graph.network(), graph.domain(), options.winner),
        parts(options.winner),
        winners(graph.own_patterns().size() * classes) {
    std::ignore = metric_of(graph.network(), graph.domain(), options.metric);
    if (!options.regions_only) {
      pieces.emplace(graph.regions(), finder.ridge_words());
    }
    if (options.geometry && (options.regions_only || !has_vertices(graph.domain()))) {
      throw InputError(
          "`geometry` needs a bounded domain with at most 6 varying inputs, and no `regions_only`");
    }
    const bool is_visible = graph.domain().dimension() <= 3;
    knows_vertices = (is_visible || options.geometry) && has_vertices(graph.domain());
    if (pieces && (is_visible || options.geometry)) {
      shapes.emplace(graph.ranks(), graph.problem(), options.metric);
    }
  }

  /// Collective. Goes in rounds of about a second, between which it files the pieces.
  void run() {
    Region region(graph.network(), graph.domain());
    for (std::uint64_t done = 0; done < graph.header().regions; done = graph.ranks().sum(slot)) {
      round.lap();
      graph.ranks().together([&] { visit_listed(region, graph.own_patterns(), *this, slot); });
      if (pieces) {
        pieces->end_round();
      }
    }
  }

  /// In few dimensions, the vertices show most regions to lie away from the boundary.
  RegionDecisions decide(Region& region) {
    if (const auto winner = knows_vertices ? parts.enter(region) : std::nullopt) {
      return {{static_cast<std::int32_t>(*winner)}, false, {}};
    }
    return finder.analyse(region.pattern(), pieces ? Detail::pieces : Detail::winners);
  }

  Next leaf(Region& region) override {
    const RegionDecisions found = decide(region);
    for (const std::int32_t winner : found.winners) {
      winners[slot * classes + winner] = 1;
    }
    if (found.is_on_boundary) {
      on_boundary.push_back(slot);
    }
    for (const BoundaryPiece& piece : found.pieces) {
      pieces->add(graph.blocks().id_of(slot), piece);
    }
    if (shapes) {
      shapes->add(graph.blocks().id_of(slot), region, found, parts);
    }
    ++slot;
    advance(1);
    return round.seconds() < 1 ? Next::proceed : Next::stop;
  }

  const LoadedGraph& graph;
  DecisionFinder finder;
  WinningParts parts;
  std::optional<PieceTable> pieces;
  std::optional<BoundaryShapes> shapes;
  bool knows_vertices = false;
  std::size_t classes = classes_of(graph.network());
  std::vector<std::uint8_t> winners;  ///< a flag for each region and class
  std::vector<Slot> on_boundary;
  Slot slot = 0;  ///< of the next region
  Stopwatch round{graph.ranks()};
  Advance advance = graph.watch_regions({"surveyed", "regions"});
};

Datasets write_survey(const Survey& survey, std::span<const std::int32_t> distances, Winner winner,
                      ResultWriter& writer) {
  const std::uint64_t regions = survey.graph.header().regions;
  writer.begin("boundary", [&](Schema& root) {
    mark_winner(root, winner);
    root.reserve("regions/classes", NumberType::uint8, {regions, survey.classes});
    root.reserve("regions/distance", NumberType::int32, {regions});
    if (survey.pieces) {
      survey.pieces->lay_out(root);
    }
    if (survey.shapes) {
      survey.shapes->lay_out(root);
    }
  });
  const RowRange own = survey.graph.blocks().own();
  writer.write("regions/classes", own, survey.winners);
  writer.write("regions/distance", own, distances);
  if (survey.pieces) {
    survey.pieces->write(writer);
  }
  if (survey.shapes) {
    survey.shapes->write(writer);
  }
  return writer.commit();
}

BoundaryResult survey_and_write(const LoadedGraph& graph, const BoundaryOptions& options,
                                ResultWriter& writer) {
  const Team& ranks = graph.ranks();
  const auto survey = ranks.together([&] { return std::make_unique<Survey>(graph, options); });
  survey->run();
  const std::vector<std::int32_t> distances =
      distances_from(graph.adjacency(), survey->on_boundary,
                     graph.watch_regions({"reached", "regions from the boundary"}));

  BoundaryResult summary;
  summary.boundary_regions = ranks.sum(survey->on_boundary.size());
  if (summary.boundary_regions > 0) {
    summary.largest_distance = ranks.max(distances.empty() ? 0 : std::ranges::max(distances));
  }
  if (survey->pieces) {
    summary.pieces = survey->pieces->connect();
  }
  if (survey->shapes) {
    summary.measure = survey->shapes->finish();
  }
  summary.datasets = write_survey(*survey, distances, options.winner, writer);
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
