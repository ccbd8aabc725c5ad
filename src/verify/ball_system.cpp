#include "verify/ball_system.hpp"

#include <algorithm>
#include <cmath>

namespace dualgraph::verification {
namespace {

/// Below this, a multiplier is taken for a rounded zero.
constexpr double least_multiplier = 1e-12;

}  // namespace

void BallSystem::load(std::span<const Axis> axes, std::span<const double* const> forms,
                      SignView pattern, Findings& findings) {
  axes_ = axes;
  forms_ = forms;
  findings_ = &findings;
  const std::size_t neurons = findings.roles.size();
  if (sum_.columns() != axes.size() + 1 || values_.columns() != forms.size()) {
    sum_.reset(1, axes.size() + 1);
    values_.reset(1, forms.size());
    columns_.reset(axes.size() + 1, forms.size());
  }
  signs_.resize(forms.size());
  for (std::size_t row = 0; row < forms.size(); ++row) {
    const double sign = row >= neurons || is_active(pattern, row) ? 1 : -1;
    signs_[row] = sign;
    double radii = 0;
    for (std::size_t column = 0; column <= axes.size(); ++column) {
      const Ball ball = sum_.at(forms[row], column);
      columns_.set(column, row, ball.times(sign));
      radii += ball.radius;
    }
    if (radii == 0 && sign < 0) {
      findings.roles[row] = Role::vanishes;
    }
  }
  axis_signs_.clear();
  for (const Axis& axis : axes) {
    axis_signs_.push_back(axis.row == no_row ? 1 : signs_[axis.row]);
  }
}

bool BallSystem::holds_at(std::span<const double> point, std::size_t reversed) {
  summands_.assign(1, {columns_.row(0), 1});
  for (std::size_t at = 0; at < axes_.size(); ++at) {
    const double above = axes_[at].row == no_row ? std::max(point[at], 0.0) : point[at];
    if (above != 0) {
      summands_.push_back({columns_.row(at + 1), axes_[at].is_unit ? std::min(above, 1.0) : above});
    }
  }
  values_.set_to_sum(0, summands_);
  const std::vector<Role>& roles = findings_->roles;
  for (std::size_t row = 0; row < forms_.size(); ++row) {
    const Ball value = values_(0, row);
    if (row == reversed ? value.is_negative() : value.is_positive()) {
      continue;
    }
    // Once the region is known to have an interior, it is the same without its redundant rows.
    if (row >= roles.size() || !(roles[row] == Role::vanishes ||
                                 (roles[row] == Role::redundant && findings_->has_interior))) {
      return false;
    }
  }
  return true;
}

void BallSystem::settle(double margin, const Witness& is_witness) {
  start_simplex(margin);
  if (simplex_.solve(no_row) != DualSimplex::Outcome::feasible) {
    return;
  }
  findings_->has_interior = findings_->has_interior || is_witness(point(), no_row);
  for (std::size_t next = next_variable(); next != no_row; next = next_variable()) {
    ask(next, is_witness);
    simplex_.list_implied(implied_);
    for (const std::size_t variable : implied_) {
      if (is_wanted_[variable] != 0) {
        ask(variable, is_witness);
      }
    }
  }
}

void BallSystem::start_simplex(double margin) {
  const std::vector<Role>& roles = findings_->roles;
  simplex_.reset(axes_.size(), forms_.size());
  row_of_.clear();
  scales_.assign(axes_.size(), 1);
  for (std::size_t at = 0; at < axes_.size(); ++at) {
    simplex_.set_coordinate(at, axes_[at].row == no_row ? 0 : margin, axes_[at].is_unit);
    row_of_.push_back(axes_[at].row);
  }
  const bool has_axis_rows = !axes_.empty() && axes_.front().row != no_row;
  for (std::size_t row = 0; row < forms_.size(); ++row) {
    const Role role = row < roles.size() ? roles[row] : Role::facet;
    const bool is_needed =
        role != Role::vanishes && (role != Role::redundant || !findings_->has_interior);
    if (is_needed && !(has_axis_rows && std::ranges::count(axes_, row, &Axis::row) > 0)) {
      add_to_simplex(row, margin);
    }
  }
  is_wanted_.clear();
  for (const std::size_t row : row_of_) {
    is_wanted_.push_back(static_cast<char>(row < roles.size() && roles[row] == Role::open));
  }
}

void BallSystem::add_to_simplex(std::size_t row, double margin) {
  const double* form = forms_[row];
  double largest = least_multiplier * std::abs(form[0]);
  double radii = sum_.at(form, 0).radius;
  for (std::size_t column = 1; column <= axes_.size(); ++column) {
    largest = std::max(largest, std::abs(form[column]));
    radii += sum_.at(form, column).radius;
  }
  const double inverse = 1 / std::max(largest, radii);
  const double scale = signs_[row] * inverse;
  simplex_.add_function(margin + 4 * radii * inverse, [&](std::size_t column) {
    return scale * form[column] * (column == 0 ? 1 : axis_signs_[column - 1]);
  });
  row_of_.push_back(row);
  scales_.push_back(scale);
}

/// A row that is tight at the present vertex is likely a facet, and takes no pivot.
std::size_t BallSystem::next_variable() const {
  for (const auto variables : {simplex_.non_basic(), simplex_.basic()}) {
    for (const std::size_t variable : variables) {
      if (is_wanted_[variable] != 0) {
        return variable;
      }
    }
  }
  return no_row;
}

void BallSystem::ask(std::size_t variable, const Witness& is_witness) {
  is_wanted_[variable] = 0;
  Role& role = findings_->roles[row_of_[variable]];
  simplex_.reverse(variable);
  const DualSimplex::Outcome outcome = simplex_.solve(variable);
  if (outcome == DualSimplex::Outcome::feasible && is_witness(point(), row_of_[variable])) {
    role = Role::facet;
  } else if (outcome == DualSimplex::Outcome::infeasible && refutes(variable)) {
    role = Role::redundant;
  }
  simplex_.reverse(variable);
  if (role == Role::redundant) {
    simplex_.drop(variable);
  }
}

std::span<const double> BallSystem::point() {
  point_.resize(axes_.size());
  for (std::size_t at = 0; at < point_.size(); ++at) {
    point_[at] = axis_signs_[at] * simplex_.value(at);
  }
  return point_;
}

bool BallSystem::refutes(std::size_t reversed) {
  const std::size_t culprit = simplex_.culprit();
  multipliers_.clear();
  if (culprit >= axes_.size()) {
    multipliers_.emplace_back(culprit, 1);
  }
  for (const std::size_t variable : simplex_.non_basic()) {
    if (variable >= axes_.size() && simplex_.rate(culprit, variable) < -least_multiplier) {
      multipliers_.emplace_back(variable, -simplex_.rate(culprit, variable));
    }
  }
  if (sum_refutes(reversed)) {
    return true;
  }
  tilt_multipliers(reversed);
  return sum_refutes(reversed);
}

/// The sum's coefficients cancel in the basic coordinates, where a ball then has no sign. For those
/// that are unbounded, this makes them a little negative instead.
void BallSystem::tilt_multipliers(std::size_t reversed) {
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const Ball slope = sum_(0, axis + 1).times(axis_signs_[axis]);
    const double excess = slope.midpoint + 4 * slope.radius;
    if (axis == reversed || axes_[axis].is_unit || !simplex_.is_basic(axis) || excess <= 0) {
      continue;
    }
    for (auto& [variable, multiplier] : multipliers_) {
      if (!simplex_.is_basic(variable)) {
        multiplier -= excess * simplex_.rate(axis, variable);
      }
    }
  }
}

