#include "topology/lattice.hpp"

#include <algorithm>
#include <cmath>

namespace dualgraph {

Lattice::Lattice(std::span<const PlanePoint> points) {
  constexpr int lattice_bits = 61;
  double largest = 0;
  for (const auto [x, y] : points) {
    largest = std::max({largest, std::abs(x), std::abs(y)});
  }
  std::frexp(largest, &exponent_);
  exponent_ -= lattice_bits;
  for (const auto [x, y] : points) {
    sites_.push_back(
        {std::llround(std::ldexp(x, -exponent_)), std::llround(std::ldexp(y, -exponent_))});
  }
  std::ranges::sort(sites_);
  sites_.erase(std::ranges::unique(sites_).begin(), sites_.end());
}

double Lattice::length(Square squared) const {
  return std::ldexp(std::sqrt(static_cast<double>(squared)), exponent_);
}

}  // namespace dualgraph
