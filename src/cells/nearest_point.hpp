// The point of a polyhedron that is nearest to the origin, in the norm of an ellipsoid. It is found
// by the method of Goldfarb and Idnani, "A numerically stable dual method for solving strictly
// convex quadratic programs", Mathematical Programming 27, 1983, here as principal pivots on the
// Gram matrix of the walls. A new wall costs a copy and a few pivots. Nothing here is trusted.
#pragma once

#include <span>

#include "cells/half_lines.hpp"

namespace dualgraph {

class NearestPoint {
 public:
  NearestPoint() = default;
  /// The origin, with no walls. `shape` is the ellipsoid's n by n matrix, with a diagonal near 1.
  NearestPoint(std::span<const double> shape, std::size_t dimension);

  [[nodiscard]] std::size_t variables() const { return variables_; }
  /// Becomes a copy of `other`, with room for that many variables.
  void assign(const NearestPoint& other, std::size_t variables);
  /// Adds an affine function of the coordinates as the next variable.
  void append(std::span<const double> row);

  /// Moves the point until each variable is in its range, and the pinned ones at their bounds.
  Feasibility solve(const HalfLines& ranges, CoordinateSet pinned);

  void get_point(std::span<double> point) const;
  /// By variable. After `feasible` their combination is the ellipsoid's normal at the point, and
  /// after `infeasible` it is a negative constant.
  void get_multipliers(std::span<double> multipliers) const;

 private:
  // Each variable has a value and a multiplier. If it is tight the multiplier depends on the
  // others, and otherwise the value does. Column 0 has what depends, and column j its slopes along
  // the independent part of variable j. Row 0 is unused.
  [[nodiscard]] std::span<double> column(std::size_t index) {
    return {&entries_[(2 + index) * stride_], stride_};
  }
  [[nodiscard]] const double& entry(std::size_t row, std::size_t index) const {
    return entries_[(2 + index) * stride_ + row];
  }
  /// 1 for a tight variable, and 0 for the others.
  [[nodiscard]] const double& tightness(std::size_t variable) const { return entries_[variable]; }
  /// Where a tight variable is held.
  [[nodiscard]] double& held_at(std::size_t variable) { return entries_[stride_ + variable]; }

  void release_slack_walls(const HalfLines& ranges, CoordinateSet pinned);
  bool tighten(std::size_t variable, const HalfLines& ranges, CoordinateSet pinned);
  [[nodiscard]] std::size_t furthest_outside(const HalfLines& ranges, CoordinateSet pinned) const;
  [[nodiscard]] std::size_t first_to_release(std::size_t variable, const HalfLines& ranges,
                                             CoordinateSet pinned) const;
  template <std::size_t Vectors>
  void eliminate(std::size_t first, std::size_t variable, double inverse);
  void exchange(std::size_t variable, double dependent);

  std::size_t dimension_ = 0;
  std::size_t variables_ = 0;
  std::size_t stride_ = 0;
  simd::Array<double> entries_;
  std::size_t blocked_ = 0;  ///< the variable that could not reach its range, if any
  double direction_ = 0;     ///< in which it had to move
};

}  // namespace dualgraph
