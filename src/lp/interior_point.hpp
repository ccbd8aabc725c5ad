// Newton's method on the primal and dual conditions of the logarithmic barrier, from outside the
// polyhedron. It takes some dozens of steps however degenerate that is, where a simplex method may
// stall. See Boyd and Vandenberghe, "Convex Optimization", Cambridge University Press, 2004,
// sections 8.5.3 and 11.7. It works in floating point, so every answer is only a proposal.
//
// Column 0 of the rows is their constant, and `costs` has an entry for each other column. The
// polyhedron should lie within about the unit cube.
#pragma once

#include <Eigen/Cholesky>
#include <optional>

#include "lp/mixed_rows.hpp"

namespace dualgraph::lp {

struct InnerPoint {
  Eigen::VectorXd point;   ///< with 1 in column 0
  Eigen::VectorXd values;  ///< of the rows there
  Eigen::VectorXd duals;   ///< one for each row
  /// The barrier's Hessian. At the centre, the polyhedron is nearly round in its norm.
  Eigen::LLT<Eigen::MatrixXd> metric;
};

/// Near the point at which the product of the rows is largest. A cost must be positive along any
/// column in which the polyhedron is unbounded.
std::optional<InnerPoint> analytic_centre(const MixedRows& rows, const Eigen::VectorXd& costs);

/// Near the least cost: within that share of it, unless rounding stops the method before.
InnerPoint minimise_inside(const MixedRows& rows, const Eigen::VectorXd& costs, double accuracy);

}  // namespace dualgraph::lp
