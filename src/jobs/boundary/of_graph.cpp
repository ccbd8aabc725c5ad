// The decision boundary of a whole graph. Each rank searches the parts of its own regions.

#include <algorithm>

#include "graph/bfs.hpp"
#include "graph/region_finder.hpp"
#include "jobs/boundary/tracer.hpp"
#include "jobs/graphs/loaded_graph.hpp"
#include "jobs/graphs/visit_parts.hpp"

namespace dualgraph {
namespace {

/// What a graph adds to the pieces: the classes and distances of its regions, and their ids.
class GraphBoundary {
 public:
  GraphBoundary(const LoadedGraph& graph, Tracer& tracer) : graph_(graph), tracer_(tracer) {}

  /// Collective.
  BoundaryResult run() {
    ranks_.together([&] { std::ranges::fill(winners_.extend(own_.rows.count * classes_), 0); });
    visit_parts(graph_, classifier_, {"surveyed", "regions"},
                std::bind_front(&GraphBoundary::add, this));
    find_regions_beyond();
    const std::vector<std::int32_t> distances =
        distances_from(graph_.adjacency(), on_boundary_,
                       graph_.watch_regions({"reached", "regions from the boundary"}));
    BoundaryResult result = tracer_.finish();
    result.boundary_regions = ranks_.sum(on_boundary_.size());
    if (result.boundary_regions > 0) {
      result.largest_distance = ranks_.max(distances.empty() ? 0 : std::ranges::max(distances));
    }
    const auto lay_out = [&](Schema& root) {
      root.reserve("regions/classes", NumberType::uint8, {graph_.header().regions, classes_});
      root.reserve("regions/distance", NumberType::int32, {graph_.header().regions});
      if (result.pieces) {
        root.reserve("pieces/regions", NumberType::uint64, {result.pieces->count, 2});
      }
    };
    result.datasets = tracer_.store(result, lay_out, [&](const StretchWriter& rows) {
      rows.write("regions/classes", {&own_, 1}, winners_.items(), classes_);
      rows.write<std::int32_t>("regions/distance", {&own_, 1}, distances);
      if (result.pieces) {
        rows.write("pieces/regions", tracer_.stretches(), regions_of_pieces_.items(), 2);
      }
    });
    return result;
  }

 private:
  void add(Slot slot, Region& part) {
    const RegionId id = graph_.blocks().id_of(slot);
    winners_.writable_items()[slot * classes_ + classifier_.class_of(part.pattern())] = 1;
    for (const Piece& piece : tracer_.add(part, id)) {
      regions_of_pieces_.append(std::array{id, id});
      if (!classifier_.share_region(part.pattern(), piece.beyond)) {
        regions_beyond_.push_back(regions_of_pieces_.size() - 1);
        regions_beyond_.append(classifier_.region_of(piece.beyond));
      }
    }
    if (tracer_.is_on_boundary() && (on_boundary_.empty() || on_boundary_.back() != slot)) {
      on_boundary_.push_back(slot);
    }
  }

  void find_regions_beyond() {
    const PatternList records(regions_beyond_.items(), 1 + graph_.regions().store().words());
    RegionFinder finder(graph_.regions());
    std::vector<RegionId> ids;
    for (std::size_t done = 0; ranks_.max(records.size() - done) > 0;) {
      ranks_.together([&] {
        const std::size_t end = std::min(records.size(), done + graph_.regions().round_rows());
        for (std::size_t record = done; record < end; ++record) {
          finder.ask(records[record].subspan(1), 0);
        }
      });
      finder.answer(ids);
      ranks_.together([&] {
        for (const RegionId id : ids) {
          if (id == no_region) {
            refuse_wrong_regions();
          }
          regions_of_pieces_.writable_items()[records[done++].front()] = id;
        }
      });
    }
  }

  const LoadedGraph& graph_;
  Tracer& tracer_;
  const Team& ranks_ = graph_.ranks();
  const Classifier& classifier_ = tracer_.classifier();
  const std::size_t classes_ = classifier_.classes();
  const Stretch own_{graph_.blocks().own()};
  GrowingArray<std::uint8_t> winners_{tracer_.budget()};  ///< a flag for each region and class
  std::vector<Slot> on_boundary_;
  GrowingArray<RegionId> regions_of_pieces_{tracer_.budget()};
  /// For each piece between two regions: a place among those ids, and the second one's pattern.
  GrowingArray<Word> regions_beyond_{tracer_.budget()};
};

}  // namespace

BoundaryResult find_boundary(const Graph& graph, const BoundaryOptions& options,
                             const Context& context) {
  return run_job(context, [&](const Job& job) {
    Tracer tracer(job, graph.problem(), options, Tracer::Source::graph);
    const LoadedGraph loaded(job, graph);
    tracer.prepare();
    return GraphBoundary(loaded, tracer).run();
  });
}

}  // namespace dualgraph
