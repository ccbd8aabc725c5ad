#include "region/measures/box_ball.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lp/fixed_stride.hpp"
#include "lp/interior_point.hpp"
#include "lp/ratio_queue.hpp"

namespace dualgraph {
namespace {

/// A smaller entry is taken for the rounding noise of a zero. Rows start with a length of 1.
constexpr double least_pivot = 0x1p-36;
constexpr std::size_t most_simplex_entries = std::size_t{1} << 19;
/// A bound may be missed by this share of the radius.
constexpr double ball_tolerance = 0x1p-34;

[[gnu::always_inline]] inline double dot_of(const double* left, const double* right,
                                            std::size_t stride) {
  simd::Doubles sum{};
  for (std::size_t at = 0; at < stride; at += simd::lanes) {
    sum += simd::load(left + at) * simd::load(right + at);
  }
  return simd::sum(sum);
}

double middle_of(lp::Bounds bounds) {
  return bounds.lower / 2 + bounds.upper / 2;
}

double half_of(lp::Bounds bounds) {
  return bounds.upper / 2 - bounds.lower / 2;
}

/// A row's value at a point of doubles.
Rounded value_of_row(RoundedRow row, std::span<const double> point) {
  const double rounding = sum_error(point.size());
  double value = row.values[0];
  double error = row.errors[0] + rounding * std::abs(value);
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    value += row.values[1 + axis] * point[axis];
    error +=
        (row.errors[1 + axis] + rounding * std::abs(row.values[1 + axis])) * std::abs(point[axis]);
  }
  return {value, error * (1 + 2 * rounding) + error_floor};
}

}  // namespace

void BoxBall::load(InputPlanes& all, std::span<const PlaneId> planes, const Metric& metric) {
  rows_.resize(planes.size());
  signs_.resize(planes.size());
  lengths_.resize(planes.size());
  basic_.resize(size());
  values_.resize(size());
  nonbasic_.resize(dimension() + 2);
  stride_ = std::max(simd::padded(nonbasic_.size()), 2 * simd::lanes);
  for (simd::Array<double>* by_column : {&sides_, &halves_, &shrinks_, &columns_}) {
    by_column->resize(stride_);
  }
  scratch_.resize(4 * stride_);
  tableau_.assign(planes.size() * stride_, 0);
  for (std::size_t index = 0; index < planes.size(); ++index) {
    rows_[index] = all.rounded(planes[index]);
    signs_[index] = all.sign(planes[index]);
    lengths_[index] = metric.length(rows_[index]);
    const double scale = signs_[index] / lengths_[index].value;
    double at_middle = scale * rows_[index].values[0];
    for (std::size_t axis = 0; axis < dimension(); ++axis) {
      const double slope = row(index)[1 + axis] = scale * rows_[index].values[1 + axis];
      at_middle += slope * middle_of(box_[axis]);
    }
    row(index)[0] = at_middle;
    row(index)[1 + dimension()] = -1;
  }
}

void BoxBall::pivot(auto stride, std::size_t leaving, std::size_t entering) {
  double* const solved = row(leaving);
  const double inverse = 1 / solved[entering];
  // With this entry, adding the row also replaces the column.
  solved[entering] -= 1;
  for (std::size_t index = 0; index < size(); ++index) {
    if (index != leaving) {
      simd::add_scaled({row(index), std::size_t{stride}}, -row(index)[entering] * inverse,
                       {solved, std::size_t{stride}});
    }
  }
  for (std::size_t at = 0; at < stride; at += simd::lanes) {
    simd::store(solved + at, -inverse * simd::load(solved + at));
  }
  solved[entering] = inverse;
  std::swap(basic_[leaving], nonbasic_[entering]);
}

/// Makes u basic in the row that is lowest at the middle, and puts each input at the bound that
/// raises u.
void BoxBall::start(auto stride) {
  std::iota(basic_.begin(), basic_.end(), 1 + dimension());
  std::iota(nonbasic_.begin(), nonbasic_.end(), 0);
  for (simd::Array<double>* by_column : {&sides_, &halves_, &shrinks_}) {
    std::fill_n(by_column->begin(), std::size_t{stride}, 0);
  }
  objective_ = 0;
  for (std::size_t index = 1; index < size(); ++index) {
    objective_ = row(index)[0] < row(objective_)[0] ? index : objective_;
  }
  pivot(stride, objective_, 1 + dimension());
  sides_[1 + dimension()] = -1;
  largest_radius_ = lp::infinity;
  for (std::size_t axis = 0; axis < dimension(); ++axis) {
    sides_[1 + axis] = row(objective_)[1 + axis] > 0 ? 1 : -1;
    halves_[1 + axis] = half_of(box_[axis]);
    shrinks_[1 + axis] = shrink_;
    largest_radius_ = std::min(largest_radius_, halves_[1 + axis] / shrink_);
  }
}

