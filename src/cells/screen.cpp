#include "cells/screen.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

#include "lp/standard_form.hpp"

namespace dualgraph {
namespace {

using simd::Doubles;
using simd::Integers;
using simd::lanes;

constexpr double early_overflow = 0x1p60;
using FourRows = std::array<const double*, lanes>;

/// For each row, the sum over its vectors of `term(row, place of the vector)`.
template <std::size_t Stride>
[[gnu::always_inline]] inline Doubles sum_each(const FourRows& rows, const auto& term) {
  const auto of = [&](const double* row) __attribute__((always_inline)) {
    return Stride == lanes ? term(row, 0) : term(row, 0) + term(row, Stride - lanes);
  };
  const Doubles a = of(rows[0]);
  const Doubles b = of(rows[1]);
  const Doubles c = of(rows[2]);
  const Doubles d = of(rows[3]);
  const Doubles ab = Doubles{a[0], b[0], a[2], b[2]} + Doubles{a[1], b[1], a[3], b[3]};
  const Doubles cd = Doubles{c[0], d[0], c[2], d[2]} + Doubles{c[1], d[1], c[3], d[3]};
  return Doubles{ab[0], ab[1], cd[0], cd[1]} + Doubles{ab[2], ab[3], cd[2], cd[3]};
}

/// How far a row's true value can be from its rounded value at a point, if the true point is
/// within `distance` of that one and no larger than `size`. The floor outweighs any underflow.
template <std::size_t Stride>
[[gnu::always_inline]] inline Doubles deviations(const FourRows& rows, const double* distance,
                                                 const double* size) {
  const Doubles sum = sum_each<Stride>(rows, [&](const double* row, std::size_t at) {
    return simd::abs(simd::load(row + at)) * simd::load(distance + at) +
           simd::load(row + Stride + at) * simd::load(size + at);
  });
  return sum * ((1 + 2 * VertexTable::rounding) / early_overflow) + error_floor;
}

template <std::size_t... At>
[[gnu::always_inline]] inline auto columns_of(const FourRows& rows,
                                              std::index_sequence<At...> /*all*/) {
  return std::array{Doubles{rows[0][At], rows[1][At], rows[2][At], rows[3][At]}...};
}

/// The bits of the rows that are positive, and in the high half of those that are negative.
[[gnu::always_inline]] inline Integers decided_rows(Doubles lowest, Doubles highest, Doubles bound,
                                                    Integers bits) {
  return ((lowest > bound) & bits) | ((highest < -bound) & (bits << Screen::rows_at_once));
}

}  // namespace

// A vertex at which all rows are zero would leave them all undecided. It takes d such vertices to
// make a facet, so fewer are left out.
DUALGRAPH_KERNEL void Screen::measure(const Polytope& polytope, const VertexTable& table,
                                      std::size_t zero_vertex) {
  const std::size_t stride = simd::padded(coordinates_);
  const Integers ignored{is_central_ ? -1 : 0};
  const double* const* const vertices = vertices_.data();
  std::size_t count = 0;
  std::size_t left_out = 0;
  for (std::size_t index = 0; index < polytope.size; ++index) {
    const double* vertex = vertices_[count] = table.numbers_at(polytope.places[index]);
    const bool is_left_out =
        (index == zero_vertex ||
         !simd::any(((simd::load(vertex + lanes) != 0) & ~ignored) |
                    (stride > lanes ? simd::load(vertex + 3 * lanes) != 0 : Integers{}))) &&
        ++left_out + 1 < coordinates_;
    count += is_left_out ? 0 : 1;
  }
  count_ = count;
  for (std::size_t at = 0; at < stride; at += lanes) {
    Doubles lowest = simd::load(vertices[0] + 2 * at);
    Doubles highest = lowest;
    Doubles error{};
    Doubles nan_unless_finite{};  // NaN if a number is not finite, which a maximum could lose
    for (const double* vertex : std::span(vertices, count)) {
      const Doubles values = simd::load(vertex + 2 * at);
      const Doubles errors = simd::load(vertex + 2 * at + lanes);
      lowest = simd::min(lowest, values);
      highest = simd::max(highest, values);
      error = simd::max(error, errors);
      nan_unless_finite += 0 * (values + errors);
    }
    const Doubles size = simd::max(highest, -lowest) + error + nan_unless_finite;
    error += VertexTable::rounding * size;
    simd::store(&centre_[at], (lowest + highest) / 2);
    simd::store(&radius_[at], early_overflow * ((highest - lowest) / 2 + error));
    simd::store(&error_[at], early_overflow * error);
    simd::store(&size_[at], early_overflow * size);
  }
}

void Screen::look_at(const Polytope& polytope, const VertexTable& table, bool without_origin) {
  vertices_.resize(std::max(vertices_.size(), polytope.size));
  measure(polytope, table, without_origin ? polytope.origin() : polytope.size);
}

template <std::size_t Coordinates>
Screen::Sides Screen::sides_in(const RoundedRows& rows, std::size_t first,
                               std::uint32_t ignored) const {
  constexpr std::size_t stride = simd::padded(Coordinates);
  assert(rows.stride() == stride);
  const std::size_t count = std::min(rows_at_once, rows.size() - first);
  const auto row_at = [entries = rows.data(first)](std::size_t index) {
    return entries + index * 2 * stride;
  };
  const auto sides_of = [&](Integers found) {
    const std::uint64_t bits = simd::joined(found);
    const std::uint64_t present = ~std::uint64_t{0} << (rows_at_once - count);
    return Sides{static_cast<std::uint32_t>(bits),
                 static_cast<std::uint32_t>(present & ~(bits | bits >> rows_at_once))};
  };
  constexpr std::int64_t first_bit = std::int64_t{1} << (rows_at_once - 1);

  Integers found{};
  for (std::size_t row = 0; row < count; row += lanes) {
    const FourRows four{row_at(row), row_at(row + 1), row_at(row + 2), row_at(row + 3)};
    const Doubles middle = sum_each<stride>(four, [&](const double* entries, std::size_t at) {
      return simd::load(entries + at) * simd::load(&centre_[at]);
    });
    found |= decided_rows(middle, middle, deviations<stride>(four, radius_.data(), size_.data()),
                          Integers{first_bit, first_bit / 2, first_bit / 4, first_bit / 8} >> row);
  }

  for (std::uint32_t rest = sides_of(found).undecided & ~ignored; rest != 0;) {
    // The last row fills any spare lanes.
    FourRows four;
    std::array<std::int64_t, lanes> bits{};
    for (std::size_t lane = 0, row = 0; lane < lanes; ++lane, rest &= rest - 1) {
      row = rest == 0 ? row : rows_at_once - 1 - std::countr_zero(rest);
      four[lane] = row_at(row);
      bits[lane] = first_bit >> row;
    }
    const auto slopes = columns_of(four, std::make_index_sequence<Coordinates>{});
    Doubles lowest = simd::broadcast(lp::infinity);
    Doubles highest = -lowest;
    for (const double* vertex : std::span(vertices_).first(count_)) {
      Doubles value = slopes[0] * vertex[0];
      for (std::size_t at = 1; at < Coordinates; ++at) {
        value += slopes[at] * vertex[VertexTable::entry_of(at)];
      }
      lowest = simd::min(lowest, value);
      highest = simd::max(highest, value);
    }
    found |= decided_rows(lowest, highest, deviations<stride>(four, error_.data(), size_.data()),
                          Integers{bits[0], bits[1], bits[2], bits[3]});
  }
  return sides_of(found);
}

DUALGRAPH_KERNEL Screen::Sides Screen::sides(const RoundedRows& rows, std::size_t first,
                                             std::uint32_t ignored) const {
  return with_constant(coordinates_, [&](auto size) {
    return sides_in<decltype(size)::value>(rows, first, ignored);
  });
}

}  // namespace dualgraph
