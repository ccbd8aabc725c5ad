#include "lp/projection.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace dualgraph::lp {
namespace {

/// The column, not yet taken, of the largest slope that is proved not to be zero; or 0.
std::size_t column_to_take(const BallRow& function, std::span<const std::size_t> taken) {
  std::size_t best = 0;
  for (std::size_t column = 1; column < function.size(); ++column) {
    if (function[column].is_proved_nonzero() && std::ranges::count(taken, column) == 0 &&
        (best == 0 || std::abs(function[column].value) > std::abs(function[best].value))) {
      best = column;
    }
  }
  return best;
}

/// Like `exchange_variable`, in ball arithmetic.
void exchange_in_balls(std::span<BallRow> rows, BallRow& solved, std::size_t column) {
  const Rounded inverse = inverse_of(solved[column]);
  for (Rounded& entry : solved) {
    entry = -entry * inverse;
  }
  solved[column] = inverse;
  for (BallRow& row : rows) {
    if (&row != &solved && !row[column].is_exact_zero()) {
      const Rounded factor = std::exchange(row[column], {});
      for (std::size_t other = 0; other < row.size(); ++other) {
        row[other] += factor * solved[other];
      }
    }
  }
}

}  // namespace

// Each function takes the place of a coordinate. The rows do not depend on the coordinates that are
// left, so those may be set to 0.
std::optional<Projection> Projection::onto(std::vector<BallRow> functions, std::size_t first_row,
                                           std::size_t stride) {
  Projection projection(first_row, stride);
  for (const BallRow& function : functions) {
    const auto size_of = [](Rounded entry) { return std::abs(entry.value); };
    const double size = size_of(std::ranges::max(function, {}, size_of));
    for (std::size_t column = 1; column < function.size(); ++column) {
      projection.tilt_[column] += function[column].value / size;
    }
  }
  std::vector<std::size_t> taken{0};
  for (BallRow& function : functions) {
    if (taken.emplace_back(column_to_take(function, taken)) == 0) {
      return std::nullopt;
    }
    exchange_in_balls(functions, function, taken.back());
  }
  for (std::size_t index = 0; index < functions.size(); ++index) {
    for (const std::size_t column : taken) {
      if (!functions[index][column].is_exact_zero()) {
        projection.weights_.push_back({taken[index + 1], column, functions[index][column]});
      }
    }
  }
  return projection;
}

// Ball arithmetic encloses each coefficient. The sum of a value and its error keeps its sign when
// it is rounded, and after an overflow it is infinite or NaN.
Proof Projection::refute(const Constraints& constraints, std::span<double> multipliers) {
  std::fill_n(multipliers.begin(), first_row_, 0.0);
  const std::optional<RoundedRow> combination = constraints.combine(multipliers, combination_);
  if (!combination) {
    return Proof::none;
  }
  std::ranges::fill(rewritten_, Rounded{});
  rewritten_[0] = (*combination)[0];
  for (const Weight& weight : weights_) {
    rewritten_[weight.column] += (*combination)[weight.coordinate] * weight.value;
  }
  const auto is_at_most_zero = [](Rounded entry) { return entry.value + entry.error <= 0; };
  return std::ranges::all_of(rewritten_, is_at_most_zero)
             ? proof_by(rewritten_[0].value + rewritten_[0].error)
             : Proof::none;
}

}  // namespace dualgraph::lp
