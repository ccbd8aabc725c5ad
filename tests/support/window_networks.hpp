// Small seeded networks with maxima, minima and clips, most of them full of ties.
#pragma once

#include <cstdint>
#include <vector>

#include "network/network.hpp"

namespace dualgraph::testing {

/// Dense layers with copied and constant rows, each followed by some unit and some windows, in the
/// domains of `degenerate_case`. It ends in a hidden layer.
Problem windowed_problem(std::uint64_t seed);

/// Two convolutions with max pooling, on images of one channel and this side.
Network image_network(std::uint64_t seed, std::size_t side);
/// An image for it, with values in 0:1 and a plain background on its left.
std::vector<double> plain_image(std::uint64_t seed, std::size_t side);
/// Such a network on the plane through three such images.
Problem image_slice(std::uint64_t seed);
/// The same on a plane around one such image, whose ties all pass through the origin.
Problem image_surroundings(std::uint64_t seed);

}  // namespace dualgraph::testing
