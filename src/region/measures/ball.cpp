#include "region/measures/ball.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace dualgraph {
namespace {

constexpr int most_ball_trials = 200;

double largest_radius_in(std::span<const lp::Bounds> box) {
  return std::ranges::all_of(box, &lp::Bounds::is_finite) ? half_of_least_width(box)
                                                          : std::min(half_of_least_width(box), 1.0);
}

}  // namespace

double half_of_least_width(std::span<const lp::Bounds> box) {
  double half = std::numeric_limits<double>::max();
  for (const auto [lower, upper] : box) {
    half = std::min(half, upper / 2 - lower / 2);
  }
  return half;
}

BallFinder::BallFinder(std::vector<lp::Bounds> box)
    : box_(std::move(box)),
      largest_radius_(largest_radius_in(box_)),
      constraints_(lp::StandardForm<double>(box_, 0).bounds()),
      scratch_(2 * constraints_.stride()),
      no_errors_(constraints_.stride()) {}

// Dinkelbach's iteration: each radius comes from the bound that the last one left.
std::optional<std::vector<double>> BallFinder::centre(std::span<const double> rows) {
  constexpr double shrink = 0.9;
  double radius = shrink * largest_radius_;
  for (int attempt = 0; attempt < most_ball_trials && radius > 0; ++attempt) {
    Trial trial = try_radius(rows, radius);
    if (trial.centre) {
      return std::move(trial.centre);
    }
    radius = shrink * std::min(trial.bound, radius);
  }
  return std::nullopt;
}

// Dinkelbach's iteration can crawl in many dimensions, so later trials alternate with bisection.
std::optional<Ball> BallFinder::largest(std::span<const double> rows) {
  constexpr double growth = 1024;
  constexpr double loss = 1e-10;
  double bound = half_of_least_width(box_);
  double high = largest_radius_;
  Ball best;
  for (int attempt = 0; attempt < most_ball_trials && best.radius < high * (1 - 2 * loss);
       ++attempt) {
    const bool bisects = attempt > 2 && attempt % 2 == 1;
    const double radius = bisects ? std::midpoint(best.radius, high) : high * (1 - loss);
    Trial trial = try_radius(rows, radius);
    if (trial.centre) {
      best = {std::move(*trial.centre), radius};
      const bool is_unrefuted = bound == half_of_least_width(box_) && !bisects;
      high = is_unrefuted ? std::min(high * growth, bound) : high;
    } else {
      bound = std::min(trial.bound, bound);
      high = std::min(bound, radius);
    }
  }
  best.radius = best.radius > 0 ? clearance(rows, best.centre) : 0;
  // In this range, the radius can be nudged by a millionth without underflow or overflow.
  return best.radius > error_floor && best.radius < 1 / error_floor ? std::optional(best)
                                                                    : std::nullopt;
}

std::optional<std::vector<double>> BallFinder::low_corner(std::span<const double> rows) {
  const lp::StandardForm<double> form(box_, 0);
  load(rows, form, 0x1p-24 * largest_radius_);
  dictionary_.reset(constraints_, ball_margin);
  if (dictionary_.solve(scratch_) != lp::Dictionary::Outcome::feasible) {
    return std::nullopt;
  }
  dictionary_.get_point(scratch_);
  std::ranges::replace_if(scratch_, [](double variable) { return variable <= 2 * ball_margin; }, 0);
  return form.coordinates(scratch_);
}

double BallFinder::clearance(std::span<const double> rows, std::span<const double> point) const {
  double least = lp::infinity;
  for (std::size_t axis = 0; axis < box_.size(); ++axis) {
    least = std::min({least, point[axis] - box_[axis].lower, box_[axis].upper - point[axis]});
  }
  for (; !rows.empty(); rows = rows.subspan(1 + point.size())) {
    least =
        std::min(least, std::inner_product(point.begin(), point.end(), rows.begin() + 1, rows[0]));
  }
  return least;
}

BallFinder::Trial BallFinder::try_radius(std::span<const double> rows, double radius) {
  const lp::StandardForm<double> form(box_, radius);
  load(rows, form, radius);
  dictionary_.reset(constraints_, ball_margin);
  const lp::Dictionary::Outcome outcome = dictionary_.solve(scratch_);
  if (outcome == lp::Dictionary::Outcome::infeasible) {
    dictionary_.get_multipliers(multipliers_);
    return {std::nullopt, radius_allowed_by_multipliers(rows)};
  }
  dictionary_.get_point(scratch_);
  return {outcome == lp::Dictionary::Outcome::feasible ? std::optional(form.coordinates(scratch_))
                                                       : std::nullopt,
          std::numeric_limits<double>::quiet_NaN()};
}

void BallFinder::load(std::span<const double> rows, const lp::StandardForm<double>& form,
                      double radius) {
  const std::size_t width = box_.size() + 1;
  constraints_.clear();
  scales_.clear();
  std::ranges::fill(scratch_, 0.0);
  for (std::size_t at = 0; at < rows.size(); at += width) {
    form.substitute<double>(rows.subspan(at, width), scratch_);
    scratch_[0] -= radius;
    constraints_.push({scratch_, no_errors_});
    scales_.push_back(constraints_.last_scale());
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
    // Towards an infinite bound the rate is mostly rounding noise, and this is only a guess.
    if (std::isfinite(bound)) {
      highest += rate * bound;
      loss_per_radius += std::abs(rate);
    }
  }
  return highest / loss_per_radius;
}

}  // namespace dualgraph