/// Finds the radius at which u = r, and then the value of every variable.
void BoxBall::evaluate(auto stride) {
  const double* gains = row(objective_);
  simd::Doubles most{};
  simd::Doubles loss{};
  for (std::size_t at = 0; at < stride; at += simd::lanes) {
    const simd::Doubles outward = simd::load(gains + at) * simd::load(&sides_[at]);
    most += outward * simd::load(&halves_[at]);
    loss += outward * simd::load(&shrinks_[at]);
  }
  radius_ = std::min((gains[0] + simd::sum(most)) / (1 + simd::sum(loss)), largest_radius_);
  for (std::size_t at = 0; at < stride; at += simd::lanes) {
    const simd::Doubles reach = simd::load(&halves_[at]) - radius_ * simd::load(&shrinks_[at]);
    simd::store(&columns_[at], simd::load(&sides_[at]) * reach + simd::Doubles{at == 0 ? 1.0 : 0});
  }
  for (std::size_t index = 0; index < size(); ++index) {
    values_[index] = dot_of(row(index), columns_.data(), stride);
  }
}

/// How far an input may be from the middle. A distance has no upper bound.
double BoxBall::reach_of(std::size_t variable) const {
  return variable <= dimension() ? half_of(box_[variable - 1]) - shrink_ * radius_ : lp::infinity;
}

/// The row that is furthest outside its bounds, and the change that would mend it.
std::pair<std::size_t, double> BoxBall::most_violated() const {
  std::pair<std::size_t, double> worst{objective_, ball_tolerance * radius_};
  for (std::size_t index = 0; index < size(); ++index) {
    if (index != objective_) {
      const double reach = reach_of(basic_[index]);
      const double lowest = basic_[index] <= dimension() ? -reach : 0;
      const double change = std::min(std::max(values_[index], lowest), reach) - values_[index];
      worst = std::abs(change) > std::abs(worst.second) ? std::pair(index, change) : worst;
    }
  }
  return worst;
}

/// An input that cannot mend the row even at its other bound goes there, unless it is the last.
/// Returns 0 if nothing can mend the row.
std::size_t BoxBall::entering_column(auto stride, std::size_t leaving, double violation) {
  double* const costs = scratch_.data();
  double* const rates = costs + stride;
  for (std::size_t at = 0; at < stride; at += simd::lanes) {
    const simd::Doubles outward = simd::load(&sides_[at]) * simd::load(row(leaving) + at);
    simd::store(rates + at, violation > 0 ? -outward : outward);
    simd::store(costs + at, simd::abs(simd::load(row(objective_) + at)));
  }
  lp::RatioQueue queue(stride, costs, rates, least_pivot, rates + stride);
  std::size_t entering = 0;
  for (double left = std::abs(violation); queue.front() != 0; queue.remove(entering)) {
    entering = queue.front();
    left -= 2 * rates[entering] * reach_of(nonbasic_[entering]);
    if (!(left > 0)) {
      break;
    }
    sides_[entering] *= -1;
  }
  return entering;
}

bool BoxBall::solve(auto stride) {
  start(stride);
  // Far more than it takes, unless it cycles.
  for (std::size_t pivots = 0; pivots < 8 * (size() + dimension()); ++pivots) {
    evaluate(stride);
    const auto [leaving, violation] = most_violated();
    if (leaving == objective_ || !(radius_ > 0)) {
      return radius_ > 0;
    }
    const std::size_t entering = entering_column(stride, leaving, violation);
    if (entering == 0) {
      return false;
    }
    pivot(stride, leaving, entering);
    const bool is_input = nonbasic_[entering] <= dimension();
    sides_[entering] = violation > 0 ? -1 : 1;
    halves_[entering] = is_input ? half_of(box_[nonbasic_[entering] - 1]) : 0;
    shrinks_[entering] = is_input ? shrink_ : 0;
  }
  return false;
}

DUALGRAPH_KERNEL bool BoxBall::solve() {
  constexpr lp::FixedStride<2> few;
  return stride_ == few ? solve(few) : solve(stride_);
}

void BoxBall::read_solution() {
  const auto place = [&](std::size_t variable, double value) {
    if (variable <= dimension()) {
      ball_.centre[variable - 1] += value;
    }
  };
  for (std::size_t column = 1; column < nonbasic_.size(); ++column) {
    place(nonbasic_[column], columns_[column]);
    if (nonbasic_[column] > dimension()) {
      duals_.emplace_back(nonbasic_[column] - dimension() - 1, -row(objective_)[column]);
    }
  }
  for (std::size_t index = 0; index < size(); ++index) {
    if (index != objective_) {
      place(basic_[index], values_[index]);
    }
  }
}

