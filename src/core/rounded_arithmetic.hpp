// Ball arithmetic: each result bounds its distance from what the exact operands would give.
#pragma once

#include <cmath>
#include <limits>

#include "core/rounded.hpp"

namespace dualgraph {

/// `error` is what the operands pass on. This adds the rounding of `value`, and of `error` itself.
inline Rounded after_rounding(double value, double error) {
  return {value, (error + 0x1p-52 * std::abs(value)) * (1 + sum_error(4)) + error_floor};
}

inline Rounded operator-(Rounded x) {
  return {-x.value, x.error};
}

inline Rounded operator+(Rounded x, Rounded y) {
  return y.is_exact_zero() ? x : after_rounding(x.value + y.value, x.error + y.error);
}

inline Rounded& operator+=(Rounded& x, Rounded y) {
  return x = x + y;
}

inline Rounded operator-(Rounded x, Rounded y) {
  return x + -y;
}

inline Rounded operator*(Rounded x, Rounded y) {
  if (x.is_exact_zero() || y.is_exact_zero()) {
    return {};
  }
  return after_rounding(x.value * y.value,
                        (std::abs(x.value) + x.error) * y.error + x.error * std::abs(y.value));
}

inline Rounded inverse_of(Rounded x) {
  const double value = 1 / x.value;
  return after_rounding(value, x.is_proved_nonzero()
                                   ? x.error / (std::abs(x.value) - x.error) * std::abs(value)
                                   : std::numeric_limits<double>::infinity());
}

}  // namespace dualgraph
