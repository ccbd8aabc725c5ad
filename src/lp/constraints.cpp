#include "lp/constraints.hpp"

#include <algorithm>
#include <bit>

#include "lp/fixed_stride.hpp"

namespace dualgraph::lp {
namespace {

using simd::Doubles;
using simd::lanes;

/// More than underflow can take from a sum.
constexpr double underflow = error_floor * error_floor;
/// A smaller multiplier is left out, since its product with a slack could underflow.
constexpr double least_multiplier = error_floor;

/// A power of two that brings `size` into [1, 2), as far as there is one.
double inverse_power_of_two(double size) {
  const auto exponent =
      std::clamp<std::uint64_t>(std::bit_cast<std::uint64_t>(size) >> 52, 1, 2045);
  return std::bit_cast<double>((2046 - exponent) << 52);
}

}  // namespace

Constraints::Constraints(std::span<const Bounds> variables)
    : columns_(1 + variables.size()),
      stride_(simd::padded(columns_)),
      column_sizes_(stride_),
      orientation_(stride_, 1),
      lower_bounds_(stride_, -1),
      upper_bounds_(stride_, infinity) {
  assert(std::ranges::all_of(variables, &Bounds::is_standard));
  std::ranges::transform(variables, lower_bounds_.begin() + 1, &Bounds::lower);
  std::ranges::transform(variables, upper_bounds_.begin() + 1, &Bounds::upper);
}

DUALGRAPH_KERNEL bool Constraints::load(RoundedRow row) {
  return with_stride(stride_, [&](auto stride) {
    Doubles sizes{};
    for (std::size_t at = 0; at < stride; at += lanes) {
      sizes = simd::max(sizes, simd::abs(simd::load(&row.values[at])));
    }
    const double scale = inverse_power_of_two(simd::largest(sizes));
    last_scale_ = scale;
    double* const to = values(size_);
    double* const sizes_before = &column_sizes_[size_ * stride];
    simd::Integers any_inexact{};
    for (std::size_t at = 0; at < stride; at += lanes) {
      const Doubles entries = simd::load(&row.values[at]);
      const Doubles errors = simd::load(&row.errors[at]);
      const simd::Integers is_inexact = (entries != 0) | (errors != 0);
      const Doubles scaled = entries * scale * simd::load(&orientation_[at]);
      // A point has at most `stride` entries, and a combination at most that many rows.
      const Doubles slacks = widened(scaled, errors * scale, sum_error(2 * stride), is_inexact);
      simd::store(to + at, scaled);
      simd::store(to + stride + at, slacks);
      // NaN becomes infinity.
      const Doubles most = simd::min(simd::abs(scaled) + slacks, simd::broadcast(infinity));
      simd::store(sizes_before + stride + at, simd::max(most, simd::load(sizes_before + at)));
      any_inexact |= is_inexact;
    }
    return simd::any(any_inexact);
  });
}

bool Constraints::push(RoundedRow row) {
  assert(row.values.size() >= stride_);
  if (rows_.size() < (size_ + 1) * 2 * stride_) {
    rows_.resize((size_ + 1) * 2 * stride_);
    column_sizes_.resize((size_ + 2) * stride_);
  }
  const bool is_nonzero = load(row);
  ++size_;
  return is_nonzero;
}

DUALGRAPH_KERNEL void Constraints::negate_row(std::size_t index) {
  double* row = values(index);
  for (std::size_t at = 0; at < stride_; at += lanes) {
    simd::store(row + at, -simd::load(row + at));
  }
}

void Constraints::negate_column(std::size_t column) {
  assert(upper_bounds_[column] == infinity);
  orientation_[column] = -orientation_[column];
  for (std::size_t index = 0; index < size_; ++index) {
    values(index)[column] = -values(index)[column];
  }
}

DUALGRAPH_KERNEL int Constraints::sign_at(std::size_t index, std::span<const double> point) const {
  const double* row = values(index);
  Doubles sum{};
  Doubles slack{};
  for (std::size_t at = 0; at < stride_; at += lanes) {
    sum += simd::load(row + at) * simd::load(&point[at]);
    slack += simd::load(row + stride_ + at) * simd::load(&point[at]);
  }
  const double value = simd::sum(sum);
  if (!(std::abs(value) > simd::sum(slack) + underflow) || std::isinf(value)) {
    return 0;
  }
  return value > 0 ? 1 : -1;
}

DUALGRAPH_KERNEL double Constraints::clearance(std::span<const double> point) const {
  return with_stride(stride_, [&](auto stride) {
    simd::Integers is_inside = ~simd::Integers{};
    for (std::size_t at = 0; at < stride; at += lanes) {
      const Doubles entries = simd::load(&point[at]);
      // The last two tests keep the sums below from overflowing, and from being NaN.
      is_inside &= (entries > simd::load(&lower_bounds_[at])) &
                   (entries < simd::load(&upper_bounds_[at])) & (entries < 1 / error_floor) &
                   (simd::load(&column_sizes()[at]) < 1 / error_floor);
    }
    double lowest = infinity;
    const double* row = rows_.data();
    for (std::size_t index = 0; index < size_; ++index, row += 2 * stride) {
      Doubles least = (simd::load(row) - simd::load(row + stride)) * simd::load(point.data());
      for (std::size_t at = lanes; at < stride; at += lanes) {
        least += (simd::load(row + at) - simd::load(row + stride + at)) * simd::load(&point[at]);
      }
      lowest = std::min(simd::sum(least), lowest);
    }
    return lowest > underflow && !simd::any(~is_inside) ? lowest : 0;
  });
}

/// Sums the values and the slacks. Returns whether the slacks allow for that many rows.
bool Constraints::add_combination(auto stride, std::span<const double> multipliers,
                                  double* sum) const {
  std::size_t used = 0;
  const auto multiplier_of = [&](std::size_t index) {
    // Positive doubles have the order of their bits, and any other has larger bits than these.
    constexpr auto least = std::bit_cast<std::uint64_t>(least_multiplier);
    constexpr auto most = std::bit_cast<std::uint64_t>(1 / least_multiplier);
    const auto bits = std::bit_cast<std::uint64_t>(multipliers[index]);
    const auto is_used = static_cast<std::uint64_t>(bits - least < most - least);
    used += is_used;
    return std::bit_cast<double>(bits & -is_used);
  };
  for (std::size_t at = 0; at < 2 * stride; at += lanes) {
    simd::store(sum + at, Doubles{});
  }
  add_rows(doubled(stride), rows_.data(), size_, multiplier_of, sum);
  return used > 0 && used <= stride;
}

DUALGRAPH_KERNEL std::optional<RoundedRow> Constraints::combine(std::span<const double> multipliers,
                                                                std::span<double> room) const {
  assert(room.size() >= 2 * stride_);
  const bool is_enclosed = with_stride(
      stride_, [&](auto stride) { return add_combination(stride, multipliers, room.data()); });
  return is_enclosed
             ? std::optional(RoundedRow{room.first(stride_), room.subspan(stride_, stride_)})
             : std::nullopt;
}

DUALGRAPH_KERNEL double Constraints::highest_value(std::span<const double> multipliers,
                                                   std::span<double> combination) const {
  if (!combine(multipliers, combination)) {
    return infinity;
  }
  // The most that the coordinates can add to the constant. NaN stays NaN.
  Doubles gain{};
  for (std::size_t at = 0; at < stride_; at += lanes) {
    const Doubles most = simd::load(&combination[at]) + simd::load(&combination[stride_ + at]);
    const simd::Integers is_harmless = (most <= 0) | (simd::load(&lower_bounds_[at]) < 0);
    gain += is_harmless ? Doubles{} : most * simd::load(&upper_bounds_[at]);
  }
  return (combination[0] + combination[stride_]) + simd::sum(gain) * (1 + sum_error(stride_));
}

}  // namespace dualgraph::lp
