// Planar points as 61-bit integers, so that lengths and turns compare exactly. Samples of a
// boundary are collinear, cocircular and repeated all the time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "topology/diagram.hpp"

namespace dualgraph {

__extension__ using SquaredLength = __int128;

struct Site {
  std::int64_t x = 0;
  std::int64_t y = 0;

  Site operator-(Site other) const { return {x - other.x, y - other.y}; }
  auto operator<=>(const Site&) const = default;
};

inline SquaredLength squared_distance(Site from, Site to) {
  const Site step = to - from;
  return SquaredLength{step.x} * step.x + SquaredLength{step.y} * step.y;
}

/// Whether `second` points to the left of `first`.
inline bool turns_left(Site first, Site second) {
  return SquaredLength{first.x} * second.y > SquaredLength{first.y} * second.x;
}

class Lattice {
 public:
  /// Rounds to 2^-61 of the largest coordinate, which is finer than that coordinate's last digit.
  explicit Lattice(std::span<const PlanePoint> points);

  /// The rounded points, distinct and in ascending order.
  [[nodiscard]] std::span<const Site> sites() const { return sites_; }
  /// Converts a squared length on the lattice to a length in the units of the points.
  [[nodiscard]] double length(SquaredLength squared) const;
  /// The furthest that rounding moves a point, counting only the moves that change its distance to
  /// another point within the first nine digits. It is 0 if there are none.
  [[nodiscard]] double noticeable_move(std::span<const PlanePoint> points) const;

 private:
  int exponent_ = 0;
  std::vector<Site> sites_;
};

}  // namespace dualgraph
