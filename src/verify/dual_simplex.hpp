// Looks for a point at which all variables of a dictionary are in their ranges, in floating point,
// so it only proposes. This is the dual simplex method of C. E. Lemke, "The dual method of solving
// the linear programming problem", Naval Research Logistics Quarterly 1, 1954, with the long steps
// that flip bounded variables. Any positive costs will do, so every basis is a warm start.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/simd.hpp"

namespace dualgraph::verification {

/// Variables are numbered from 0, the coordinates first. Each is at least its margin.
class DualSimplex {
 public:
  enum class Outcome : std::uint8_t { feasible, infeasible, undecided };

  /// Starts without functions.
  void reset(std::size_t coordinates, std::size_t most_functions);
  /// A coordinate in [0, 1] has no margin. Call this before adding functions.
  void set_coordinate(std::size_t coordinate, double margin, bool is_unit);
  /// Adds the function that `coefficient(column)` gives, with its constant in column 0.
  template <class Coefficient>
  void add_function(double margin, const Coefficient& coefficient) {
    double constant = coefficient(0) - margin;
    for (std::size_t column = 1; column < columns_; ++column) {
      const double value = coefficient(column);
      entry(rows_, column) = value;
      constant += value * variables_[column - 1].margin;
    }
    entry(rows_, 0) = constant;
    basic_[rows_] = variables_.size();
    variables_.push_back({.margin = margin, .place = rows_++, .is_basic = true});
  }

  /// Replaces a variable by its negative, which is then held to the margin.
  void reverse(std::size_t variable);
  /// Forgets a function if it is basic.
  void drop(std::size_t variable);

  /// Looks at the variable `first` before any other.
  Outcome solve(std::size_t first);

  [[nodiscard]] bool is_basic(std::size_t variable) const { return variables_[variable].is_basic; }
  [[nodiscard]] std::span<const std::size_t> non_basic() const {
    return std::span(non_basic_).subspan(1);
  }
  [[nodiscard]] double value(std::size_t variable) const;
  /// How fast a basic variable grows with a non-basic one.
  [[nodiscard]] double rate(std::size_t basic, std::size_t non_basic) const {
    return table_[variables_[non_basic].place * stride_ + variables_[basic].place];
  }
  /// After `infeasible`: the basic variable that cannot be raised to its range.
  [[nodiscard]] std::size_t culprit() const { return culprit_; }

  /// Marks a variable for the next two functions.
  void set_pending(std::size_t variable, bool is_pending);
  [[nodiscard]] std::optional<std::size_t> least_pending() const;
  /// The pending variables that the ranges of the non-basic ones keep positive, or none if the
  /// basis has not changed since the last call.
  std::span<const std::size_t> newly_implied();

 private:
  /// The dictionary holds the variable less its margin. A reflected coordinate is measured down
  /// from 1, and a reversed row is negated first.
  struct Variable {
    double margin = 0;
    std::size_t place = 0;  ///< its row or column
    bool is_basic = false;
    bool is_unit = false;
    bool is_reflected = false;
    bool is_pending = false;
  };

  struct Breakpoint {
    double ratio = 0;
    std::size_t column = 0;
  };

  double& entry(std::size_t row, std::size_t column) { return table_[column * stride_ + row]; }
  void reflect(std::size_t variable, double sum);
  std::size_t leaving_row();
  std::size_t entering_column(std::size_t row);
  void pivot(std::size_t row, std::size_t column);

  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t stride_ = 0;
  simd::Array<double> table_;  ///< by column: the constants, then one for each non-basic variable
  simd::Array<double> scratch_;
  std::vector<double> costs_;   ///< by column
  std::vector<double> ranges_;  ///< by column: how far its variable can rise
  simd::Array<double> tops_;    ///< likewise by row
  simd::Array<double> floors_;  ///< by row: minus its margin if it is pending, or else infinite
  std::vector<std::size_t> listed_;
  std::vector<Variable> variables_;
  std::vector<std::size_t> basic_;      ///< by row
  std::vector<std::size_t> non_basic_;  ///< by column
  std::vector<Breakpoint> breakpoints_;
  bool has_moved_ = false;
  std::size_t culprit_ = 0;
};

}  // namespace dualgraph::verification
