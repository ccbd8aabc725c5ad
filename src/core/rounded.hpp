// Doubles that carry a proved bound on their distance from an exact number.
//
// An error of 0 with a value of 0 is an exact zero, and every operation keeps it so: that is how
// zero biases, pruned weights and inactive neurons are recognised without exact arithmetic. After
// an overflow a bound is infinite or NaN, so tests are written to fail on NaN.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>

#include "core/simd.hpp"

#ifdef __FAST_MATH__
#error "The error bounds assume IEEE arithmetic: build without -ffast-math and -Ofast."
#endif

namespace dualgraph {

/// Is added to every bound that is not an exact zero. The product of two such bounds still dwarfs
/// what underflow can lose, so no other bound has to allow for that.
inline constexpr double error_floor = 0x1p-500;

/// Bounds the relative rounding error of a sum of that many products, in any order, with or without
/// fused multiply-adds. It is twice the usual bound, to cover the rounding of the bounds
/// themselves.
constexpr double sum_error(std::size_t terms) {
  return static_cast<double>(terms + 4) * 0x1p-52;
}

/// The bound for values that were, or will be, rounded by `relative`. `is_inexact` is false in the
/// lanes that hold an exact zero.
[[gnu::always_inline]] inline simd::Doubles widened(simd::Doubles values, simd::Doubles errors,
                                                    double relative, simd::Integers is_inexact) {
  const simd::Doubles bound =
      (errors + relative * simd::abs(values)) * (1 + relative) + error_floor;
  return is_inexact ? bound : simd::Doubles{};
}

bool are_finite(const auto& numbers) {
  return std::ranges::all_of(numbers, [](auto number) { return std::isfinite(number); });
}

struct Rounded {
  double value = 0;
  double error = 0;

  [[nodiscard]] bool is_exact_zero() const { return value == 0 && error == 0; }
  [[nodiscard]] bool is_proved_nonzero() const {
    return std::abs(value) > error && std::isfinite(value);
  }
  /// Whether the exact number is above 0, or nothing if the error bound leaves that open.
  [[nodiscard]] std::optional<bool> is_positive() const {
    return is_proved_nonzero() || is_exact_zero() ? std::optional(value > 0) : std::nullopt;
  }
};

/// Whether a d != b c is certain.
inline bool is_proved_regular(Rounded a, Rounded b, Rounded c, Rounded d) {
  const auto product_error = [](Rounded x, Rounded y) {
    return (std::abs(x.value) + x.error) * y.error + x.error * std::abs(y.value) +
           sum_error(2) * std::abs(x.value * y.value);
  };
  const double error = (product_error(a, d) + product_error(b, c)) * (1 + sum_error(8));
  return std::abs(a.value * d.value - b.value * c.value) > error + error_floor * error_floor;
}

}  // namespace dualgraph
