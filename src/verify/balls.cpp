#include "verify/balls.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace dualgraph::verification {
namespace {

constexpr double least_radius = 0x1p-500;
constexpr double least_weight = 0x1p-400;

// With u = 2^-53, a sum of n products with rounded weights is off by less than 2 (n + 1) u times
// the sum of their magnitudes, in any order and with or without fused multiply-adds. The radius is
// itself rounded at most n + 6 times, which the factor 1 + 2 (n + 4) u makes up for. Each of its
// terms is 0 or at least 2^-900, so what that factor has to spare covers all underflow.
template <std::size_t Vectors>
void sum_lanes(std::span<const Summand> summands, std::size_t first, std::size_t stride,
               double* result) {
  const double rounding = static_cast<double>(summands.size() + 4) * 0x1p-52;
  std::array<simd::Doubles, Vectors> midpoints{};
  std::array<simd::Doubles, Vectors> radii{};
  for (const auto& [row, weight] : summands) {
    const double magnitude = std::abs(weight) + least_weight;
    for (std::size_t at = 0; at < Vectors; ++at) {
      const double* from = row + first + at * simd::lanes;
      const simd::Doubles midpoint = simd::load(from);
      midpoints[at] += weight * midpoint;
      radii[at] += magnitude * (simd::load(from + stride) + rounding * simd::abs(midpoint));
    }
  }
  for (std::size_t at = 0; at < Vectors; ++at) {
    // This passes an overflow of the midpoint on to the radius.
    const simd::Doubles radius = radii[at] * (1 + rounding) + 0 * midpoints[at];
    double* to = result + first + at * simd::lanes;
    simd::store(to, midpoints[at]);
    simd::store(to + stride, radius + simd::without(radius == 0, simd::broadcast(least_radius)));
  }
}

DUALGRAPH_KERNEL void sum_rows(std::span<const Summand> summands, std::size_t stride,
                               double* result) {
  std::size_t first = 0;
  for (; first + 3 * simd::lanes <= stride; first += 3 * simd::lanes) {
    sum_lanes<3>(summands, first, stride, result);
  }
  if (first + 2 * simd::lanes == stride) {
    sum_lanes<2>(summands, first, stride, result);
  } else if (first < stride) {
    sum_lanes<1>(summands, first, stride, result);
  }
}

}  // namespace

Ball Ball::of(double value) {
  return {value, value == 0 ? 0 : least_radius + 0 * value};
}

// Two truncations and a division are off by less than 2^-50 together.
Ball Ball::of(const Integer& numerator, const Integer& denominator) {
  if (sgn(numerator) == 0) {
    return {};
  }
  long above = 0;
  long below = 0;
  const double quotient = mpz_get_d_2exp(&above, numerator.get_mpz_t()) /
                          mpz_get_d_2exp(&below, denominator.get_mpz_t());
  const double midpoint =
      std::ldexp(quotient, static_cast<int>(std::clamp(above - below, -2000L, 2000L)));
  return {midpoint, std::abs(midpoint) * 0x1p-49 + least_radius};
}

void Balls::reset(std::size_t rows, std::size_t columns) {
  rows_ = rows;
  columns_ = columns;
  stride_ = simd::padded(columns);
  numbers_.assign(2 * rows * stride_, 0);
}

void Balls::set_to_sum(std::size_t row, std::span<const Summand> summands) {
  sum_rows(summands, stride_, numbers_.data() + 2 * row * stride_);
}

}  // namespace dualgraph::verification
