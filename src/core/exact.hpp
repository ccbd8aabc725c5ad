// Integers and rationals of any size.
#pragma once

#include <gmpxx.h>

#include <cstddef>
#include <span>
#include <vector>

#include "core/rounded.hpp"

namespace dualgraph {

using Integer = mpz_class;
using Rational = mpq_class;

// These work in place, where the operators would allocate a temporary.
inline void add_product(Integer& sum, const Integer& left, const Integer& right) {
  mpz_addmul(sum.get_mpz_t(), left.get_mpz_t(), right.get_mpz_t());
}

inline void subtract_product(Integer& sum, const Integer& left, const Integer& right) {
  mpz_submul(sum.get_mpz_t(), left.get_mpz_t(), right.get_mpz_t());
}

/// `divisor` must divide `value`.
inline void divide_exactly(Integer& value, const Integer& divisor) {
  mpz_divexact(value.get_mpz_t(), value.get_mpz_t(), divisor.get_mpz_t());
}

/// The bits of its magnitude; 1 for zero.
inline std::size_t bit_length(const Integer& value) {
  return mpz_sizeinbase(value.get_mpz_t(), 2);
}

Rounded rounded_quotient(const Integer& numerator, const Integer& denominator);

inline Rounded rounded_fraction(const Rational& value) {
  return rounded_quotient(value.get_num(), value.get_den());
}

/// May be infinite.
double nearest_double(const Rational& value);
std::vector<double> nearest_doubles(std::span<const Rational> numbers);

/// The doubles next to it, which are equal if it is one. An end may be infinite.
double rounded_down(const Rational& value);
inline double rounded_up(const Rational& value) {
  return 0 - rounded_down(-value);
}

/// Rationals over one positive denominator. Sums and products of these need no common divisors
/// found, which makes them about ten times as fast as separate rationals.
struct Fractions {
  std::vector<Integer> numerators;
  Integer denominator = 1;

  static Fractions of(std::span<const double> values);
  static Fractions of(std::span<const Rational> values);

  /// Cancels what all the numerators and the denominator have in common.
  void reduce();
};

}  // namespace dualgraph
