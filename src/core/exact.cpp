#include "core/exact.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace dualgraph {

Rounded rounded_quotient(const Integer& numerator, const Integer& denominator) {
  if (numerator == 0) {
    return {};
  }
  long top_exponent = 0;
  long bottom_exponent = 0;
  const double top = mpz_get_d_2exp(&top_exponent, numerator.get_mpz_t());
  const double bottom = mpz_get_d_2exp(&bottom_exponent, denominator.get_mpz_t());
  const double value = std::scalbln(top / bottom, top_exponent - bottom_exponent);
  // Two truncations and a division.
  return {value, 3 * 0x1p-52 * std::abs(value) + error_floor};
}

double nearest_double(const Rational& value) {
  const double towards_zero = value.get_d();
  const double away = std::nextafter(towards_zero, std::copysign(HUGE_VAL, sgn(value)));
  return std::isfinite(away) && abs(away - value) < abs(value - towards_zero) ? away : towards_zero;
}

std::vector<double> nearest_doubles(std::span<const Rational> numbers) {
  std::vector<double> rounded(numbers.size());
  std::ranges::transform(numbers, rounded.begin(), nearest_double);
  return rounded;
}

double rounded_down(const Rational& value) {
  constexpr double largest = std::numeric_limits<double>::max();
  const double near = std::clamp(value.get_d(), -largest, largest);
  return near <= value ? near : std::nextafter(near, -HUGE_VAL);
}

Fractions Fractions::of(std::span<const double> values) {
  const std::vector<Rational> rationals(values.begin(), values.end());
  return of(rationals);
}

Fractions Fractions::of(std::span<const Rational> values) {
  Fractions result;
  for (const Rational& value : values) {
    if (mpz_divisible_p(result.denominator.get_mpz_t(), value.get_den_mpz_t()) == 0) {
      result.denominator = lcm(result.denominator, value.get_den());
    }
  }
  result.numerators.reserve(values.size());
  for (const Rational& value : values) {
    result.numerators.emplace_back(result.denominator / value.get_den() * value.get_num());
  }
  return result;
}

void Fractions::reduce() {
  Integer common = denominator;
  for (const Integer& numerator : numerators) {
    if (common == 1) {
      return;
    }
    if (numerator != 0) {
      common = gcd(common, numerator);
    }
  }
  for (Integer& numerator : numerators) {
    divide_exactly(numerator, common);
  }
  divide_exactly(denominator, common);
}

}  // namespace dualgraph
