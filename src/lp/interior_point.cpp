#include "lp/interior_point.hpp"

#include <cmath>
#include <utility>

namespace dualgraph::lp {
namespace {

constexpr int most_newton_steps = 200;

/// The share of a step, up to 1, that keeps positive numbers well away from 0.
double safe_share(const Eigen::VectorXd& numbers, const Eigen::VectorXd& step) {
  constexpr double most_loss = 0.95;
  const double loss = (-step.array() / numbers.array()).maxCoeff();
  return loss > most_loss ? most_loss / loss : 1;
}

/// On the central path, each surplus is its row's value, and its product with its dual is the same
/// for all rows.
class PathFollower {
 public:
  PathFollower(const MixedRows& rows, const Eigen::VectorXd& costs) : rows_(rows), costs_(costs) {
    at_.point = Eigen::VectorXd::Constant(1 + costs.size(), 0.5);
    at_.point[0] = 1;
    at_.values = rows.times(at_.point);
    surplus_ = at_.values.cwiseAbs().cwiseMax(0.5);
    at_.duals = surplus_.cwiseInverse();
  }

  InnerPoint& at() { return at_; }
  [[nodiscard]] double gap() const { return surplus_.dot(at_.duals); }

  /// Returns false if rounding has left no step to take.
  bool factor() {
    weights_ = at_.duals.cwiseQuotient(surplus_);
    at_.metric.compute(
        rows_.outer_products(weights_).bottomRightCorner(costs_.size(), costs_.size()));
    return at_.metric.info() == Eigen::Success && weights_.allFinite();
  }

  /// Towards the point of the path at which the products are this.
  void step(double product) {
    const Eigen::VectorXd shortfall = surplus_ - at_.values;
    const Eigen::VectorXd aim = product * surplus_.cwiseInverse();
    const Eigen::VectorXd pull = rows_.combination(aim + weights_.cwiseProduct(shortfall));
    Eigen::VectorXd step = Eigen::VectorXd::Zero(at_.point.size());
    step.tail(costs_.size()) = at_.metric.solve(pull.tail(costs_.size()) - costs_);
    const Eigen::VectorXd surplus_step = rows_.times(step) - shortfall;
    const Eigen::VectorXd dual_step = aim - at_.duals - weights_.cwiseProduct(surplus_step);
    const double share = safe_share(surplus_, surplus_step);
    at_.point += share * step;
    surplus_ += share * surplus_step;
    at_.duals += safe_share(at_.duals, dual_step) * dual_step;
    at_.values = rows_.times(at_.point);
  }

 private:
  const MixedRows& rows_;
  const Eigen::VectorXd& costs_;
  InnerPoint at_;
  Eigen::VectorXd surplus_;
  Eigen::VectorXd weights_;
};

}  // namespace

std::optional<InnerPoint> analytic_centre(const MixedRows& rows, const Eigen::VectorXd& costs) {
  constexpr double near_enough = 0.5;
  PathFollower path(rows, costs);
  for (int count = 0; count < most_newton_steps && path.factor(); ++count) {
    InnerPoint& at = path.at();
    if (count > 0 && ((at.values.array() * at.duals.array() - 1).abs() < near_enough).all()) {
      return std::move(at);
    }
    path.step(1);
  }
  return std::nullopt;
}

InnerPoint minimise_inside(const MixedRows& rows, const Eigen::VectorXd& costs, double accuracy) {
  constexpr double shrink = 0.2;
  PathFollower path(rows, costs);
  const auto is_done = [&] {
    return path.gap() < accuracy * std::abs(costs.dot(path.at().point.tail(costs.size())));
  };
  for (int count = 0; count < most_newton_steps && !is_done() && path.factor(); ++count) {
    path.step(shrink * path.gap() / static_cast<double>(rows.rows()));
  }
  return std::move(path.at());
}

}  // namespace dualgraph::lp
