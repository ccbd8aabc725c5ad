#include "lp/exact_rows.hpp"

#include <cassert>

namespace dualgraph {

bool has_independent_slopes(const ExactRows& rows) {
  constexpr std::uint64_t prime = (std::uint64_t{1} << 31U) - 1;
  std::vector<std::pair<std::size_t, std::vector<std::uint64_t>>> echelon;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const std::span<const Integer> slopes = rows.row(index).subspan(1);
    if (is_zero(slopes)) {
      continue;
    }
    std::vector<std::uint64_t> row(slopes.size());
    std::ranges::transform(slopes, row.begin(), [&](const Integer& slope) {
      return mpz_fdiv_ui(slope.get_mpz_t(), prime);
    });
    for (const auto& [lead, earlier] : echelon) {
      const std::uint64_t factor = prime - row[lead];
      for (std::size_t column = 0; column < row.size(); ++column) {
        row[column] = (row[column] * earlier[lead] + factor * earlier[column]) % prime;
      }
    }
    const std::size_t lead =
        std::ranges::find_if(row, [](std::uint64_t entry) { return entry != 0; }) - row.begin();
    if (lead == row.size()) {
      return false;
    }
    echelon.emplace_back(lead, std::move(row));
  }
  return true;
}

void negate(std::span<Integer> row) {
  for (Integer& entry : row) {
    entry = -entry;
  }
}

void exchange_variable(ExactRows& tableau, std::size_t pivot_row, std::size_t pivot_column) {
  const std::span<Integer> pivot = tableau.row(pivot_row);
  assert(sgn(pivot[pivot_column]) != 0);
  for (std::size_t index = 0; index < tableau.size(); ++index) {
    if (index == pivot_row) {
      continue;
    }
    const std::span<Integer> row = tableau.row(index);
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (column != pivot_column && (sgn(row[column]) != 0 || sgn(pivot[column]) != 0)) {
        row[column] *= pivot[pivot_column];
        subtract_product(row[column], row[pivot_column], pivot[column]);
        divide_exactly(row[column], tableau.denominator);
      }
    }
  }
  swap(pivot[pivot_column], tableau.denominator);
  negate(pivot);
  pivot[pivot_column] = -pivot[pivot_column];
  if (sgn(tableau.denominator) < 0) {
    negate(tableau.numerators);
    tableau.denominator = -tableau.denominator;
  }
}

}  // namespace dualgraph
