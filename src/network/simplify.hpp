#pragma once

#include <functional>
#include <vector>

#include "network/network.hpp"

namespace dualgraph {

/// The network whose output is the last node, without the nodes that this does not depend on.
/// An affine node is moved into its only reader where that takes no arithmetic.
Network simplified(std::vector<Node> nodes);

/// The same function, with sparse maps for the dense ones that are nearly all zeros.
Network with_sparse_maps(const Network& network);

/// Replaces the number of each node that `node` is computed from.
void renumber_sources(Node& node, const std::function<std::size_t(std::size_t)>& new_number);

/// Appends `next`, which reads the network's output. The result has the `dropped_ending` of `next`.
void append_network(Network& network, const Network& next);

}  // namespace dualgraph
