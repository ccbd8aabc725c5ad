// Affine functions with integer coefficients over a common denominator, and fraction-free pivoting
// on them. Every entry stays a minor of the first matrix, so all divisions are exact. See Edmonds,
// "Systems of distinct representatives and linear algebra", Journal of Research of the National
// Bureau of Standards 71B, 1967.
#pragma once

#include <algorithm>

#include "core/exact.hpp"

namespace dualgraph {

/// One function per row: the constant, then a coefficient for each coordinate.
struct ExactRows : Fractions {
  std::size_t columns = 1;

  [[nodiscard]] std::size_t size() const { return numerators.size() / columns; }
  [[nodiscard]] std::span<Integer> row(std::size_t index) {
    return std::span(numerators).subspan(index * columns, columns);
  }
  [[nodiscard]] std::span<const Integer> row(std::size_t index) const {
    return std::span(numerators).subspan(index * columns, columns);
  }
  /// Appends some positive multiple of a function, which is enough for an inequality.
  void append_multiple(std::span<const Rational> function) {
    std::ranges::move(Fractions::of(function).numerators, std::back_inserter(numerators));
  }
};

/// Makes the function in `pivot_row` a variable, in the place of that of `pivot_column`. The pivot
/// row then expresses the variable that left. The denominator must have been 1 before the first
/// pivot.
void exchange_variable(ExactRows& tableau, std::size_t pivot_row, std::size_t pivot_column);

/// True only if the slopes of the rows that are not constant are linearly independent. It looks at
/// them modulo a prime, which can miss that.
bool has_independent_slopes(const ExactRows& rows);

void negate(std::span<Integer> row);

/// The number of bits in the largest entry.
inline std::size_t longest_entry(std::span<const Integer> row) {
  return bit_length(*std::ranges::max_element(row, {}, bit_length));
}

/// The place of the first entry that is not zero, or the row's size.
inline std::size_t first_nonzero(std::span<const Integer> row) {
  return std::ranges::find_if(row, [](const Integer& entry) { return sgn(entry) != 0; }) -
         row.begin();
}

inline bool is_zero(std::span<const Integer> row) {
  return first_nonzero(row) == row.size();
}

}  // namespace dualgraph
