// Bounds on the number of regions that need no search.
#pragma once

#include <cstdint>

#include "network/domain.hpp"
#include "network/network.hpp"

namespace dualgraph {

/// The most cells into which that many hyperplanes can cut a space of that dimension: T. Zaslavsky,
/// "Facing up to Arrangements: Face-Count Formulas for Partitions of Space by Hyperplanes", Memoirs
/// of the American Mathematical Society 154, 1975.
double most_cells(std::uint64_t hyperplanes, std::size_t dimension);

/// The product of `most_cells` over the layers.
double most_regions(const Network& network, const Domain& domain);

/// 2 to the rank of the first layer in the inputs that have no bounds, as far as floating point
/// sees it. It looks at no more than 64 independent neurons.
double least_regions(const Network& network, const Domain& domain);

}  // namespace dualgraph
