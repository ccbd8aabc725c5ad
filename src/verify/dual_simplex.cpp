#include "verify/dual_simplex.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <utility>

namespace dualgraph::verification {
namespace {

constexpr double least_pivot = 1e-11;
constexpr double tolerance = 1e-15;
constexpr double no_limit = 1e100;
/// No number compares above this floor, not even after an overflow.
constexpr double not_pending = std::numeric_limits<double>::infinity();

/// Exchanges the variables of a row and a column. `saved` has room for a column.
DUALGRAPH_KERNEL void exchange_in(double* table, std::size_t stride, std::size_t rows,
                                  std::size_t columns, std::size_t row, std::size_t column,
                                  double* saved) {
  double* entering = table + column * stride;
  const double inverse = 1 / entering[row];
  for (std::size_t at = 0; at < rows; at += simd::lanes) {
    simd::store(saved + at, simd::load(entering + at));
  }
  // The pivot's row is written with its whole vector, which the next load can take at once.
  const std::size_t block = row - row % simd::lanes;
  const simd::Integers is_row =
      simd::Integers{0, 1, 2, 3} == static_cast<std::int64_t>(row - block);
  for (std::size_t other = 0; other < columns; ++other) {
    double* target = table + other * stride;
    const double factor = other == column ? inverse : -target[row] * inverse;
    const double kept = other == column ? 0 : 1;
    for (std::size_t at = 0; at < rows; at += simd::lanes) {
      simd::store(target + at, kept * simd::load(target + at) + factor * simd::load(saved + at));
    }
    simd::store(target + block, is_row ? simd::broadcast(factor) : simd::load(target + block));
  }
}

/// Lists the rows, last first, that stay above their floors while the non-basic variables are in
/// their ranges. Returns how many.
DUALGRAPH_KERNEL std::size_t list_above(const double* table, std::size_t stride, std::size_t rows,
                                        std::span<const double> ranges, const double* floors,
                                        std::size_t* listed) {
  std::size_t count = 0;
  for (std::size_t at = simd::padded(rows); at > 0;) {
    at -= simd::lanes;
    simd::Doubles lowest = simd::load(table + at);
    for (std::size_t column = 1; column < ranges.size(); ++column) {
      const simd::Doubles rates = simd::load(table + column * stride + at);
      lowest += ranges[column] * simd::without(rates >= -least_pivot, rates);
    }
    if (const simd::Integers is_above = lowest > simd::load(floors + at); simd::any(is_above)) {
      for (std::size_t lane = simd::lanes; lane-- > 0;) {
        listed[count] = at + lane;
        count += is_above[lane] & 1;
      }
    }
  }
  return count;
}

/// The row with the least key below `limit`, or else `rows`.
template <class Keys>
std::size_t row_of_least(std::size_t rows, double limit, const Keys& keys_at) {
  const simd::Doubles none = simd::broadcast(static_cast<double>(rows));
  simd::Doubles least = simd::broadcast(limit);
  simd::Doubles best = none;
  simd::Doubles indices{0, 1, 2, 3};
  for (std::size_t at = 0; at < rows; at += simd::lanes, indices += simd::lanes) {
    const simd::Doubles keys = keys_at(at);
    best = keys < least ? indices : best;
    least = simd::min(keys, least);
  }
  return static_cast<std::int64_t>(simd::smallest(least == simd::smallest(least) ? best : none));
}

DUALGRAPH_KERNEL std::size_t furthest_outside(const double* values, const double* tops,
                                              std::size_t rows) {
  return row_of_least(rows, -tolerance, [&](std::size_t at) {
    return simd::min(simd::load(values + at), simd::load(tops + at) - simd::load(values + at));
  });
}

DUALGRAPH_KERNEL std::size_t least_sum(const double* values, const double* floors,
                                       std::size_t rows) {
  return row_of_least(rows, not_pending, [&](std::size_t at) {
    return simd::load(values + at) + simd::load(floors + at);
  });
}

}  // namespace

void DualSimplex::reset(std::size_t coordinates, std::size_t most_functions) {
  rows_ = 0;
  has_moved_ = true;
  columns_ = coordinates + 1;
  stride_ = simd::padded(most_functions);
  table_.assign(columns_ * stride_, 0);
  scratch_.resize(stride_);
  tops_.assign(stride_, no_limit);
  floors_.assign(stride_, not_pending);
  listed_.resize(stride_ + 1);
  costs_.resize(columns_);
  breakpoints_.resize(columns_);
  ranges_.resize(columns_);
  variables_.resize(coordinates);
  basic_.resize(most_functions);
  non_basic_.resize(columns_);
}

void DualSimplex::set_coordinate(std::size_t coordinate, double margin, bool is_unit) {
  variables_[coordinate] = {.margin = margin, .place = coordinate + 1, .is_unit = is_unit};
  non_basic_[coordinate + 1] = coordinate;
  ranges_[coordinate + 1] = is_unit ? 1 : no_limit;
}

/// Replaces x by sum - x.
void DualSimplex::reflect(std::size_t variable, double sum) {
  Variable& reflected = variables_[variable];
  reflected.is_reflected = !reflected.is_reflected;
  if (reflected.is_basic) {
    for (std::size_t column = 0; column < columns_; ++column) {
      entry(reflected.place, column) *= -1;
    }
    entry(reflected.place, 0) += sum;
    return;
  }
  double* constants = table_.data();
  double* rates = constants + reflected.place * stride_;
  for (std::size_t row = 0; row < rows_; ++row) {
    constants[row] += sum * rates[row];
    rates[row] = -rates[row];
  }
}

void DualSimplex::reverse(std::size_t variable) {
  reflect(variable, -2 * variables_[variable].margin);
}

void DualSimplex::drop(std::size_t variable) {
  if (!is_basic(variable) || variable < columns_ - 1) {
    return;
  }
  const std::size_t row = variables_[variable].place;
  const std::size_t last = --rows_;
  for (std::size_t column = 0; column < columns_; ++column) {
    entry(row, column) = entry(last, column);
    entry(last, column) = 0;
  }
  basic_[row] = basic_[last];
  tops_[row] = std::exchange(tops_[last], no_limit);
  floors_[row] = std::exchange(floors_[last], not_pending);
  variables_[basic_[row]].place = row;
}

double DualSimplex::value(std::size_t variable) const {
  const Variable& asked = variables_[variable];
  const double value = (asked.is_basic ? table_[asked.place] : 0) + asked.margin;
  return asked.is_reflected ? (asked.is_unit ? 1 : 0) - value : value;
}

void DualSimplex::set_pending(std::size_t variable, bool is_pending) {
  Variable& marked = variables_[variable];
  marked.is_pending = is_pending;
  if (marked.is_basic) {
    floors_[marked.place] = is_pending ? -marked.margin : not_pending;
  }
}

std::optional<std::size_t> DualSimplex::least_pending() const {
  for (const std::size_t variable : non_basic()) {
    if (variables_[variable].is_pending) {
      return variable;
    }
  }
  const std::size_t row = least_sum(table_.data(), floors_.data(), rows_);
  return row < rows_ ? std::optional(basic_[row]) : std::nullopt;
}

std::span<const std::size_t> DualSimplex::newly_implied() {
  if (!std::exchange(has_moved_, false)) {
    return {};
  }
  const std::span listed(listed_.data(), list_above(table_.data(), stride_, rows_, ranges_,
                                                    floors_.data(), listed_.data()));
  for (std::size_t& row : listed) {
    row = basic_[row];
  }
  return listed;
}

DualSimplex::Outcome DualSimplex::solve(std::size_t first) {
  // Unequal costs keep the steps from stalling.
  for (std::size_t column = 1; column < columns_; ++column) {
    costs_[column] = 1 + static_cast<double>(column * 37 % 64) / 64;
  }
  const bool is_first_low =
      first < variables_.size() && is_basic(first) && table_[variables_[first].place] < -tolerance;
  std::size_t row = is_first_low ? variables_[first].place : leaving_row();
  for (std::size_t steps = 0; row < rows_; row = leaving_row()) {
    const std::size_t column = entering_column(row);
    if (column == 0) {
      culprit_ = basic_[row];
      return Outcome::infeasible;
    }
    if (++steps > 50 + 4 * (rows_ + columns_)) {
      return Outcome::undecided;
    }
    pivot(row, column);
  }
  return Outcome::feasible;
}

/// The row that is furthest out of range, reflected so that it is too low, or else `rows_`.
std::size_t DualSimplex::leaving_row() {
  const std::size_t worst = furthest_outside(table_.data(), tops_.data(), rows_);
  if (worst < rows_ && table_[worst] > 0) {
    reflect(basic_[worst], 1);
  }
  return worst;
}

/// Flips the bounded variables that are too short to raise the row. Returns 0 if all together are.
std::size_t DualSimplex::entering_column(std::size_t row) {
  double highest = table_[row];
  auto end = breakpoints_.begin();
  for (std::size_t column = 1; column < columns_; ++column) {
    const double rate = entry(row, column);
    const bool helps = rate > least_pivot;
    highest += static_cast<double>(helps) * rate * ranges_[column];
    *end = {costs_[column] / rate, column};
    end += static_cast<int>(helps);
  }
  if (!(highest >= 0) || end == breakpoints_.begin()) {
    return 0;
  }
  const auto suffices = [&](std::size_t column) {
    return table_[row] + entry(row, column) * ranges_[column] >= 0;
  };
  const auto begin = breakpoints_.begin();
  if (const auto nearest = std::ranges::min_element(begin, end, {}, &Breakpoint::ratio);
      suffices(nearest->column)) {
    return nearest->column;
  }
  std::ranges::make_heap(begin, end, std::greater(), &Breakpoint::ratio);
  for (; end - begin > 1 && !suffices(begin->column); --end) {
    reflect(non_basic_[begin->column], 1);
    costs_[begin->column] *= -1;
    std::ranges::pop_heap(begin, end, std::greater(), &Breakpoint::ratio);
  }
  return begin->column;
}

void DualSimplex::pivot(std::size_t row, std::size_t column) {
  const double cost = costs_[column];
  exchange_in(table_.data(), stride_, rows_, columns_, row, column, scratch_.data());
  costs_[column] = 0;
  for (std::size_t other = 1; other < columns_; ++other) {
    costs_[other] = std::max(costs_[other] + cost * entry(row, other), 0.0);
  }
  std::swap(basic_[row], non_basic_[column]);
  Variable& entering = variables_[basic_[row]];
  Variable& leaving = variables_[non_basic_[column]];
  std::swap(entering.place, leaving.place);
  std::swap(entering.is_basic, leaving.is_basic);
  std::swap(ranges_[column], tops_[row]);
  floors_[row] = entering.is_pending ? -entering.margin : not_pending;
  has_moved_ = true;
}

}  // namespace dualgraph::verification
