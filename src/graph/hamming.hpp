#pragma once

#include "graph/distributed_graph.hpp"
#include "parallel/job.hpp"

namespace dualgraph {

/// Collective. This rank's regions again, with all regions at Hamming distance 1 as neighbours.
/// `advance` counts them.
RegionStore find_hamming_neighbours(const DistributedGraph& graph,
                                    const Advance& advance = unwatched);

/// Collective. The number of such pairs in the whole graph.
std::uint64_t count_hamming_pairs(const DistributedGraph& graph, const Advance& advance);

}  // namespace dualgraph
