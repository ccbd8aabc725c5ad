#include "region/distance/distance_bound.hpp"

#include <algorithm>
#include <cmath>

namespace dualgraph {
namespace {

/// A side that is missed by less than this part of the distance counts as met.
constexpr double least_miss = 0x1p-44;

}  // namespace

DistanceBound::DistanceBound(InputPlanes& planes, Norm norm, std::function<void()> poll)
    : planes_(planes),
      norm_(norm),
      poll_(std::move(poll)),
      proposer_(static_cast<Eigen::Index>(planes.dimension())) {}

void DistanceBound::move_to(std::vector<double> point) {
  point_ = std::move(point);
  offsets_.clear();
  const double outwards = 1 + sum_error(1);
  for (std::size_t axis = 0; const auto [lower, upper] : planes_.region().box()) {
    offsets_.push_back({(lower - point_[axis]) * outwards, (upper - point_[axis]) * outwards});
    ++axis;
  }
}

void DistanceBound::load(std::span<const PlaneId> sides) {
  const auto dimension = static_cast<Eigen::Index>(point_.size());
  const Eigen::Map<const Eigen::VectorXd> point(point_.data(), dimension);
  const double rounding = sum_error(point_.size());
  values_.clear();
  normals_.resize(dimension, std::ssize(sides));
  lengths_.resize(std::ssize(sides));
  distances_.resize(std::ssize(sides));
  for (Eigen::Index side = 0; side < std::ssize(sides); ++side) {
    const RoundedRow row = planes_.rounded(sides[side]);
    const double sign = planes_.sign(sides[side]);
    const Eigen::Map<const Eigen::VectorXd> slopes(row.values.subspan(1).data(), dimension);
    const Eigen::Map<const Eigen::VectorXd> errors(row.errors.subspan(1).data(), dimension);
    const double error = (errors + rounding * slopes.cwiseAbs()).dot(point.cwiseAbs());
    const Rounded value = row[0] + after_rounding(slopes.dot(point), error * (1 + rounding));
    values_.push_back({sign * value.value, value.error});
    lengths_[side] = slopes.norm() + error_floor;
    normals_.col(side) = sign / lengths_[side] * slopes;
    distances_[side] = values_.back().value / lengths_[side];
  }
}

/// Returns false if no face is missed, or if one cannot be met.
bool DistanceBound::require_faces(const Eigen::VectorXd& offset) {
  const double tolerance = least_miss * offset.norm();
  bool is_missed = false;
  for (Eigen::Index axis = 0; axis < offset.size(); ++axis) {
    const auto [lower, upper] = offsets_[axis];
    const bool is_above = offset[axis] > upper + tolerance;
    if (is_above || offset[axis] < lower - tolerance) {
      is_missed = true;
      const Eigen::VectorXd normal =
          (is_above ? -1 : 1) * Eigen::VectorXd::Unit(offset.size(), axis);
      if (!proposer_.require(values_.size() + 2 * axis + (is_above ? 1 : 0), normal,
                             is_above ? -upper : lower)) {
        return false;
      }
    }
  }
  return is_missed;
}

double DistanceBound::to(std::span<const PlaneId> sides, double cutoff) {
  proposer_.clear();
  if (sides.empty()) {
    return 0;
  }
  load(sides);
  Eigen::VectorXd offset = Eigen::VectorXd::Zero(normals_.rows());
  double bound = 0;
  bool goes_on = true;
  for (std::size_t step = 0; goes_on && bound <= cutoff && step < 32 + 4 * sides.size(); ++step) {
    poll_();
    Eigen::Index worst = 0;
    const double miss = -(distances_ + normals_.transpose() * offset).minCoeff(&worst);
    if (miss > least_miss * offset.norm() && std::ranges::count(tight(), worst) == 0) {
      goes_on = proposer_.require(worst, normals_.col(worst), -distances_[worst]);
    } else {
      goes_on = require_faces(offset);
    }
    bound = std::max(bound, to_half_space(sides, tight(), proposer_.multipliers()));
    if (goes_on) {
      offset = proposer_.solution();
    }
  }
  return bound;
}

// The combined function must rise by `shortfall`. By Hölder's inequality, a step raises it by at
// most its own norm times the dual norm of the slopes.
double DistanceBound::to_half_space(std::span<const PlaneId> sides,
                                    std::span<const std::size_t> used,
                                    const Eigen::VectorXd& multipliers) {
  const auto dimension = static_cast<Eigen::Index>(point_.size());
  const double rounding = sum_error(point_.size() + used.size() + 8);
  Rounded value;
  Eigen::ArrayXd slopes = Eigen::ArrayXd::Zero(dimension);
  Eigen::ArrayXd errors = Eigen::ArrayXd::Constant(dimension, error_floor);
  for (Eigen::Index place = 0; const std::size_t side : used) {
    const double multiplier = multipliers[place++];
    if (side < sides.size() && multiplier > 0) {
      const double factor = multiplier / lengths_[static_cast<Eigen::Index>(side)];
      const RoundedRow row = planes_.rounded(sides[side]);
      const Eigen::Map<const Eigen::ArrayXd> own(row.values.subspan(1).data(), dimension);
      value += Rounded{factor} * values_[side];
      slopes += factor * planes_.sign(sides[side]) * own;
      errors += factor * (rounding * own.abs() + Eigen::Map<const Eigen::ArrayXd>(
                                                     row.errors.subspan(1).data(), dimension));
    }
  }
  const double shortfall = (-value.value - value.error) * (1 - rounding);
  if (!(shortfall > error_floor) || !std::isfinite(shortfall + slopes.sum() + errors.sum())) {
    return 0;
  }
  ascents_.clear();
  double steepest = 0;
  double total = 0;
  double reach = 0;
  for (Eigen::Index axis = 0; axis < dimension; ++axis) {
    const double error = errors[axis] * (1 + rounding);
    for (const Ascent ascent : {Ascent{error + slopes[axis], offsets_[axis].upper},
                                Ascent{error - slopes[axis], -offsets_[axis].lower}}) {
      if (ascent.slope > 0 && ascent.room > 0) {
        ascents_.push_back(ascent);
        steepest = std::max(steepest, ascent.slope);
        total += ascent.slope;
        reach += ascent.slope * ascent.room;
      }
    }
  }
  if (reach * (1 + 2 * rounding) + error_floor < shortfall) {
    return lp::infinity;
  }
  if (norm_ == Norm::infinity) {
    return std::min(shortfall / total * (1 - 2 * rounding), std::numeric_limits<double>::max());
  }
  const double euclidean = euclidean_bound(shortfall);
  return norm_ == Norm::two ? euclidean
                            : std::max(euclidean, std::min(shortfall / steepest * (1 - rounding),
                                                           std::numeric_limits<double>::max()));
}

// For any price t, half the squared length of a step that rises enough is at least t times the
// shortfall, less the most that each axis can gain: t times its rise, less half its own square.
// Newton's method finds the best price.
double DistanceBound::euclidean_bound(double shortfall) const {
  constexpr int most_steps = 16;
  double price = 0;
  for (int step = 0; step < most_steps; ++step) {
    double missing = shortfall;
    double squares = 0;
    for (const auto [slope, room] : ascents_) {
      const bool is_used_up = price * slope > room;
      missing -= is_used_up ? slope * room : 0;
      squares += is_used_up ? 0 : slope * slope;
    }
    if (!(missing / squares > price) || squares == 0) {
      break;
    }
    price = missing / squares;
  }
  double gain = 0;
  for (const auto [slope, room] : ascents_) {
    const double length = std::min(price * slope, room);
    gain += length * (price * slope - length / 2);
  }
  const double rounding = sum_error(ascents_.size() + 8);
  const double half_square = price * shortfall * (1 - rounding) - gain * (1 + rounding);
  return half_square > error_floor && half_square < 1 / error_floor
             ? std::sqrt(2 * half_square) * (1 - rounding)
             : 0;
}

}  // namespace dualgraph
