// The point of a polyhedron at which the product of its rows is largest. Newton's method on the
// primal and dual conditions finds it from outside. See Boyd and Vandenberghe, "Convex
// Optimization", Cambridge University Press, 2004, sections 8.5.3 and 11.7.
#pragma once

#include <Eigen/Cholesky>
#include <optional>

#include "lp/mixed_rows.hpp"

namespace dualgraph::lp {

struct Centre {
  Eigen::VectorXd point;   ///< with 1 in column 0
  Eigen::VectorXd values;  ///< of the rows there, all positive
  /// Of the barrier's Hessian. In its norm the polyhedron is nearly round: Dikin's ellipsoid.
  Eigen::LLT<Eigen::MatrixXd> metric;
};

/// A proposal, near the centre. Column 0 of the rows is their constant. `costs` has an entry for
/// each other column, which must be positive if the polyhedron is unbounded along it.
std::optional<Centre> analytic_centre(const MixedRows& rows, const Eigen::VectorXd& costs);

}  // namespace dualgraph::lp
