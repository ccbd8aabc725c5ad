#include "cells/nearest_point.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "cells/zonotope.hpp"

namespace dualgraph {
namespace {

/// A smaller entry is taken for the rounding noise of a zero.
constexpr double gram_noise = 0x1p-36;

}  // namespace

NearestPoint::NearestPoint(std::span<const double> shape, std::size_t dimension)
    : dimension_(dimension),
      variables_(dimension),
      stride_(simd::padded(1 + dimension)),
      entries_((2 + stride_) * stride_) {
  for (std::size_t index = 0; index < dimension; ++index) {
    std::ranges::copy(shape.subspan(index * dimension, dimension), column(1 + index).begin() + 1);
  }
}

void NearestPoint::assign(const NearestPoint& other, std::size_t variables) {
  dimension_ = other.dimension_;
  variables_ = other.variables_;
  stride_ = simd::padded(1 + variables);
  entries_.resize(std::max(entries_.size(), (2 + stride_) * stride_));
  if (stride_ == other.stride_) {
    std::copy_n(other.entries_.begin(), (3 + variables_) * stride_, entries_.begin());
    return;
  }
  std::fill_n(entries_.begin(), (3 + variables_) * stride_, 0);
  for (std::size_t index = 0; index < 3 + variables_; ++index) {
    std::copy_n(&other.entries_[index * other.stride_], other.stride_, &entries_[index * stride_]);
  }
}

// The new multiplier acts like the coordinates' multipliers, weighted by the row's slopes. The
// tableau is symmetric, except for the sign between a tight variable and another.
DUALGRAPH_KERNEL void NearestPoint::append(std::span<const double> row) {
  const std::size_t added = ++variables_;
  const std::span<double> slopes = column(added);
  std::array<double, simd::padded(1 + Zonotope::most_dimensions)> loose;
  simd::Doubles value{};
  for (std::size_t at = 0; at < row.size(); at += simd::lanes) {
    const simd::Doubles tight = simd::load(&row[at]) * simd::load(&tightness(at));
    simd::store(&loose[at], simd::load(&row[at]) - tight);
    value += simd::load(&loose[at]) * simd::load(&entry(at, 0)) + tight * simd::load(&held_at(at));
  }
  simd::Doubles curvature{};
  for (std::size_t at = 0; at < stride_; at += simd::lanes) {
    simd::Doubles sum{};
#pragma GCC unroll 4
    for (std::size_t index = 1; index <= dimension_; ++index) {
      sum += loose[index] * simd::load(&entry(at, index));
    }
    if (at < row.size()) {
      curvature += simd::load(&loose[at]) * sum;
      sum += simd::load(&loose[at]) - simd::load(&row[at]);
    }
    simd::store(&slopes[at], sum);
  }
  for (std::size_t index = 1; index < added; ++index) {
    column(index)[added] = slopes[index] * (1 - 2 * tightness(index));
  }
  slopes[added] = simd::sum(curvature);
  column(0)[added] = row[0] + simd::sum(value);
}

DUALGRAPH_KERNEL Feasibility NearestPoint::solve(const HalfLines& ranges, CoordinateSet pinned) {
  blocked_ = 0;
  release_slack_walls(ranges, pinned);
  // Far more than it takes, unless it cycles.
  for (std::size_t left = 4 * variables_; left > 0; --left) {
    const std::size_t variable = furthest_outside(ranges, pinned);
    if (variable == 0) {
      return Feasibility::feasible;
    }
    if (!tighten(variable, ranges, pinned)) {
      blocked_ = variable;
      return Feasibility::infeasible;
    }
  }
  return Feasibility::unknown;
}

/// After a wall was reversed or unpinned, this releases tight walls until no multiplier has the
/// wrong sign.
void NearestPoint::release_slack_walls(const HalfLines& ranges, CoordinateSet pinned) {
  for (std::size_t left = 2 * variables_; left > 0; --left) {
    BestScore any;
    for (std::size_t at = 0; at < stride_; at += simd::lanes) {
      const simd::Doubles signs =
          simd::without(lanes_of(pinned, at), simd::load(&ranges.signs[at]));
      any.add(simd::broadcast(1),
              (simd::load(&tightness(at)) != 0) &
                  ((signs * simd::load(&entry(at, 0)) < 0) |
                   (simd::load(&held_at(at)) != simd::load(&ranges.bounds[at]))));
    }
    const std::size_t variable = any.place(0);
    if (variable == 0) {
      return;
    }
    const double bound = ranges.bounds[variable];
    if (held_at(variable) != bound) {
      simd::add_scaled(column(0), bound - std::exchange(held_at(variable), bound),
                       column(variable));
    } else {
      const double move = -entry(variable, 0) / entry(variable, variable);
      simd::add_scaled(column(0), move, column(variable));
      exchange(variable, bound + move);
    }
  }
}

/// 0 if all are in their ranges.
std::size_t NearestPoint::furthest_outside(const HalfLines& ranges, CoordinateSet pinned) const {
  BestScore furthest;
  for (std::size_t at = 0; at < stride_; at += simd::lanes) {
    const simd::Doubles gaps = simd::load(&ranges.bounds[at]) - simd::load(&entry(at, 0));
    const simd::Doubles distances =
        lanes_of(pinned, at) ? simd::abs(gaps) : gaps * simd::load(&ranges.signs[at]);
    furthest.add(distances,
                 (distances > Zonotope::clearance / 4) & (simd::load(&tightness(at)) == 0));
  }
  return furthest.place(0);
}

/// The tight variable whose multiplier falls to 0 first as that of `variable` grows, or 0.
std::size_t NearestPoint::first_to_release(std::size_t variable, const HalfLines& ranges,
                                           CoordinateSet pinned) const {
  BestScore first;
  for (std::size_t at = 0; at < stride_; at += simd::lanes) {
    const simd::Doubles signs = simd::load(&ranges.signs[at]) * simd::load(&tightness(at));
    const simd::Doubles losses = -direction_ * signs * simd::load(&entry(at, variable));
    first.add(losses / (simd::abs(simd::load(&entry(at, 0))) + 0x1p-100),
              (losses > gram_noise) & ~lanes_of(pinned, at));
  }
  return first.place(0);
}

/// Raises a multiplier until its variable is at the bound, and releases the walls whose multipliers
/// fall to 0.
bool NearestPoint::tighten(std::size_t variable, const HalfLines& ranges, CoordinateSet pinned) {
  const double bound = ranges.bounds[variable];
  direction_ = std::copysign(1.0, bound - entry(variable, 0));
  for (double multiplier = 0;;) {
    const double curvature = entry(variable, variable);
    const std::size_t released = first_to_release(variable, ranges, pinned);
    if (released == 0 && !(curvature > gram_noise)) {
      return false;
    }
    const double full_step = (bound - entry(variable, 0)) / curvature;
    const double partial_step = -entry(released, 0) / entry(released, variable);
    const bool arrives =
        released == 0 || (curvature > gram_noise && std::abs(full_step) < std::abs(partial_step));
    simd::add_scaled(column(0), arrives ? full_step : partial_step, column(variable));
    multiplier += arrives ? full_step : partial_step;
    held_at(variable) = bound;
    exchange(arrives ? variable : released, arrives ? multiplier : held_at(released));
    if (arrives) {
      return true;
    }
  }
}

/// Pivots in some vectors of rows from `first` on, with their update held in registers.
template <std::size_t Vectors>
void NearestPoint::eliminate(std::size_t first, std::size_t variable, double inverse) {
  double* const own = &column(variable)[first];
  std::array<simd::Integers, Vectors> is_own_row;
  std::array<simd::Doubles, Vectors> solved;
  for (std::size_t vector = 0; vector < Vectors; ++vector) {
    is_own_row[vector] = simd::Integers{0, 1, 2, 3} ==
                         static_cast<std::int64_t>(variable - first - vector * simd::lanes);
    solved[vector] = is_own_row[vector] ? simd::broadcast(inverse)
                                        : simd::load(own + vector * simd::lanes) * inverse;
  }
  const double* const end = column(variables_).data() + stride_;
  for (double* entries = column(1).data(); entries != end; entries += stride_) {
    const double factor = entries[variable];
    for (std::size_t vector = 0; vector < Vectors; ++vector) {
      double* const place = entries + first + vector * simd::lanes;
      simd::store(place,
                  simd::without(is_own_row[vector], simd::load(place)) - factor * solved[vector]);
    }
  }
  for (std::size_t vector = 0; vector < Vectors; ++vector) {
    simd::store(own + vector * simd::lanes, solved[vector]);
  }
}

/// Exchanges the dependent and the independent part of a variable.
void NearestPoint::exchange(std::size_t variable, double dependent) {
  constexpr std::size_t block = 5 * simd::lanes;
  const double inverse = 1 / entry(variable, variable);
  // The block that holds the variable's row goes last, since every column's factor is in it.
  const std::size_t last = variable / block * block;
  std::size_t first = last;
  do {
    first = first + block < stride_ ? first + block : 0;
    switch ((stride_ - first) / simd::lanes) {
      case 1:
        eliminate<1>(first, variable, inverse);
        break;
      case 2:
        eliminate<2>(first, variable, inverse);
        break;
      case 3:
        eliminate<3>(first, variable, inverse);
        break;
      case 4:
        eliminate<4>(first, variable, inverse);
        break;
      default:
        eliminate<5>(first, variable, inverse);
    }
  } while (first != last);
  column(0)[variable] = dependent;
  entries_[variable] = 1 - tightness(variable);
}

DUALGRAPH_KERNEL void NearestPoint::get_point(std::span<double> point) const {
  for (std::size_t at = 0; at < point.size(); at += simd::lanes) {
    const simd::Doubles values = simd::load(&tightness(at)) != 0
                                     ? simd::load(&entries_[stride_ + at])
                                     : simd::load(&entry(at, 0));
    const simd::Integers is_coordinate = lanes_of((CoordinateSet{2} << dimension_) - 2, at);
    simd::store(&point[at], is_coordinate ? values : simd::Doubles{at == 0 ? 1.0 : 0});
  }
}

DUALGRAPH_KERNEL void NearestPoint::get_multipliers(std::span<double> multipliers) const {
  const double factor = blocked_ == 0 ? 1 : direction_;
  for (std::size_t at = 0; at < stride_; at += simd::lanes) {
    simd::store(&multipliers[at],
                factor * simd::load(&tightness(at)) * simd::load(&entry(at, blocked_)));
  }
  multipliers[blocked_] = direction_;
}

}  // namespace dualgraph
