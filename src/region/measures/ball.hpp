// Large balls in a polyhedron { x in a box : each row of (1, x) is positive }. The largest is the
// optimum of a linear program: see Boyd and Vandenberghe, "Convex Optimization", Cambridge
// University Press, 2004, section 8.5.1. In floating point it is approached by feasibility
// problems, after Dinkelbach, "On nonlinear fractional programming", Management Science 13, 1967.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lp/system.hpp"

namespace dualgraph {

struct Ball {
  std::vector<double> centre;
  double radius = 0;
};

/// The margin of the dictionary in questions about balls.
inline constexpr double ball_margin = 0x1p-46;

/// The radius of the largest ball in the box alone, or the largest double if there is no limit.
double half_of_least_width(std::span<const lp::Bounds> box);

/// Works in floating point, so every answer is only a proposal.
class BallFinder {
 public:
  explicit BallFinder(std::vector<lp::Bounds> box);

  /// The centre of a ball of at least 0.9 times the largest radius. In an unbounded box, a largest
  /// radius above 1 counts as 1. `rows` lie back to back, constant first, with normals of length 1.
  std::optional<std::vector<double>> centre(std::span<const double> rows);
  /// The largest ball, mostly to nine digits. The polyhedron must have one.
  std::optional<Ball> largest(std::span<const double> rows);
  /// A point that is a little inside the rows, with as many coordinates at their lower bounds as
  /// may be.
  std::optional<std::vector<double>> low_corner(std::span<const double> rows);

 private:
  struct Trial {
    std::optional<std::vector<double>> centre;
    double bound;  ///< on the largest radius, from the multipliers of a refutation, or NaN
  };

  Trial try_radius(std::span<const double> rows, double radius);
  [[nodiscard]] double clearance(std::span<const double> rows, std::span<const double> point) const;
  void load(std::span<const double> rows, const lp::StandardForm<double>& form, double radius);
  [[nodiscard]] double radius_allowed_by_multipliers(std::span<const double> rows) const;

  std::vector<lp::Bounds> box_;
  double largest_radius_;
  lp::Constraints constraints_;
  lp::Dictionary dictionary_;
  std::vector<double> scratch_;
  std::vector<double> no_errors_;
  std::vector<double> scales_;
  std::vector<double> multipliers_;
};

}  // namespace dualgraph
