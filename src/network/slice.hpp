// A network on the flat through some points, as a network of the coordinates t in
// p0 + t1 (p1 - p0) + ... No difference of points is formed, so nothing is rounded.
#pragma once

#include <span>
#include <vector>

#include "network/network.hpp"

namespace dualgraph {

/// Throws InputError if `sliced` would refuse that many points.
void check_slice_size(std::size_t points);

/// The points of a network that `sliced` made, as rows. It is empty for any other network.
Array slice_points(const Network& network);

inline bool is_slice(const Network& network) {
  return !slice_points(network).values.empty();
}

}  // namespace dualgraph
