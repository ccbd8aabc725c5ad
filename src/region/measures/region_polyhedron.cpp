#include "region/measures/region_polyhedron.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <cassert>
#include <cmath>

namespace dualgraph {
namespace {

Eigen::Map<const Eigen::VectorXd> normal_in(RoundedRow row, std::size_t dimension) {
  return {row.values.subspan(1).data(), static_cast<Eigen::Index>(dimension)};
}

/// With no bounds and few first-layer neurons: an orthonormal basis of a space that holds the
/// normals of all constraints.
std::optional<Eigen::MatrixXd> row_space_basis(const Chart& chart,
                                               std::span<const lp::Bounds> box) {
  std::vector<RoundedRows> blocks{RoundedRows(chart.half_spaces)};
  std::size_t count = chart.half_spaces.size();
  for (const auto& [node, rows] : chart.roots) {
    count += blocks.emplace_back(rows).size();
  }
  if (!std::ranges::all_of(box, &lp::Bounds::is_free) || count == 0 || count >= box.size()) {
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

/// Whether both the direction and the offset of the row's plane are right to eight digits.
bool is_accurate(RoundedRow row, std::size_t dimension) {
  constexpr double tolerance = 1e-8;
  const double steepness = normal_in(row, dimension).norm();
  return std::isfinite(steepness) &&
         std::ranges::max(row.errors.subspan(1)) < tolerance * steepness &&
         row.errors[0] < tolerance * (steepness + std::abs(row.values[0]));
}

/// With one more layer, so that `Hyperplanes` gives the outputs too.
Network with_output_layer(Network network) {
  network.add_rectifier("outputs");
  return network;
}

Rational value_at(std::span<const Integer> row, std::span<const double> point) {
  Rational sum = row[0];
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    sum += row[1 + axis] * Rational(point[axis]);
  }
  return sum;
}

std::vector<lp::Bounds> bounds_of_varying_inputs(const Domain& domain) {
  std::vector<lp::Bounds> box;
  for (const std::size_t input : domain.varying_inputs()) {
    box.push_back({domain.lower[input], domain.upper[input]});
  }
  return box;
}

/// Rounds a row that is not constant, after scaling its slopes to a 1-norm of 1.
RoundedRows with_unit_slope(std::span<const Integer> row) {
  ExactRows scaled{{{row.begin(), row.end()}, 0}, row.size()};
  for (const Integer& coefficient : row.subspan(1)) {
    scaled.denominator += abs(coefficient);
  }
  return RoundedRows(scaled);
}

}  // namespace

Rounded RegionPolyhedron::Constraint::distance(std::span<const double> point) const {
  assert(1 + point.size() == unit_row.size());
  const double relative = sum_error(unit_row.size());
  Rounded sum{unit_row[0].value, unit_row[0].error + relative * std::abs(unit_row[0].value)};
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    const Rounded slope = unit_row[1 + axis];
    sum.value += slope.value * point[axis];
    sum.error += (slope.error + relative * std::abs(slope.value)) * std::abs(point[axis]);
  }
  return {sum.value, sum.error * (1 + relative) + error_floor};
}

RegionPolyhedron::RegionPolyhedron(const Network& network, const Domain& domain, int good_bits)
    : network_(network),
      domain_(domain),
      box_(bounds_of_varying_inputs(domain)),
      extended_(with_output_layer(network)),
      inputs_(extended_, network.bits(), make_input_chart(extended_, domain), good_bits),
      basis_(row_space_basis(inputs_.chart, box_)),
      balls_(basis_ ? std::vector(basis_->cols(), lp::Bounds{-lp::infinity, lp::infinity}) : box_),
      pattern_(words_for(extended_.bits())) {
  // Constraints point into this array, so it must never move.
  unit_rows_.reserve(inputs_.size() * (1 + box_.size()));
}

void RegionPolyhedron::follow(SignView pattern, std::size_t decided) {
  assert(decided <= inputs_.neurons);
  decided_ = decided;
  std::ranges::copy(pattern, pattern_.begin());
  inputs_.hyperplanes.follow(pattern_);
  keep_only(std::nullopt);
}

std::span<const PlaneId> RegionPolyhedron::bounding_planes() {
  if (kept_) {
    return *kept_;
  }
  all_planes_.clear();
  for (PlaneId number = 0; number < inputs_.size(); ++number) {
    if ((number < decided_ || number >= inputs_.neurons) && !is_constant(number)) {
      all_planes_.push_back(number);
    }
  }
  return *(kept_ = all_planes_);
}

std::span<const RegionPolyhedron::Constraint> RegionPolyhedron::constraints() {
  if (!has_constraints_) {
    constraints_.clear();
    unit_rows_.clear();
    for (const PlaneId number : bounding_planes()) {
      add_constraint(number);
    }
    has_constraints_ = true;
  }
  return constraints_;
}

bool RegionPolyhedron::is_constant(std::size_t number) {
  const RoundedRow slopes = inputs_.rounded(number).slopes();
  return !slopes.is_proved_nonzero() &&
         (slopes.is_exact_zero() || is_zero(inputs_.exact(number).subspan(1)));
}

void RegionPolyhedron::add_constraint(std::size_t number) {
  RoundedRows afresh;
  RoundedRow row = inputs_.rounded(number);
  if (!is_accurate(row, box_.size())) {
    afresh = with_unit_slope(inputs_.exact(number));
    row = afresh.row(0);
  }
  const int sign = sign_of(number);
  const Rounded scale = inverse_of(Metric().length(row));
  for (std::size_t column = 0; column <= box_.size(); ++column) {
    unit_rows_.push_back(row[column] * (sign > 0 ? scale : -scale));
  }
  constraints_.push_back({number, sign, std::span(unit_rows_).last(1 + box_.size())});
}

std::vector<lp::ExactConstraint> RegionPolyhedron::exact(std::span<const Constraint> constraints) {
  std::vector<lp::ExactConstraint> rows;
  rows.reserve(constraints.size());
  for (const Constraint& constraint : constraints) {
    rows.push_back({inputs_.exact(constraint.number), constraint.sign > 0});
  }
  return rows;
}

lp::System RegionPolyhedron::system(std::span<const Constraint> constraints,
                                    std::vector<lp::Bounds> box) {
  lp::System system(std::move(box), [this, constraints] { return exact(constraints); });
  std::vector<Rounded> row(1 + box_.size());
  for (const Constraint& constraint : constraints) {
    const bool is_reversed = constraint.sign != sign_of(constraint.number);
    std::ranges::transform(constraint.unit_row, row.begin(),
                           [&](Rounded entry) { return is_reversed ? -entry : entry; });
    system.add(row);
  }
  return system;
}

lp::Optimum RegionPolyhedron::maximise(std::span<const Rational> function, double tolerance) {
  assert(function.size() == 1 + domain_.inputs());
  std::vector<Rational> objective{function[0]};
  for (std::size_t input = 0; input < domain_.inputs(); ++input) {
    if (domain_.is_fixed(input)) {
      objective[0] += function[1 + input] * domain_.lower[input];
    } else {
      objective.push_back(function[1 + input]);
    }
  }
  lp::Optimum optimum = system(constraints(), box_).maximise(objective, tolerance);
  if (optimum.status == lp::Status::optimal) {
    optimum.point = with_fixed_inputs<Rational>(domain_, optimum.point);
  }
  return optimum;
}

BoundingRows& RegionPolyhedron::in_orthant() {
  assert(decided_ == inputs_.neurons);
  if (!orthant_) {
    orthant_.emplace(network_, network_.bits(), make_chart(network_, domain_));
  }
  orthant_->hyperplanes.follow(pattern());
  return *orthant_;
}

BoundingRows& RegionPolyhedron::in_all_inputs() {
  if (box_.size() == domain_.inputs()) {
    return inputs_;
  }
  if (!all_inputs_) {
    all_inputs_.emplace(extended_, network_.bits(),
                        make_input_chart(extended_, Domain::unbounded(domain_.inputs())));
  }
  all_inputs_->hyperplanes.follow(pattern_);
  return *all_inputs_;
}

Rounded RegionPolyhedron::gradient_norm(std::size_t neuron) {
  return Metric().length(inputs_.rounded(neuron));
}

bool RegionPolyhedron::holds_ball(std::span<const double> centre, double radius) {
  for (std::size_t axis = 0; axis < centre.size(); ++axis) {
    // Rounding is monotone, so it cannot carry a difference past the double `radius`.
    if (!(centre[axis] - box_[axis].lower > radius && box_[axis].upper - centre[axis] > radius)) {
      return false;
    }
  }
  return std::ranges::all_of(constraints(), [&](const Constraint& constraint) {
    if (const auto is_clear = (constraint.distance(centre) - Rounded{radius}).is_positive()) {
      return *is_clear;
    }
    const std::span<const Integer> row = inputs_.exact(constraint.number);
    return constraint.sign * value_at(row, centre) > radius * length_of(row.subspan(1));
  });
}

std::optional<std::vector<double>> RegionPolyhedron::propose_centre() {
  std::optional<std::vector<double>> centre = balls_.centre(reduced_rows());
  return centre ? std::optional(lifted(std::move(*centre))) : std::nullopt;
}

std::optional<Ball> RegionPolyhedron::propose_largest_ball() {
  std::optional<Ball> ball = balls_.largest(reduced_rows());
  return ball ? std::optional(Ball{lifted(std::move(ball->centre)), ball->radius}) : std::nullopt;
}

std::vector<double> RegionPolyhedron::to_inputs(std::span<const double> point) const {
  assert(point.size() == box_.size());
  return with_fixed_inputs(domain_, point);
}

/// The unit rows in plain doubles, back to back, and in `basis_` if there is one.
std::span<const double> RegionPolyhedron::reduced_rows() {
  reduced_rows_.clear();
  Eigen::VectorXd normal;
  for (const Constraint& constraint : constraints()) {
    normal.resize(std::ssize(box_));
    std::ranges::transform(constraint.unit_row.subspan(1), normal.data(), &Rounded::value);
    if (basis_) {
      normal = basis_->transpose() * normal;
    }
    reduced_rows_.push_back(constraint.unit_row[0].value);
    reduced_rows_.insert(reduced_rows_.end(), normal.begin(), normal.end());
  }
  return reduced_rows_;
}

std::vector<double> RegionPolyhedron::lifted(std::vector<double> reduced) const {
  if (!basis_) {
    return reduced;
  }
  const Eigen::VectorXd point =
      *basis_ * Eigen::Map<Eigen::VectorXd>(reduced.data(), basis_->cols());
  return {point.begin(), point.end()};
}

}  // namespace dualgraph
