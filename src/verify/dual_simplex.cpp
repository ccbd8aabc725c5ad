#include "verify/dual_simplex.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace dualgraph::verification {
namespace {

constexpr double least_pivot = 1e-11;
constexpr double tolerance = 1e-15;
constexpr double endless = 1e100;

/// Exchanges the variables of a row and a column. `saved` has room for a column.
DUALGRAPH_KERNEL void exchange_in(double* table, std::size_t stride, std::size_t rows,
                                  std::size_t columns, std::size_t row, std::size_t column,
                                  double* saved) {
  double* entering = table + column * stride;
  const double inverse = 1 / entering[row];
  for (std::size_t at = 0; at < rows; at += simd::lanes) {
    simd::store(saved + at, simd::load(entering + at));
  }
  for (std::size_t other = 0; other < columns; ++other) {
    double* target = table + other * stride;
    const double factor = -target[row] * inverse;
    for (std::size_t at = 0; at < rows; at += simd::lanes) {
      simd::store(target + at, simd::load(target + at) + factor * simd::load(saved + at));
    }
    target[row] = factor;
  }
  for (std::size_t at = 0; at < rows; at += simd::lanes) {
    simd::store(entering + at, inverse * simd::load(saved + at));
  }
  entering[row] = inverse;
}

/// The least value of each row while the non-basic variables are in their ranges.
DUALGRAPH_KERNEL void find_lowest(const double* table, std::size_t stride, std::size_t rows,
                                  std::span<const double> ranges, double* lowest) {
  for (std::size_t at = 0; at < rows; at += simd::lanes) {
    simd::Doubles sum = simd::load(table + at);
    for (std::size_t column = 1; column < ranges.size(); ++column) {
      const simd::Doubles rates = simd::load(table + column * stride + at);
      sum += ranges[column] * simd::without(rates >= -least_pivot, rates);
    }
    simd::store(lowest + at, sum);
  }
}

}  // namespace

void DualSimplex::reset(std::size_t coordinates, std::size_t most_functions) {
  rows_ = 0;
  columns_ = coordinates + 1;
  stride_ = simd::padded(most_functions);
  table_.assign(columns_ * stride_, 0);
  scratch_.resize(stride_);
  costs_.resize(columns_);
  ranges_.resize(columns_);
  variables_.resize(coordinates);
  basic_.resize(most_functions);
  non_basic_.resize(columns_);
}

void DualSimplex::set_coordinate(std::size_t coordinate, double margin, bool is_unit) {
  variables_[coordinate] = {.margin = margin, .place = coordinate + 1, .is_unit = is_unit};
  non_basic_[coordinate + 1] = coordinate;
  ranges_[coordinate + 1] = is_unit ? 1 : endless;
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
  variables_[basic_[row]].place = row;
}

double DualSimplex::value(std::size_t variable) const {
  const Variable& asked = variables_[variable];
  const double value = (asked.is_basic ? table_[asked.place] : 0) + asked.margin;
  return asked.is_reflected ? (asked.is_unit ? 1 : 0) - value : value;
}

void DualSimplex::list_implied(std::vector<std::size_t>& implied) {
  find_lowest(table_.data(), stride_, rows_, ranges_, scratch_.data());
  implied.clear();
  for (std::size_t row = rows_; row-- > 0;) {
    if (scratch_[row] > -variables_[basic_[row]].margin) {
      implied.push_back(basic_[row]);
    }
  }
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
  std::size_t worst = rows_;
  double lowest = -tolerance;
  for (std::size_t row = 0; row < rows_; ++row) {
    const double value = table_[row];
    const double slack = value > 1 && variables_[basic_[row]].is_unit ? 1 - value : value;
    if (slack < lowest) {
      lowest = slack;
      worst = row;
    }
  }
  if (worst < rows_ && table_[worst] > 0) {
    reflect(basic_[worst], 1);
  }
  return worst;
}

/// Flips the bounded variables that are too short to raise the row. Returns 0 if all together are.
std::size_t DualSimplex::entering_column(std::size_t row) {
  double highest = table_[row];
  breakpoints_.clear();
  for (std::size_t column = 1; column < columns_; ++column) {
    if (const double rate = entry(row, column); rate > least_pivot) {
      highest += rate * ranges_[column];
      breakpoints_.emplace_back(costs_[column] / rate, column);
    }
  }
  if (!(highest >= 0) || breakpoints_.empty()) {
    return 0;
  }
  while (true) {
    const auto nearest =
        std::ranges::min_element(breakpoints_, {}, [](auto& at) { return at.first; });
    const std::size_t column = nearest->second;
    if (breakpoints_.size() == 1 || table_[row] + entry(row, column) * ranges_[column] >= 0) {
      return column;
    }
    reflect(non_basic_[column], 1);
    costs_[column] = -costs_[column];
    *nearest = breakpoints_.back();
    breakpoints_.pop_back();
  }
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
  ranges_[column] = leaving.is_unit ? 1 : endless;
}

}  // namespace dualgraph::verification
