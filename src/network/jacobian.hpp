#pragma once

#include <span>

#include "core/sign_vector.hpp"
#include "network/network.hpp"

namespace dualgraph {

/// The network's slopes on one region, in doubles. Costs a pass for each output, or for each input
/// if those are fewer. A max pooling takes the first of its largest values at `point`, which no
/// other network needs.
DenseMap jacobian(const Network& network, SignView pattern, std::span<const double> point = {});

double frobenius_norm(const DenseMap& map);

}  // namespace dualgraph