/// Where the reversed row is zero on the region's closure, the weighted sum of the rows is at least
/// 0. The ranges may allow that nowhere, or only on the domain's border, or only where two
/// coordinates are 0. In each case the row has no inner facet.
bool BallSystem::sum_refutes(std::size_t reversed) {
  summands_.clear();
  for (const auto& [variable, multiplier] : multipliers_) {
    const std::size_t row = row_of_[variable];
    if (const double weight = multiplier * scales_[variable]; weight * signs_[row] > 0) {
      summands_.push_back({forms_[row], variable == reversed ? -weight : weight});
    }
  }
  sum_.set_to_sum(0, summands_);
  const Ball constant = sum_(0, 0);
  double rise = constant.radius;
  std::size_t zeros = 0;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const Ball slope = sum_(0, axis + 1).times(axis_signs_[axis]);
    if (axis == reversed || slope.is_negative()) {
      zeros += axes_[axis].row == no_row ? 2 : 1;
    } else if (axes_[axis].is_unit || slope.is_zero()) {
      rise += slope.midpoint + slope.radius;
    } else {
      return false;
    }
  }
  return exceeds_sum(-constant.midpoint, rise, axes_.size() + 1) ||
         (constant.is_zero() && rise == 0 && zeros >= 2);
}

}  // namespace dualgraph::verification
