#pragma once

#include <vector>

#include "network/network.hpp"

namespace dualgraph {

/// The network whose output is the last node, without the nodes that this does not depend on.
/// An affine node is moved into its only reader where that takes no arithmetic.
Network simplified(std::vector<Node> nodes);

}  // namespace dualgraph
