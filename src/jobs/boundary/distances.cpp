#include "jobs/boundary/distances.hpp"

#include "graph/bfs.hpp"
#include "region/boundary/boundary_probe.hpp"
#include "region/boundary/one_class.hpp"

namespace dualgraph {

std::optional<std::vector<std::int32_t>> distances_to_boundary(const LoadedGraph& graph,
                                                               std::span<const RegionId> regions,
                                                               Winner winner) {
  if (!BoundaryProbe::can_handle(graph.network(), graph.domain())) {
    return std::nullopt;
  }
  const bool has_none = graph.ranks().together(
      [&] { return has_plainly_one_class(graph.network(), graph.domain(), winner); });
  // Other processors may round so that their ranks find no proof, and one is enough.
  if (graph.ranks().any(has_none)) {
    return std::vector(regions.size(), no_distance);
  }
  const auto probe = graph.ranks().together(
      [&] { return std::make_unique<BoundaryProbe>(graph.network(), graph.domain(), winner); });
  return distances_to_goal(
      graph.adjacency(), regions,
      [&](Slot slot) { return probe->is_on_boundary(graph.own_patterns()[slot]); },
      graph.job().watch({"searched", "regions for the boundary"}, unknown_total,
                        graph.ranks().size()));
}

}  // namespace dualgraph
