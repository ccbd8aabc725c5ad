#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/simd.hpp"

namespace dualgraph::lp {

/// Hands out the columns of a ratio test in ascending order. A ratio carries its column in its last
/// bits. Few are asked for, so the queue keeps just the least of each group.
template <class Stride>
class RatioQueue {
 public:
  /// Holds cost / rate where the rate is above `least_rate`. `scratch` has room for two rows.
  RatioQueue(Stride stride, const double* costs, const double* rates, double least_rate,
             double* scratch)
      : stride_(stride), ratios_(scratch), minima_(scratch + stride) {
    for (std::size_t at = 0; at < stride; at += simd::lanes) {
      const simd::Doubles divisors = simd::load(rates + at);
      const auto ratios = __builtin_bit_cast(simd::Integers, simd::load(costs + at) / divisors);
      const simd::Integers columns = simd::Integers{0, 1, 2, 3} + static_cast<std::int64_t>(at);
      const simd::Integers keys = (ratios & ~static_cast<std::int64_t>(column_bits())) | columns;
      simd::store(ratios_ + at, divisors > least_rate ? __builtin_bit_cast(simd::Doubles, keys)
                                                      : simd::broadcast(absent));
    }
    for (std::size_t first = 0; first < stride; first += group) {
      update(first);
    }
  }

  /// The column of the least ratio, or 0 if none is left.
  [[nodiscard]] std::size_t front() const {
    double least = minima_[0];
    for (std::size_t index = 1; index * group < stride_; ++index) {
      least = std::min(least, minima_[index]);
    }
    return std::bit_cast<std::uint64_t>(least) & column_bits();
  }

  void remove(std::size_t column) {
    ratios_[column] = absent;
    update(stride_ <= group ? 0 : column / group * group);
  }

 private:
  static constexpr std::size_t group = 8 * simd::lanes;
  /// Its last bits say column 0. A ratio that is larger, or NaN, is never handed out.
  static constexpr double absent = 0x1p1000;

  [[nodiscard]] std::uint64_t column_bits() const {
    return std::bit_ceil<std::uint64_t>(stride_) - 1;
  }

  void update(std::size_t first) {
    const std::size_t end = std::min<std::size_t>(first + group, stride_);
    simd::Doubles least = simd::broadcast(absent);
    for (std::size_t at = first; at < end; at += simd::lanes) {
      least = simd::min(simd::load(ratios_ + at), least);
    }
    minima_[first / group] = simd::smallest(least);
  }

  Stride stride_;
  double* ratios_;
  double* minima_;
};

}  // namespace dualgraph::lp
