#pragma once

#include "core/sign_vector.hpp"
#include "network/network.hpp"

namespace dualgraph {

/// The network's slopes on one region, in doubles. Costs a pass for each output, or for each input
/// if those are fewer.
DenseMap jacobian(const Network& network, SignView pattern);

double frobenius_norm(const DenseMap& map);

}  // namespace dualgraph
