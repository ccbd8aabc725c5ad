#include "geometry/witness/limits.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <limits>

#include "geometry/integer_tableau.hpp"

namespace dualgraph {
namespace {

constexpr double endless = std::numeric_limits<double>::infinity();

Eigen::Map<const Eigen::VectorXd> normal_in(RoundedRow row, std::size_t dimension) {
  return {row.values.subspan(1).data(), static_cast<Eigen::Index>(dimension)};
}

/// With no bounds and few first-layer neurons: orthonormal columns that span all that matters.
std::optional<Eigen::MatrixXd> row_space_basis(const Chart& chart, std::span<const Bounds> box) {
  std::vector<RoundedRows> blocks{RoundedRows(chart.half_spaces)};
  std::size_t count = chart.half_spaces.size();
  for (const auto& [node, rows] : chart.roots) {
    count += blocks.emplace_back(rows).size();
  }
  const bool is_free = std::ranges::all_of(
      box, [](Bounds bounds) { return bounds.lower == -endless && bounds.upper == endless; });
  if (!is_free || count == 0 || count >= box.size()) {
    return std::nullopt;
  }
  Eigen::MatrixXd normals(box.size(), count);
  Eigen::Index column = 0;
  for (const RoundedRows& block : blocks) {
    for (std::size_t row = 0; row < block.size(); ++row) {
      normals.col(column++) = normal_in(block.row(row), box.size());
    }
  }
  return normals.householderQr().householderQ() *
         Eigen::MatrixXd::Identity(normals.rows(), normals.cols());
}

/// Whether cancellation has left its direction and its place eight digits or more.
bool is_accurate(RoundedRow row, std::size_t dimension) {
  constexpr double tolerance = 1e-8;
  const double steepness = normal_in(row, dimension).norm();
  return std::isfinite(steepness) &&
         std::ranges::max(row.errors.subspan(1)) < tolerance * steepness &&
         row.errors[0] < tolerance * (steepness + std::abs(row.values[0]));
}

/// 1 or -1 if that sign is proved, and otherwise 0.
int proved_sign(RoundedRow row, std::span<const double> point) {
  const double relative = sum_error(point.size() + 1);
  Rounded sum{row.values[0], row.errors[0] + relative * std::abs(row.values[0]) + error_floor};
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    const Rounded coefficient = row[1 + axis];
    sum.value += coefficient.value * point[axis];
    sum.error +=
        (coefficient.error + relative * std::abs(coefficient.value)) * std::abs(point[axis]);
  }
  sum.error *= 1 + relative;
  return sum.is_proved_nonzero() ? static_cast<int>(std::copysign(1, sum.value)) : 0;
}

int exact_sign(std::span<const Integer> row, std::span<const double> point) {
  Rational sum = row[0];
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    sum += row[1 + axis] * Rational(point[axis]);
  }
  return sgn(sum);
}

}  // namespace

std::vector<Bounds> bounds_of_varying_inputs(const Domain& domain) {
  std::vector<Bounds> box;
  for (const std::size_t input : domain.varying_inputs()) {
    box.push_back({domain.lower[input], domain.upper[input]});
  }
  return box;
}

RoundedRows with_unit_slope(std::span<const Integer> row) {
  ExactRows scaled{{{row.begin(), row.end()}, 0}, row.size()};
  for (const Integer& coefficient : row.subspan(1)) {
    scaled.denominator += abs(coefficient);
  }
  return RoundedRows(scaled);
}

RegionLimits::RegionLimits(const Network& network, const Domain& domain)
    : domain_(domain),
      neurons_(network.neurons()),
      box_(bounds_of_varying_inputs(domain)),
      chart_(make_input_chart(network, domain)),
      half_spaces_(chart_.half_spaces),
      hyperplanes_(network, chart_),
      basis_(row_space_basis(chart_, box_)) {}

void RegionLimits::follow(SignView pattern) {
  hyperplanes_.follow(pattern);
  limits_.clear();
  for (std::size_t index = 0; index < neurons_ + half_spaces_.size(); ++index) {
    const Limit limit{index, index >= neurons_ || is_active(pattern, index) ? 1 : -1};
    if (!is_constant(limit)) {
      limits_.push_back(limit);
    }
  }
}

std::vector<ExactConstraint> RegionLimits::exact() {
  std::vector<ExactConstraint> constraints;
  constraints.reserve(limits_.size());
  for (const Limit limit : limits_) {
    constraints.push_back({exact(limit), limit.sign > 0});
  }
  return constraints;
}

bool RegionLimits::is_inside(std::span<const double> point) {
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    if (!(box_[axis].lower < point[axis] && point[axis] < box_[axis].upper)) {
      return false;
    }
  }
  return std::ranges::all_of(limits_, [&](Limit limit) {
    const int sign = proved_sign(rounded(limit), point);
    return (sign != 0 ? sign : exact_sign(exact(limit), point)) == limit.sign;
  });
}

void RegionLimits::to_inputs(std::span<const double> point, std::span<double> inputs) const {
  auto next = point.begin();
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    inputs[input] = domain_.is_fixed(input) ? domain_.lower[input] : *next++;
  }
}

std::vector<Bounds> RegionLimits::reduced_box() const {
  return basis_ ? std::vector(basis_->cols(), Bounds{-endless, endless}) : box_;
}

std::span<const double> RegionLimits::unit_rows() {
  unit_rows_.clear();
  Eigen::VectorXd normal;
  for (const Limit limit : limits_) {
    RoundedRows afresh;
    RoundedRow row = rounded(limit);
    if (!is_accurate(row, box_.size())) {
      afresh = with_unit_slope(exact(limit));
      row = afresh.row(0);
    }
    normal = normal_in(row, box_.size());
    if (basis_) {
      normal = basis_->transpose() * normal;
    }
    const double scale = limit.sign / normal.norm();
    normal *= scale;
    unit_rows_.push_back(row.values[0] * scale);
    unit_rows_.insert(unit_rows_.end(), normal.begin(), normal.end());
  }
  return unit_rows_;
}

std::vector<double> RegionLimits::lifted(std::vector<double> reduced) const {
  if (!basis_) {
    return reduced;
  }
  const Eigen::VectorXd point =
      *basis_ * Eigen::Map<Eigen::VectorXd>(reduced.data(), basis_->cols());
  return {point.begin(), point.end()};
}

RoundedRow RegionLimits::rounded(Limit limit) {
  return limit.index < neurons_ ? hyperplanes_.rounded(limit.index)
                                : half_spaces_.row(limit.index - neurons_);
}

std::span<const Integer> RegionLimits::exact(Limit limit) {
  return limit.index < neurons_ ? hyperplanes_.exact(limit.index)
                                : chart_.half_spaces.row(limit.index - neurons_);
}

bool RegionLimits::is_constant(Limit limit) {
  const RoundedRow row = rounded(limit);
  bool is_plainly_constant = true;
  for (std::size_t column = 1; column < chart_.columns(); ++column) {
    if (row[column].is_proved_nonzero()) {
      return false;
    }
    is_plainly_constant = is_plainly_constant && row[column].is_exact_zero();
  }
  return is_plainly_constant || is_zero(exact(limit).subspan(1));
}

}  // namespace dualgraph
