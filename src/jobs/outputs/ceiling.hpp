// An exact bound on an output, from the last few nodes alone. A clipped output is constant on many
// regions, which no rounded bound could prune.
#pragma once

#include <cstddef>

#include "dualgraph/network.hpp"

namespace dualgraph {

/// No input takes that multiple of the output above this. It is infinite if no bound is found.
double ceiling_of(const Network& network, std::size_t output, double factor);

}  // namespace dualgraph
