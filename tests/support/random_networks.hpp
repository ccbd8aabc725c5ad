// Small seeded networks and domains, most of them far from general position.
#pragma once

#include <cstdint>
#include <vector>

#include "network/domain.hpp"
#include "support/graphs.hpp"

namespace dualgraph::testing {

struct RandomCase {
  std::vector<Rows> layers;  ///< for `relu_network`
  Domain domain;
};

/// Mixes kinds of weights (generic, ternary, quantised, decimal, pruned), zero biases, dead, copied
/// and negated neurons, nearly parallel rows, cancellation, extreme scales, and kinds of domain.
RandomCase degenerate_case(std::uint64_t seed);

/// The same mixture in 8 to 45 layers of 2 to 4 neurons, with few regions and mostly 1 to 3 inputs.
/// In half of them the weights cancel so that a running error bound explodes, and some have badly
/// scaled inputs in a huge or lopsided box.
RandomCase deep_case(std::uint64_t seed);

/// Gives each neuron of the first layer an input of its own. That layer is then independent, and
/// all zero at a point of the box, as the sandwich cell needs, however degenerate the rest is.
RandomCase with_own_inputs(RandomCase problem);

/// The same kinds of weights, with leaky units, divisors, skip connections and sparse maps.
Network branching_network(std::uint64_t seed, std::size_t inputs);

/// Weights and biases are uniform in (-1, 1). The first width is the number of inputs.
Network generic_network(const std::vector<std::size_t>& widths, std::uint64_t seed);

}  // namespace dualgraph::testing
