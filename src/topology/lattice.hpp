// Planar points as 61-bit integers, so that lengths and turns compare exactly. Samples of a
// boundary are collinear, cocircular and repeated all the time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "topology/diagram.hpp"

namespace dualgraph {

__extension__ using Square = __int128;

struct Site {
  std::int64_t x = 0;
  std::int64_t y = 0;

  Site operator-(Site other) const { return {x - other.x, y - other.y}; }
  auto operator<=>(const Site&) const = default;
};

inline Square squared_distance(Site from, Site to) {
  const Site step = to - from;
  return Square{step.x} * step.x + Square{step.y} * step.y;
}

/// Whether `second` points to the left of `first`.
inline bool turns_left(Site first, Site second) {
  return Square{first.x} * second.y > Square{first.y} * second.x;
}

class Lattice {
 public:
  /// Rounds to 2^-61 of the largest coordinate, which is finer than that coordinate's last digit.
  explicit Lattice(std::span<const PlanePoint> points);

  /// Ascending and distinct.
  [[nodiscard]] std::span<const Site> sites() const { return sites_; }
  /// In the units of the points.
  [[nodiscard]] double length(Square squared) const;
  /// The most that rounding moves one of its points, where that shows in the first nine digits of
  /// the distance to another; else 0.
  [[nodiscard]] double noticeable_move(std::span<const PlanePoint> points) const;

 private:
  int exponent_ = 0;
  std::vector<Site> sites_;
};

}  // namespace dualgraph
