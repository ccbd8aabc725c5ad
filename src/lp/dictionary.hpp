// A dense simplex dictionary for `Constraints`, solved by the dual simplex method. It minimises a
// weighted sum of the coordinates, so it is dual feasible from the start and after any new or
// reversed constraint: each question is a copy, a change and a few pivots.
//
// Every inequality is tightened by a small margin, so the vertex that it finds is strictly inside.
// Nothing here is trusted. A point or a set of multipliers counts once `Constraints` has checked
// it. See Chvatal, "Linear Programming", Freeman, 1983, for dictionaries and both simplex methods.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lp/constraints.hpp"
#include "lp/exact_simplex.hpp"

namespace dualgraph::lp {

class Dictionary {
 public:
  enum class Outcome : std::uint8_t { feasible, infeasible, gave_up };

  /// Starts afresh at the corner of the orthant, with all the rows of `constraints`. The bounds of
  /// the coordinates are tightened by `bound_share` of the margin.
  void reset(const Constraints& constraints, double margin, double bound_share = 1);
  /// Becomes a copy of `other`. Like everything here, it allocates only when it has to grow.
  void assign(const Dictionary& other);

  /// Adds a constraint. Until the next `solve`, rows come and go as they do in `Constraints`.
  void push(std::span<const double> constraint);
  void pop() { --rows_; }
  void restore() { ++rows_; }

  /// Turn to the other side of a constraint, or of an unbounded coordinate.
  void reverse_row(std::size_t index) { reverse(label_of_row(index)); }
  void reverse_coordinate(std::size_t column) { reverse({static_cast<std::uint32_t>(column), 0}); }
  /// The same for the row that was just pushed or restored.
  void reverse_last_row();

  /// `scratch` has room for two rows.
  Outcome solve(std::span<double> scratch);

  /// The primal simplex method, once after `reset` and `solve`. Returns whether it reached a
  /// maximum. Then the vertex is that maximum, and the multipliers are the dual solution, with one
  /// more, which is 1, for the objective.
  bool maximise(std::span<const double> objective);

  /// After `feasible`: the vertex, in a whole row.
  void get_point(std::span<double> point) const;
  /// After `infeasible`: multipliers for the constraints. Their combination cancels in the basic
  /// coordinates, so its sign there is rounding noise. The second form tilts it: it adds a small
  /// negative multiple of a function with these slopes, so that an error bound can prove the sign.
  /// `scratch` has room for two rows.
  void get_multipliers(std::span<double> multipliers) const;
  void get_tilted_multipliers(std::span<const double> slopes, std::span<double> scratch,
                              std::span<double> multipliers) const;
  /// Marks the basis, as a warm start for `ExactSimplex`.
  void get_basis(std::span<ExactConstraint> constraints, std::span<ExactColumn> columns) const;

 private:
  /// Names a variable. Tables by column hold something neutral in column 0, so that a loop over
  /// variables needs no branch.
  struct Label {
    std::uint32_t column;      ///< of a coordinate, or 0
    std::uint32_t constraint;  ///< 1 more than the index of a constraint, or 0

    bool operator==(const Label&) const = default;
  };

  static Label label_of_row(std::size_t index) {
    return {0, static_cast<std::uint32_t>(index + 1)};
  }
  [[nodiscard]] bool is_bounded(Label label) const { return upper_bounds_[label.column] == 1; }
  /// How far a bounded variable can go.
  [[nodiscard]] double range() const { return 1 - 2 * bound_margin_; }

  /// The point from which the coordinates are measured: up from near 0, or down from near 1.
  [[nodiscard]] double* corner() { return entries_.data(); }
  [[nodiscard]] const double* corner() const { return entries_.data(); }
  // Row 0 is the objective. The variable of row i is the sum over the columns of entry times
  // nonbasic variable, where column 0 is the constant.
  [[nodiscard]] double* row(std::size_t index) { return &entries_[(index + 1) * stride_]; }
  [[nodiscard]] const double* row(std::size_t index) const {
    return &entries_[(index + 1) * stride_];
  }
  [[nodiscard]] Label& nonbasic(std::size_t column) { return labels_[column]; }
  [[nodiscard]] Label nonbasic(std::size_t column) const { return labels_[column]; }
  [[nodiscard]] Label& basic(std::size_t index) { return labels_[stride_ + index]; }
  [[nodiscard]] Label basic(std::size_t index) const { return labels_[stride_ + index]; }

  /// Besides the rows there are the corner, and a spare row for `append`.
  void make_room(std::size_t rows) {
    if (labels_.size() < stride_ + rows || entries_.size() < (rows + 2) * stride_) {
      grow(rows);
    }
  }
  void grow(std::size_t rows);
  /// No coordinate is basic in the rows from `searched_rows` on.
  void append(std::span<const double> constraint, std::size_t searched_rows);
  void get_weights(auto stride, const double* slopes, double* weights) const;
  void add_basic_rows(auto stride, const double* weights, std::size_t end, double* sum) const;
  void reverse(Label label);
  void reflect_row(auto stride, std::size_t index, double end);
  void reflect_column(auto stride, std::size_t column, double end);
  void flip_row(auto stride, std::size_t index);
  void flip_column(auto stride, std::size_t column);
  void restart_costs(auto stride);
  template <bool HasBounds>
  std::size_t most_violated_row(auto stride);
  std::size_t steepest_row();
  std::size_t entering_column(auto stride, std::size_t leaving, std::span<double> scratch);
  void pivot(auto stride, std::size_t leaving, std::size_t entering);
  template <std::size_t Vectors>
  void pivot_block(auto stride, std::size_t first, std::size_t leaving, std::size_t entering,
                   double inverse);
  Outcome solve(auto stride, std::span<double> scratch);
  void read_multipliers(auto stride, const double* entries, std::span<double> multipliers) const;

  std::size_t stride_ = 0;
  std::size_t columns_ = 0;
  std::size_t rows_ = 0;
  std::size_t certificate_row_ = 0;  ///< the row from which multipliers are read
  double margin_ = 0;
  double bound_margin_ = 0;
  bool has_bounds_ = false;
  std::span<const double> upper_bounds_;
  simd::Array<double> entries_;
  std::vector<Label> labels_;
};

}  // namespace dualgraph::lp
