// An open polyhedron in an orthant, { y > 0 : A y + b > 0 }, in doubles, and the two checks that
// prove something about it. The simplex method only proposes, so these checks are all that must be
// trusted. Each coefficient has a slack that bounds both its own error and its share of the
// rounding in a check, so a check is one pass of multiply-adds. See Neumaier and Shcherbina, "Safe
// bounds in linear and mixed-integer linear programming", Mathematical Programming 99, 2004.
#pragma once

#include <cassert>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "lp/rounded_rows.hpp"
#include "lp/standard_form.hpp"

namespace dualgraph::lp {

/// What a certificate shows about a polyhedron.
enum class Proof : std::uint8_t {
  none,
  has_interior,
  no_interior,  ///< its closure may still hold points
  empty_closure,
};

/// Farkas's lemma: if a combination is nowhere positive, the rows are nowhere all positive.
inline Proof proof_by(double highest_value) {
  if (highest_value < 0) {
    return Proof::empty_closure;
  }
  return highest_value == 0 ? Proof::no_interior : Proof::none;
}

class Constraints {
 public:
  /// The variables must be in standard form.
  explicit Constraints(std::span<const Bounds> variables);

  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t stride() const { return stride_; }
  [[nodiscard]] std::span<const double> row(std::size_t index) const {
    return {values(index), stride_};
  }
  [[nodiscard]] std::span<const double> slacks(std::size_t index) const {
    return {values(index) + stride_, stride_};
  }
  /// By column: 1 for a coordinate that is at most 1, and infinity for the others.
  [[nodiscard]] std::span<const double> upper_bounds() const { return upper_bounds_; }
  /// By column: y is this, 1 or -1, times the variable in which rows are given.
  [[nodiscard]] std::span<const double> orientation() const { return orientation_; }

  /// Adds row > 0, scaled by a power of two so that no decision depends on units. Returns false if
  /// the row is exactly zero; it is added all the same.
  bool push(RoundedRow row);
  /// The power of two by which the last `push` multiplied its row.
  [[nodiscard]] double last_scale() const { return last_scale_; }
  void pop() {
    assert(size_ > 0);
    --size_;
  }
  void clear() { size_ = 0; }
  /// Brings back the row that was popped last at this height.
  void restore() { ++size_; }

  void negate_row(std::size_t index);
  /// Turns to the other side of a coordinate.
  void negate_column(std::size_t column);
  /// By column: no row has a larger coefficient there. It is 0 if no row uses the column.
  [[nodiscard]] std::span<const double> column_sizes() const {
    return {&column_sizes_[size_ * stride_], stride_};
  }

  /// A point has 1 in column 0 and 0 in the padding. Gives the proved sign of one row there, or 0.
  [[nodiscard]] int sign_at(std::size_t index, std::span<const double> point) const;
  /// Whether the point is proved to be strictly inside.
  [[nodiscard]] bool contains(std::span<const double> point) const { return clearance(point) > 0; }
  /// If so, all rows are at least half this large there. Otherwise it is 0.
  [[nodiscard]] double clearance(std::span<const double> point) const;
  /// Whether a point with this clearance would still be inside the rows if one coordinate, which
  /// has this value, were negated. That takes at most twice the value times the column's size from
  /// a row. The factor allows for the rounding of this product, and a clearance dwarfs its
  /// underflow.
  [[nodiscard]] bool allows_mirroring(std::size_t column, double value, double clearance) const {
    return 5 * (value * column_sizes()[column]) < clearance;
  }

  /// Bounds from above, over the variables' whole range, the rows' combination with these
  /// multipliers. The result is still to be rounded up, which cannot change its sign, and may be
  /// infinite or NaN. `combination` is the room for `combine`.
  [[nodiscard]] double highest_value(std::span<const double> multipliers,
                                     std::span<double> combination) const;
  [[nodiscard]] Proof refute(std::span<const double> multipliers,
                             std::span<double> combination) const {
    return proof_by(highest_value(multipliers, combination));
  }
  /// Encloses that combination in `room` for two rows, unless it has no rows or too many.
  [[nodiscard]] std::optional<RoundedRow> combine(std::span<const double> multipliers,
                                                  std::span<double> room) const;

 private:
  [[nodiscard]] double* values(std::size_t index) { return &rows_[index * 2 * stride_]; }
  [[nodiscard]] const double* values(std::size_t index) const {
    return &rows_[index * 2 * stride_];
  }
  bool load(RoundedRow row);
  bool add_combination(auto stride, std::span<const double> multipliers, double* sum) const;

  std::size_t columns_;
  std::size_t stride_;
  std::size_t size_ = 0;
  double last_scale_ = 1;
  simd::Array<double> rows_;          ///< each row's values, then its slacks
  simd::Array<double> column_sizes_;  ///< for each number of rows
  simd::Array<double> orientation_;
  simd::Array<double> lower_bounds_;
  simd::Array<double> upper_bounds_;
};

}  // namespace dualgraph::lp
