#pragma once

#include <functional>

#include "analysis/region_details.hpp"
#include "graph/distributed_graph.hpp"
#include "io/graph_writer.hpp"

namespace dualgraph {

/// Looking up and writing an edge, as measured for docs/performance.md.
inline constexpr double seconds_per_edge = 40e-9;

struct WriteReport {
  double degree_deviation = 0;
  double resolve_seconds = 0;  ///< spent on the far ends of edges, not on the file
};

/// Collective. Writes all rows, between the writer's `begin` and `commit`. On rank 0,
/// `show_progress` is given the share of the time that is over.
WriteReport write_graph(const DistributedGraph& graph, GraphWriter& writer, RegionDetails& details,
                        const std::function<void(double)>& show_progress);

}  // namespace dualgraph
