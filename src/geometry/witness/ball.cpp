#include "geometry/witness/ball.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace dualgraph {
namespace {

double half_of_least_width(std::span<const Bounds> box) {
  double half = std::numeric_limits<double>::max();
  for (const auto [lower, upper] : box) {
    half = std::min(half, upper / 2 - lower / 2);
  }
  return half;
}

double largest_radius_in(std::span<const Bounds> box) {
  const bool is_bounded = std::ranges::all_of(box, [](Bounds bounds) {
    return std::isfinite(bounds.lower) && std::isfinite(bounds.upper);
  });
  return is_bounded ? half_of_least_width(box) : std::min(half_of_least_width(box), 1.0);
}

std::optional<std::vector<Rational>> centre_of_cube(std::span<const Bounds> box,
                                                    std::span<const ExactConstraint> rows,
                                                    const Rational& clearance) {
  const Axes<Rational> axes(box, clearance);
  const Chart chart = axes.chart();
  std::vector<Fractions> shifted;
  std::vector<Rational> entries(chart.columns());
  for (const ExactConstraint& constraint : rows) {
    axes.substitute<Integer>(constraint.row, entries);
    for (const Integer& coefficient : constraint.row.subspan(1)) {
      entries[0] -= (constraint.is_positive ? 1 : -1) * abs(coefficient) * clearance;
    }
    shifted.push_back(Fractions::of(entries));
  }
  std::vector<ExactConstraint> constraints(rows.begin(), rows.end());
  for (std::size_t index = 0; index < rows.size(); ++index) {
    constraints[index].row = shifted[index].numerators;
  }
  ExactLp lp(chart);
  if (!lp.has_interior(constraints, std::vector<ExactColumn>(chart.columns()))) {
    return std::nullopt;
  }
  return axes.coordinates(lp.vertex());
}

}  // namespace

BallFinder::BallFinder(std::vector<Bounds> box)
    : box_(std::move(box)),
      largest_radius_(largest_radius_in(box_)),
      chart_(Axes<double>(box_, 0).chart()),
      constraints_(chart_),
      scratch_(2 * constraints_.stride()),
      no_errors_(constraints_.stride()) {}

// Dinkelbach's iteration: the multipliers that refute one radius bound all radii.
std::optional<std::vector<double>> BallFinder::centre(std::span<const double> rows) {
  constexpr double shrink = 0.9;
  constexpr double margin = 0x1p-46;
  constexpr int most_attempts = 64;
  double radius = shrink * largest_radius_;
  for (int attempt = 0; attempt < most_attempts && radius > 0; ++attempt) {
    const Axes<double> axes(box_, radius);
    load(rows, axes, radius);
    dictionary_.reset(constraints_, chart_.columns(), margin);
    const Dictionary::Outcome outcome = dictionary_.solve(scratch_);
    if (outcome == Dictionary::Outcome::gave_up) {
      break;
    }
    if (outcome == Dictionary::Outcome::feasible) {
      dictionary_.get_point(scratch_);
      return axes.coordinates(scratch_);
    }
    dictionary_.get_multipliers(multipliers_);
    radius = shrink * std::min(radius, radius_allowed_by_multipliers(rows));
  }
  return std::nullopt;
}

void BallFinder::load(std::span<const double> rows, const Axes<double>& axes, double radius) {
  const std::size_t width = box_.size() + 1;
  constraints_.clear();
  scales_.clear();
  std::ranges::fill(scratch_, 0.0);
  for (std::size_t at = 0; at < rows.size(); at += width) {
    axes.substitute<double>(rows.subspan(at, width), scratch_);
    scratch_[0] -= radius;
    constraints_.push({scratch_, no_errors_});
    const auto largest =
        std::ranges::max_element(scratch_, {}, [](double value) { return std::abs(value); });
    scales_.push_back(constraints_.row(scales_.size())[largest - scratch_.begin()] / *largest);
  }
  multipliers_.resize(scales_.size());
}

double BallFinder::radius_allowed_by_multipliers(std::span<const double> rows) const {
  std::vector<double> combination(box_.size() + 1);
  double loss_per_radius = 0;
  for (std::size_t index = 0; index < multipliers_.size(); ++index) {
    const double weight = multipliers_[index] * scales_[index];
    loss_per_radius += weight;
    for (std::size_t column = 0; weight > 0 && column < combination.size(); ++column) {
      combination[column] += weight * rows[index * combination.size() + column];
    }
  }
  double highest = combination[0];
  for (std::size_t axis = 0; axis < box_.size(); ++axis) {
    const double rate = combination[1 + axis];
    const double bound = rate > 0 ? box_[axis].upper : box_[axis].lower;
    // Towards an infinite bound the rate is rounding noise.
    if (std::isfinite(bound)) {
      highest += rate * bound;
      loss_per_radius += std::abs(rate);
    }
  }
  return highest / loss_per_radius;
}

std::optional<std::vector<double>> exact_cube_centre(std::span<const Bounds> box,
                                                     std::span<const ExactConstraint> rows) {
  std::optional<std::vector<Rational>> best = centre_of_cube(box, rows, 0);
  if (!best) {
    return std::nullopt;
  }
  // The clearance is a power of two: found in growing steps down from the size of the coordinates,
  // and then by bisection.
  double size = 1;
  for (const Rational& coordinate : *best) {
    size = std::max(size, std::abs(nearest_double(coordinate)));
  }
  constexpr int least =
      std::numeric_limits<double>::min_exponent - std::numeric_limits<double>::digits;
  int too_large = std::max(least, std::ilogb(std::min(2 * size, half_of_least_width(box))));
  std::optional<int> fits;
  for (int step = 16; too_large - fits.value_or(least - 1) > 1; step *= fits ? 1 : 4) {
    const int exponent = fits ? std::midpoint(*fits, too_large) : std::max(least, too_large - step);
    if (auto centre = centre_of_cube(box, rows, std::ldexp(1.0, exponent))) {
      best = std::move(centre);
      fits = exponent;
    } else {
      too_large = exponent;
    }
  }
  std::vector<double> point(best->size());
  std::ranges::transform(*best, point.begin(), nearest_double);
  return point;
}

}  // namespace dualgraph