// The variables are the inputs, each from 0 to 1 across the box, and the radius.
void BoxBall::solve_from_inside() {
  std::vector<double> entries(dimension() + 2);
  const double unit = half_of(std::ranges::min(box_, {}, half_of));
  const auto row_at = [&](std::size_t index) -> std::span<const double> {
    std::ranges::fill(entries, 0);
    if (index >= size()) {
      const std::size_t axis = (index - size()) / 2;
      const bool is_upper = (index - size()) % 2 == 1;
      entries[0] = is_upper ? 1 : 0;
      entries[1 + axis] = is_upper ? -1 : 1;
      entries.back() = -shrink_ * unit / (2 * half_of(box_[axis]));
      return entries;
    }
    entries[0] = row(index)[0] / unit;
    for (std::size_t axis = 0; axis < dimension(); ++axis) {
      entries[1 + axis] = 2 * half_of(box_[axis]) * row(index)[1 + axis] / unit;
      entries[0] -= entries[1 + axis] / 2;
    }
    entries.back() = -1;
    return entries;
  };
  const lp::MixedRows rows(static_cast<Eigen::Index>(size() + 2 * dimension()), std::ssize(entries),
                           row_at);
  const lp::InnerPoint best = lp::minimise_inside(
      rows, -Eigen::VectorXd::Unit(rows.columns() - 1, rows.columns() - 2), measure_accuracy / 16);
  for (std::size_t axis = 0; axis < dimension(); ++axis) {
    ball_.centre[axis] += (2 * best.point[1 + axis] - 1) * half_of(box_[axis]);
  }
  for (std::size_t index = 0; index < size(); ++index) {
    duals_.emplace_back(index, best.duals[index]);
  }
}

bool BoxBall::propose(InputPlanes& all, std::span<const PlaneId> planes,
                      std::span<const lp::Bounds> box, Fit fit, const Metric& metric) {
  box_.assign(box.begin(), box.end());
  shrink_ = fit == Fit::ball ? 1 : 0;
  ball_.centre.resize(dimension());
  std::ranges::transform(box, ball_.centre.begin(), middle_of);
  load(all, planes, metric);
  duals_.clear();
  if (size() * dimension() > most_simplex_entries) {
    solve_from_inside();
  } else if (size() > 0) {
    if (!solve()) {
      return false;
    }
    read_solution();
  }
  // The radius is computed again from the centre, since the pivots pile up rounding errors.
  ball_.radius = proved_radius_ = lp::infinity;
  const auto limit = [&](Rounded distance) {
    ball_.radius = std::min(ball_.radius, distance.value);
    proved_radius_ = std::isfinite(distance.error)
                         ? std::min(proved_radius_, distance.value - distance.error)
                         : 0;
  };
  for (std::size_t index = 0; index < size(); ++index) {
    const Rounded distance = value_of_row(rows_[index], ball_.centre) * inverse_of(lengths_[index]);
    limit({signs_[index] * distance.value, distance.error});
  }
  for (std::size_t axis = 0; fit == Fit::ball && axis < dimension(); ++axis) {
    const double centre = ball_.centre[axis];
    limit(after_rounding(std::min(centre - box[axis].lower, box[axis].upper - centre), 0));
  }
  return std::isfinite(ball_.radius);
}

// Wherever a larger ball had its centre, the dual solution's sum of the distances beyond its radius
// could not be negative. This bounds that sum over the box.
bool BoxBall::is_largest() {
  const double larger = ball_.radius * (1 + measure_accuracy);
  if (!(proved_radius_ > ball_.radius * (1 - measure_accuracy))) {
    return false;
  }
  if (std::ranges::any_of(box_,
                          [&](lp::Bounds side) { return half_of(side) < shrink_ * larger; })) {
    return true;
  }
  if (size() == 0) {
    return false;
  }
  const double rounding = sum_error(size() + dimension());
  simd::Array<double>& slopes = columns_;
  simd::Array<double>& errors = halves_;
  std::ranges::fill(slopes, 0);
  std::ranges::fill(errors, 0);
  double needed = 0;
  for (const auto& [index, dual] : duals_) {
    const double weight = dual / lengths_[index].value;
    if (weight > 0) {
      needed += weight * (lengths_[index].value - lengths_[index].error);
      for (std::size_t at = 0; at <= dimension(); ++at) {
        const Rounded entry = rows_[index][at];
        slopes[at] += signs_[index] * weight * entry.value;
        errors[at] += weight * (entry.error + 2 * rounding * std::abs(entry.value)) + error_floor;
      }
    }
  }
  double highest = slopes[0];
  double error = errors[0];
  for (std::size_t axis = 0; axis < dimension(); ++axis) {
    const auto [lower, upper] = box_[axis];
    const double slope = slopes[1 + axis];
    highest += slope * (slope > 0 ? upper - shrink_ * larger : lower + shrink_ * larger);
    error += errors[1 + axis] * std::max(-lower, upper);
  }
  return highest + error * (1 + rounding) + error_floor < larger * needed * (1 - rounding);
}

}  // namespace dualgraph
