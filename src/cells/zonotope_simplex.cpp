#include "cells/zonotope_simplex.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

namespace dualgraph {
namespace {

using Keys [[gnu::vector_size(sizeof(simd::Floats))]] = std::uint32_t;

/// A smaller slope is taken for the rounding noise of a zero.
constexpr double least_slope = 0x1p-36;
/// Keeps reduced costs from reaching 0.
constexpr float least_cost = 0x1p-16F;

[[gnu::always_inline]] inline Keys load_keys(const float* from) {
  return __builtin_bit_cast(Keys, simd::load(from));
}

[[gnu::always_inline]] inline void store_keys(float* to, Keys keys) {
  simd::store(to, __builtin_bit_cast(simd::Floats, keys));
}

/// By lane, the largest key of a block that is below `last`, or 0.
[[gnu::always_inline]] inline Keys largest_keys_below(const float* block, std::uint32_t last) {
  Keys best{};
  for (std::size_t at = 0; at < Zonotope::input_block; at += simd::float_lanes) {
    const Keys keys = load_keys(block + at);
    best = simd::max(best, keys < last ? keys : Keys{});
  }
  return best;
}

std::uint32_t largest_key(std::span<const float> keys) {
  Keys best{};
  for (std::size_t at = 0; at < keys.size(); at += simd::float_lanes) {
    best = simd::max(best, load_keys(&keys[at]));
  }
  best =
      simd::max(best, Keys{best[4], best[5], best[6], best[7], best[0], best[1], best[2], best[3]});
  best =
      simd::max(best, Keys{best[2], best[3], best[0], best[1], best[6], best[7], best[4], best[5]});
  return std::max(best[0], best[1]);
}

}  // namespace

ZonotopeSimplex::ZonotopeSimplex(const Zonotope& zonotope)
    : zonotope_(zonotope),
      dimension_(zonotope.dimension()),
      face_(zonotope),
      tight_(1 + dimension_),
      row_(2 * zonotope.stride()),
      shift_(zonotope.stride()),
      costs_(zonotope.input_stride()),
      rates_(costs_.size()),
      keys_(costs_.size()),
      maxima_(costs_.size() / Zonotope::input_block * simd::float_lanes),
      input_mask_(std::bit_ceil(static_cast<std::uint32_t>(costs_.size())) - 1) {}

DUALGRAPH_KERNEL void ZonotopeSimplex::reset(std::span<const float> unclipped_inputs) {
  for (std::size_t input = 0; input < unclipped_inputs.size(); ++input) {
    const float sign = std::copysign(1.0F, unclipped_inputs[input]);
    if (sign != face_.signs()[input]) {
      face_.set(zonotope_, input, sign);
    }
    costs_[input] = 0.05F + std::abs(unclipped_inputs[input]);
  }
  tight_count_ = 0;
  basic_.clear();
  entries_.clear();
  std::ranges::fill(row_, 0);
  for (std::size_t column = 1; column <= dimension_; ++column) {
    row_[column] = 1;
    append(row_);
    row_[column] = 0;
  }
}

void ZonotopeSimplex::append(std::span<const double> row) {
  const std::size_t added = basic_.size();
  basic_.push_back(static_cast<Label>(added + 1));
  lower_.resize(simd::padded(basic_.size()));
  upper_.resize(lower_.size());
  entries_.resize(lower_.size() / simd::lanes * block_size());
  double value = row[0];
  for (std::size_t column = 1; column <= dimension_; ++column) {
    entry(added, column) = row[column];
    value += row[column] * face_.image()[column];
  }
  entry(added, 0) = value;
}

DUALGRAPH_KERNEL Feasibility ZonotopeSimplex::solve(const HalfLines& ranges, CoordinateSet pinned) {
  ranges_ = &ranges;
  pinned_ = pinned;
  std::ranges::fill(lower_, 0);
  std::ranges::fill(upper_, 0);
  for (std::size_t row = 0; row < basic_.size(); ++row) {
    set_bounds(row);
  }
  // Far more than it takes, unless it cycles.
  for (std::size_t left = 32 * basic_.size(); left > 0 && tight_count_ <= dimension_; --left) {
    if (!choose_leaving_row()) {
      return Feasibility::feasible;
    }
    const double gain = price_inputs();
    // A tight wall is released if most of the inputs would have to move otherwise, and a pinned one
    // only if moving all of them is not enough.
    std::size_t tight = gain > 4 * shortfall_ ? tight_count_ : best_tight(pinned_);
    if (tight == tight_count_ && !(gain > shortfall_)) {
      if (unpin_leaving()) {
        continue;
      }
      tight = best_tight(0);
      if (tight == tight_count_) {
        return Feasibility::infeasible;
      }
      pinned_ ^= CoordinateSet{1} << tight_[tight];
    }
    std::ranges::fill(shift_, 0);
    const Label entering = tight < tight_count_ ? tight_[tight] : flip_inputs();
    if (entering == 0) {
      break;
    }
    pivot(entering, tight);
  }
  return Feasibility::unknown;
}

void ZonotopeSimplex::set_bounds(std::size_t row) {
  const Label label = basic_[row];
  if (label < 0) {
    lower_[row] = -1;
    upper_[row] = 1;
    return;
  }
  const double bound = ranges_->bounds[label];
  const double sign = ranges_->signs[label];
  lower_[row] = sign > 0 || has_coordinate(pinned_, label) ? bound : -lp::infinity;
  upper_[row] = sign < 0 || has_coordinate(pinned_, label) ? bound : lp::infinity;
}

/// Takes the row whose shortfall is largest for the size of its slopes, as in dual steepest edge.
bool ZonotopeSimplex::choose_leaving_row() {
  BestScore best;
  for (std::size_t first = 0; first < basic_.size(); first += simd::lanes) {
    const double* entries = &entry(first, 0);
    simd::Doubles squares = simd::broadcast(0x1p-60);
#pragma GCC unroll 4
    for (std::size_t column = 1; column <= dimension_; ++column) {
      const simd::Doubles slopes = simd::load(entries + column * simd::lanes);
      squares += slopes * slopes;
    }
    const simd::Doubles values = simd::load(entries);
    const simd::Doubles shortfalls =
        simd::max(simd::load(&lower_[first]) - values, values - simd::load(&upper_[first]));
    best.add(shortfalls * shortfalls / squares, shortfalls > Zonotope::clearance / 4);
  }
  leaving_ = best.place(basic_.size());
  if (leaving_ == basic_.size()) {
    return false;
  }
  const double* entries = &entry(leaving_, 0);
  for (std::size_t column = 0; column < columns(); ++column) {
    row_[column] = entries[column * simd::lanes];
  }
  direction_ = std::copysign(1.0, lower_[leaving_] - entries[0]);
  shortfall_ = std::max(lower_[leaving_] - entries[0], entries[0] - upper_[leaving_]);
  return true;
}

/// Sets the rates and keys, and returns what all the inputs together can gain.
double ZonotopeSimplex::price_inputs() {
  std::array<float, 1 + Zonotope::most_dimensions> row;
  for (std::size_t column = 1; column <= dimension_; ++column) {
    row[column] = static_cast<float>(-direction_ * row_[column]);
  }
  simd::Floats gains{};
  Keys inputs{0, 1, 2, 3, 4, 5, 6, 7};
  for (std::size_t at = 0, block = 0; at < costs_.size(); ++block) {
    Keys best{};
    for (const simd::Floats slopes : zonotope_.slopes(row.data(), at)) {
      const simd::Floats rates = slopes * simd::load(&face_.signs()[at]);
      const simd::Floats useful = simd::max(rates, simd::Floats{});
      const Keys keys =
          (__builtin_bit_cast(Keys, useful / simd::load(&costs_[at])) & ~input_mask_) | inputs;
      simd::store(&rates_[at], rates);
      store_keys(&keys_[at], keys);
      best = simd::max(best, keys);
      gains += useful;
      inputs += simd::float_lanes;
      at += simd::float_lanes;
    }
    store_keys(&maxima_[block * simd::float_lanes], best);
  }
  return 2 * simd::sum(gains);
}

/// The long-step ratio test: an input that cannot mend the row even at its other bound goes there.
/// Returns the input that does mend it.
ZonotopeSimplex::Label ZonotopeSimplex::flip_inputs() {
  double missing = shortfall_;
  simd::add_scaled(shift_, -1, face_.image());
  for (std::uint32_t key = largest_key(maxima_); key > input_mask_; key = largest_key(maxima_)) {
    const std::size_t input = key & input_mask_;
    missing -= 2 * rates_[input];
    if (!(missing > 0)) {
      simd::add_scaled(shift_, 1, face_.image());
      update_costs(input);
      return ~static_cast<Label>(input);
    }
    face_.set(zonotope_, input, -face_.signs()[input]);
    const std::size_t block = input / Zonotope::input_block;
    store_keys(&maxima_[block * simd::float_lanes],
               largest_keys_below(&keys_[block * Zonotope::input_block], key));
  }
  return 0;
}

void ZonotopeSimplex::update_costs(std::size_t entering) {
  const float step = costs_[entering] / rates_[entering];
  for (std::size_t at = 0; at < costs_.size(); at += simd::float_lanes) {
    const simd::Floats costs = simd::load(&costs_[at]) - step * simd::load(&rates_[at]);
    simd::store(&costs_[at], simd::max(simd::abs(costs), simd::Floats{} + least_cost));
  }
  if (basic_[leaving_] < 0) {
    costs_[~basic_[leaving_]] = step + least_cost;
  }
}

/// The tight variable that mends the row fastest, or their number if none does.
std::size_t ZonotopeSimplex::best_tight(CoordinateSet excluded) const {
  double best = least_slope;
  std::size_t chosen = tight_count_;
  for (std::size_t index = 0; index < tight_count_; ++index) {
    const double rate = direction_ * ranges_->signs[tight_[index]] * row_[column_of_tight(index)];
    if (rate > best && !has_coordinate(excluded, tight_[index])) {
      best = rate;
      chosen = index;
    }
  }
  return chosen;
}

/// Unpins the leaving variable if it is already on the right side of its bound.
bool ZonotopeSimplex::unpin_leaving() {
  const Label label = basic_[leaving_];
  if (!has_coordinate(pinned_, label) || ranges_->signs[label] == direction_) {
    return false;
  }
  pinned_ ^= CoordinateSet{1} << label;
  set_bounds(leaving_);
  return true;
}

/// Applies the flips, and solves the leaving row for the variable that moves the image by
/// `generator`, or if that is empty for the one of `column`. The leaving one gets that column.
void ZonotopeSimplex::eliminate(std::span<const double> generator, std::size_t column,
                                double old_value) {
  const bool is_input = !generator.empty();
  const double* along = is_input ? generator.data() : shift_.data();
  const double* shift = shift_.data();
  const double* row = row_.data();
  simd::Doubles slope{};
  simd::Doubles gain{};
  for (std::size_t at = 0; at < shift_.size(); at += simd::lanes) {
    slope += simd::load(row + at) * simd::load(along + at);
    gain += simd::load(row + at) * simd::load(shift + at);
  }
  const double inverse = 1 / (is_input ? simd::sum(slope) : row[column]);
  const double excess = simd::sum(gain) - direction_ * shortfall_;
  const std::size_t end = columns();
  simd::Integers rows = simd::Integers{0, 1, 2, 3} - static_cast<std::int64_t>(leaving_);
  for (std::size_t first = 0; first < basic_.size(); first += simd::lanes, rows += simd::lanes) {
    double* entries = &entry(first, 0);
    simd::Doubles values = simd::load(entries);
    simd::Doubles slopes{};
#pragma GCC unroll 4
    for (std::size_t index = 1; index <= dimension_; ++index) {
      values += shift[index] * simd::load(entries + index * simd::lanes);
      slopes += along[index] * simd::load(entries + index * simd::lanes);
    }
    slopes = is_input ? slopes : simd::load(entries + column * simd::lanes);
    const simd::Doubles solved = rows == 0 ? simd::broadcast(inverse) : slopes * inverse;
    simd::store(entries, (rows == 0 ? simd::broadcast(old_value) : values) - excess * solved);
#pragma GCC unroll 4
    for (std::size_t index = 1; index < end; ++index) {
      double* place = entries + index * simd::lanes;
      simd::store(place, simd::without(rows == 0, simd::load(place)) - row[index] * solved);
    }
    simd::store(entries + column * simd::lanes, solved);
  }
}

/// `tight` is the place of the entering variable, or the first free place if that is an input.
void ZonotopeSimplex::pivot(Label entering, std::size_t tight) {
  if (entering < 0) {
    eliminate(zonotope_.generator(~entering), columns(), face_.signs()[~entering]);
    face_.set(zonotope_, ~entering, 0);
    ++tight_count_;
  } else {
    eliminate({}, column_of_tight(tight), ranges_->bounds[entering]);
  }
  const Label leaving = std::exchange(basic_[leaving_], entering);
  set_bounds(leaving_);
  tight_[tight] = leaving;
  if (leaving < 0) {
    // An input at a bound needs no column, so the last one takes its place.
    face_.set(zonotope_, ~leaving, static_cast<float>(-direction_));
    tight_[tight] = tight_[--tight_count_];
    for (std::size_t first = 0; first < basic_.size(); first += simd::lanes) {
      simd::store(&entry(first, column_of_tight(tight)), simd::load(&entry(first, columns())));
    }
  }
}

std::span<const Zonotope::FreeInput> ZonotopeSimplex::free_inputs() {
  free_inputs_.clear();
  for (std::size_t row = 0; row < basic_.size(); ++row) {
    if (basic_[row] < 0) {
      free_inputs_.push_back({static_cast<std::size_t>(~basic_[row]), entry(row, 0)});
    }
  }
  return free_inputs_;
}

void ZonotopeSimplex::get_multipliers(std::span<double> multipliers) const {
  std::ranges::fill(multipliers, 0);
  for (std::size_t index = 0; index < tight_count_; ++index) {
    multipliers[tight_[index]] = -direction_ * row_[column_of_tight(index)];
  }
  if (leaving_ < basic_.size() && basic_[leaving_] > 0) {
    multipliers[basic_[leaving_]] = direction_;
  }
}

}  // namespace dualgraph
