#pragma once

#include <functional>

#include "analysis/region_details.hpp"
#include "graph/distributed_graph.hpp"
#include "io/graph_writer.hpp"

namespace dualgraph {

struct WriteReport {
  double degree_deviation = 0;
  double resolve_seconds = 0;  ///< spent on the far ends of edges, not on the file
};

/// Collective. Writes all rows, between the writer's `begin` and `commit`. After each round,
/// `show_progress` is given the share of the rows that is written, on rank 0.
WriteReport write_graph(const DistributedGraph& graph, GraphWriter& writer, RegionDetails& details,
                        const std::function<void(double)>& show_progress);

}  // namespace dualgraph
