// The graph as the rows of its file, in rounds of bounded size. Each round gives every rank one
// batch, which may be empty. What takes the batches must throw on all ranks or on none.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/row_range.hpp"
#include "graph/distributed_graph.hpp"

namespace dualgraph {

/// The ranges of a batch ascend, and their contents follow each other.
struct RegionBatch {
  std::vector<RowRange> rows;
  std::vector<std::uint8_t> patterns;  ///< packed
};

struct EdgeBatch {
  std::vector<RowRange> rows;
  std::vector<RegionId> sources;
  std::vector<RegionId> targets;
  std::vector<std::int32_t> neurons;  ///< the lowest whose bit differs
};

/// Collective. Rounds are shorter if `take` spends `extra_bytes` on each row.
void stream_regions(const DistributedGraph& graph,
                    const std::function<void(const RegionBatch&)>& take,
                    std::size_t extra_bytes = 0);

/// Collective. Returns the standard deviation of the degree. Throws Error if a neighbour is not a
/// later region, or is listed twice.
double stream_edges(const DistributedGraph& graph,
                    const std::function<void(const EdgeBatch&)>& take);

}  // namespace dualgraph
