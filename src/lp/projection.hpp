// Some rows of a polyhedron may depend on the coordinates only through a few affine functions that
// are nowhere negative on it. A refutation by those rows then cancels exactly along every direction
// in which the functions are constant, and no error bound can prove a zero. So this rewrites the
// combination in terms of the functions themselves, where it only has to be negative.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "lp/constraints.hpp"

namespace dualgraph::lp {

/// An affine function of the coordinates y of some `Constraints`: the constant, then the slopes.
using BallRow = std::vector<Rounded>;

class Projection {
 public:
  /// The rows from `first_row` on must be affine functions of `functions`, and those at least 0 on
  /// the polyhedron. Gives nothing unless the functions are proved to be independent.
  static std::optional<Projection> onto(std::vector<BallRow> functions, std::size_t first_row,
                                        std::size_t stride);

  /// The slopes of a positive combination of the functions, by which to tilt multipliers.
  [[nodiscard]] std::span<const double> tilt() const { return tilt_; }

  /// Like `Constraints::refute`, but the rows before `first_row` are left out.
  [[nodiscard]] Proof refute(const Constraints& constraints, std::span<double> multipliers);

 private:
  /// A coordinate has this weight on the function that took the place of `column`, or on 1.
  struct Weight {
    std::size_t coordinate;
    std::size_t column;
    Rounded value;
  };

  Projection(std::size_t first_row, std::size_t stride)
      : first_row_(first_row), tilt_(stride), combination_(2 * stride), rewritten_(stride) {}

  std::size_t first_row_;
  std::vector<Weight> weights_;
  std::vector<double> tilt_;
  std::vector<double> combination_;
  BallRow rewritten_;
};

}  // namespace dualgraph::lp
