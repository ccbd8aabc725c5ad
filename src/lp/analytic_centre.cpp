#include "lp/analytic_centre.hpp"

#include <algorithm>

namespace dualgraph::lp {
namespace {

/// The share of a step, up to 1, that keeps positive numbers well away from 0.
double safe_share(const Eigen::VectorXd& numbers, const Eigen::VectorXd& step) {
  constexpr double most_loss = 0.95;
  const double loss = (-step.array() / numbers.array()).maxCoeff();
  return loss > most_loss ? most_loss / loss : 1;
}

}  // namespace

std::optional<Centre> analytic_centre(const MixedRows& rows, const Eigen::VectorXd& costs) {
  constexpr int most_steps = 200;
  constexpr double near_enough = 0.5;
  const Eigen::Index dimension = costs.size();
  Centre centre{Eigen::VectorXd::Constant(1 + dimension, 0.5), {}, {}};
  centre.point[0] = 1;
  centre.values = rows.times(centre.point);
  // At the centre, each surplus is its row's value, and each dual is the inverse of that.
  Eigen::VectorXd surplus = centre.values.cwiseAbs().cwiseMax(0.5);
  Eigen::VectorXd duals = surplus.cwiseInverse();
  Eigen::VectorXd step = Eigen::VectorXd::Zero(1 + dimension);
  for (int count = 0; count < most_steps; ++count) {
    const Eigen::VectorXd weights = duals.cwiseQuotient(surplus);
    centre.metric.compute(rows.outer_products(weights).bottomRightCorner(dimension, dimension));
    if (centre.metric.info() != Eigen::Success || !weights.allFinite()) {
      return std::nullopt;
    }
    if (((centre.values.array() * duals.array() - 1).abs() < near_enough).all() && count > 0) {
      return centre;
    }
    const Eigen::VectorXd shortfall = surplus - centre.values;
    const Eigen::VectorXd pull = surplus.cwiseInverse() + weights.cwiseProduct(shortfall);
    step.tail(dimension) = centre.metric.solve(rows.combination(pull).tail(dimension) - costs);
    const Eigen::VectorXd surplus_step = rows.times(step) - shortfall;
    const Eigen::VectorXd dual_step =
        surplus.cwiseInverse() - duals - weights.cwiseProduct(surplus_step);
    const double share = safe_share(surplus, surplus_step);
    centre.point += share * step;
    surplus += share * surplus_step;
    duals += safe_share(duals, dual_step) * dual_step;
    centre.values = rows.times(centre.point);
  }
  return std::nullopt;
}

}  // namespace dualgraph::lp
