// The question that `NearestPoint` and `ZonotopeSimplex` both take: is there a point at which each
// variable is on a given side of a bound? Variables 1 to n are the coordinates of a zonotope, and
// the values of further affine functions follow.
#pragma once

#include <bit>
#include <cstdint>

#include "core/simd.hpp"

namespace dualgraph {

/// A bit for each coordinate, by its column.
using CoordinateSet = std::uint64_t;

constexpr bool has_coordinate(CoordinateSet set, std::size_t variable) {
  return variable < 64 && (set >> variable & 1) != 0;
}

/// The same for a vector of variables.
[[gnu::always_inline]] inline simd::Integers lanes_of(CoordinateSet set, std::size_t first) {
  const auto bits = static_cast<std::int64_t>(first < 64 ? set >> first : 0);
  return (bits & simd::Integers{1, 2, 4, 8}) != 0;
}

/// By variable, and padded with zeros.
struct HalfLines {
  simd::Array<double> bounds;
  simd::Array<double> signs;  ///< 1 for above the bound, -1 for below, and 0 for anywhere
};

enum class Feasibility : std::uint8_t { feasible, infeasible, unknown };

/// Finds the place of about the largest score without a branch. Each score carries its place in its
/// lowest bits.
class BestScore {
 public:
  /// Takes the scores of the next places, of which those count in which a comparison held.
  [[gnu::always_inline]] void add(simd::Doubles scores, simd::Integers counts) {
    const simd::Integers keys =
        (__builtin_bit_cast(simd::Integers, scores) & ~place_mask) | places_;
    best_ = simd::max(__builtin_bit_cast(simd::Doubles, keys & counts), best_);
    places_ += simd::lanes;
  }

  /// `otherwise` if no score that counts is positive.
  [[nodiscard]] [[gnu::always_inline]] std::size_t place(std::size_t otherwise) const {
    const double best = simd::largest(best_);
    return best > 0 ? std::bit_cast<std::int64_t>(best) & place_mask : otherwise;
  }

 private:
  static constexpr std::int64_t place_mask = 0xFFFFFFFF;

  simd::Doubles best_{};
  simd::Integers places_{0, 1, 2, 3};
};

}  // namespace dualgraph
