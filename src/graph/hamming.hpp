#pragma once

#include "graph/distributed_graph.hpp"

namespace dualgraph {

/// Collective. This rank's regions again, with all regions at Hamming distance 1 as neighbours.
RegionStore find_hamming_neighbours(const DistributedGraph& graph);

}  // namespace dualgraph
