#include "verify/ball_system.hpp"

#include <algorithm>
#include <cmath>

namespace dualgraph::verification {
namespace {

/// Below this, a multiplier is taken for a rounded zero.
constexpr double least_multiplier = 1e-12;
/// A row is scaled as if its slopes were at least this share of its constant.
constexpr double least_slope = 1e-12;
/// The simplex method's variables are the axes, in order, and then some of the rows.
constexpr std::size_t no_variable = no_row;

}  // namespace

void BallSystem::load(std::span<const Axis> axes, std::span<const double* const> forms,
                      SignView pattern, Findings& findings) {
  axes_ = axes;
  forms_ = forms;
  findings_ = &findings;
  extent_ = 0;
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
  summands_.resize(axes_.size() + 1);
  summands_[0] = {columns_.row(0), 1};
  Summand* end = summands_.data() + 1;
  for (std::size_t at = 0; at < axes_.size(); ++at) {
    const double above = axes_[at].row == no_row ? std::max(point[at], 0.0) : point[at];
    end = append(end, columns_.row(at + 1), axes_[at].is_unit ? std::min(above, 1.0) : above);
  }
  values_.set_to_sum(0, {summands_.data(), end});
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
  ask_implied(is_witness);
  if (simplex_.solve(no_variable) != DualSimplex::Outcome::feasible) {
    return;
  }
  findings_->has_interior = findings_->has_interior || is_witness(point(), no_row);
  ask_implied(is_witness);
  // A row that is tight, or nearly so, takes few pivots.
  while (const std::optional<std::size_t> next = simplex_.least_pending()) {
    ask(*next, is_witness);
    ask_implied(is_witness);
  }
}

/// Tests the rows that are redundant in the current basis. They take no pivot, and dropping them
/// makes the dictionary smaller.
void BallSystem::ask_implied(const Witness& is_witness) {
  for (const std::size_t variable : simplex_.newly_implied()) {
    ask(variable, is_witness);
  }
}

/// Refutes a row that puts the coordinates far away. The other rows of that refutation add up to a
/// function that is not negative on the region, and falls along every coordinate.
bool BallSystem::bound(double margin) {
  start_simplex(margin);
  const std::size_t far = row_of_.size();
  simplex_.add_function(0, [](std::size_t column) { return column == 0 ? -1e6 : 1; });
  if (simplex_.solve(far) != DualSimplex::Outcome::infeasible) {
    return false;
  }
  read_multipliers();
  std::erase_if(multipliers_, [&](const auto& multiplier) { return multiplier.first == far; });
  add_rows(no_variable);
  const double highest = std::abs(sum_(0, 0).midpoint) + sum_(0, 0).radius;
  double extent = 1;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const Ball slope = sum_(0, axis + 1).times(axis_signs_[axis]);
    if (!slope.is_negative()) {
      return false;
    }
    // The factor covers the rounding.
    extent += 2 * (highest / (-slope.midpoint - slope.radius));
  }
  extent_ = std::isfinite(extent) ? extent : 0;
  return extent_ > 0;
}

void BallSystem::start_simplex(double margin) {
  const std::vector<Role>& roles = findings_->roles;
  simplex_.reset(axes_.size(), forms_.size() + 1);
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
  for (std::size_t variable = 0; const std::size_t row : row_of_) {
    simplex_.set_pending(variable++, row < roles.size() && roles[row] == Role::open);
  }
}

void BallSystem::add_to_simplex(std::size_t row, double margin) {
  const double* form = forms_[row];
  double largest = least_slope * std::abs(form[0]);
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

void BallSystem::ask(std::size_t variable, const Witness& is_witness) {
  simplex_.set_pending(variable, false);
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

void BallSystem::read_multipliers() {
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
}

bool BallSystem::refutes(std::size_t reversed_variable) {
  read_multipliers();
  if (sum_refutes(reversed_variable)) {
    return true;
  }
  tilt_multipliers(reversed_variable);
  return sum_refutes(reversed_variable);
}

/// The sum's coefficients cancel in the basic coordinates, where a ball then has no sign. For those
/// that are unbounded, this makes them a little negative instead.
void BallSystem::tilt_multipliers(std::size_t reversed_variable) {
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const Ball slope = sum_(0, axis + 1).times(axis_signs_[axis]);
    const double excess = slope.midpoint + 4 * slope.radius;
    if (axis == reversed_variable || axes_[axis].is_unit || !simplex_.is_basic(axis) ||
        excess <= 0) {
      continue;
    }
    for (auto& [variable, multiplier] : multipliers_) {
      if (!simplex_.is_basic(variable)) {
        multiplier -= excess * simplex_.rate(axis, variable);
      }
    }
  }
}

/// Leaves out a row whose multiplier is not positive.
void BallSystem::add_rows(std::size_t reversed_variable) {
  summands_.clear();
  for (const auto& [variable, multiplier] : multipliers_) {
    const std::size_t row = row_of_[variable];
    if (const double weight = multiplier * scales_[variable]; weight * signs_[row] > 0) {
      summands_.push_back({forms_[row], variable == reversed_variable ? -weight : weight});
    }
  }
  sum_.set_to_sum(0, summands_);
}

/// Where the reversed row is zero on the region's closure, the weighted sum of the rows is at least
/// 0. The ranges may allow that nowhere, or only on the domain's border, or only where two
/// coordinates are 0. In each case the row has no inner facet.
bool BallSystem::sum_refutes(std::size_t reversed_variable) {
  add_rows(reversed_variable);
  const Ball constant = sum_(0, 0);
  double rise = constant.radius;
  std::size_t zeros = 0;  // the coordinates that must be 0 if the sum is
  bool is_on_border = false;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    const Ball slope = sum_(0, axis + 1).times(axis_signs_[axis]);
    if (axis == reversed_variable || slope.is_negative()) {
      ++zeros;
      is_on_border = is_on_border || axes_[axis].row == no_row;
    } else if (axes_[axis].is_unit || slope.is_zero()) {
      rise += slope.midpoint + slope.radius;
    } else if (extent_ > 0) {
      rise += extent_ * (slope.midpoint + slope.radius);
    } else {
      return false;
    }
  }
  return exceeds_sum(-constant.midpoint, rise, axes_.size() + 1) ||
         (constant.is_zero() && rise == 0 && (is_on_border || zeros >= 2));
}

}  // namespace dualgraph::verification
