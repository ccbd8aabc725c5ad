#include "cells/vertex_table.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace dualgraph {
namespace {

using simd::Doubles;
using simd::Integers;
using simd::lanes;

constexpr double no_bound = std::numeric_limits<double>::infinity();

/// The signs of the vector of columns from `first` on, spread over the lanes. A value that is not
/// finite makes the limit NaN, and may have either.
[[gnu::always_inline]] inline Integers signs_of(Doubles values, Doubles errors, std::size_t first) {
  const Doubles limit = VertexTable::clearance * errors + 0 * values;
  const Integers bits = Integers{1, 2, 4, 8} << first;
  return (~(values <= -limit) & bits) | (~(values >= limit) & (bits << Batch::most_columns));
}

/// The point of an edge (a, b) at which a function is zero is s a + t b, with s + t = 1. This has
/// one edge in each lane.
struct Weights {
  Doubles s;
  Doubles t;
  Doubles doubt;  ///< bounds the distance from the true t

  // If the true values are A and -B, the true t is A / (A + B). Its distance from a / (a + b) is
  // |a B - A b| / ((a + b)(A + B)), which is at most (s error(a) + t error(b)) / (A + B). And
  // 1 / (1 - x) <= 1 + 2 x up to x = 1/2. The floor covers a weight that underflows.
  [[gnu::always_inline]] Weights(Doubles a, Doubles error_a, Doubles b, Doubles error_b) {
    const Doubles inverse = 1 / (a + b);
    const Doubles x = (error_a + error_b) * inverse;
    s = b * inverse;
    t = a * inverse;
    doubt = ((x < 0.5) & (inverse > error_floor * error_floor))
                ? (s * error_a + t * error_b) * inverse * (1 + 2 * x) + error_floor
                : simd::broadcast(no_bound);
  }
};

/// Writes a vector of the numbers at the point s a + t b, and their errors. The true ends are
/// within their errors, and a wrong t moves the point along the true edge.
[[gnu::always_inline]] inline void mix(double s, const double* a, double t, const double* b,
                                       double doubt, double* to) {
  constexpr double rounding = sum_error(0);
  const Doubles from_a = s * simd::load(a);
  const Doubles from_b = t * simd::load(b);
  const Doubles error_a = simd::load(a + lanes);
  const Doubles error_b = simd::load(b + lanes);
  const Doubles both = error_a + error_b;
  const Doubles errors = rounding * (simd::abs(from_a) + simd::abs(from_b)) + s * error_a +
                         t * error_b + doubt * (simd::abs(simd::load(b) - simd::load(a)) + both);
  simd::store(to, from_a + from_b);
  simd::store(to + lanes, simd::without(both == 0, errors * (1 + sum_error(16)) + error_floor));
}

}  // namespace

Place VertexTable::allocate(std::size_t size) {
  if (numbers_.size() < end_ + size) {
    numbers_.resize(2 * (end_ + size));
  }
  return std::exchange(end_, static_cast<Place>(end_ + size));
}

Place VertexTable::add(const HomogeneousPoint& point) {
  const Place place = allocate(point_size_);
  for (std::size_t index = 0; index < point_size_ / 2; ++index) {
    numbers_[place + entry_of(index)] = point.values[index];
    numbers_[place + entry_of(index) + lanes] = point.errors[index];
  }
  return place;
}

HomogeneousPoint VertexTable::point(Place place) const {
  HomogeneousPoint point;
  for (std::size_t index = 0; index < coordinates_; ++index) {
    point.values[index] = numbers_[place + entry_of(index)];
    point.errors[index] = numbers_[place + entry_of(index) + lanes];
  }
  return point;
}

// A slope's slack covers its own error and its share of the rounding. Slacks and errors are at
// least `error_floor`, so their products dwarf any underflow, and the bound is 0 only if each term
// has an exact zero in it.
template <std::size_t Coordinates>
void VertexTable::evaluate_in(std::span<const Place> points, const Batch& batch, Place first,
                              Signs* signs) {
  const std::size_t size = size_of(batch);
  for (std::size_t column = 0; column < batch.columns; column += lanes) {
    const auto row = [&](std::size_t lane) {
      return batch.rows[std::min(column + lane, batch.columns - 1)];
    };
    std::array<Doubles, Coordinates> slopes;
    std::array<Doubles, Coordinates> slacks;
    std::array<Doubles, Coordinates> sizes;
    for (std::size_t at = 0; at < Coordinates; ++at) {
      const Doubles values{row(0).values[at], row(1).values[at], row(2).values[at],
                           row(3).values[at]};
      const Doubles errors{row(0).errors[at], row(1).errors[at], row(2).errors[at],
                           row(3).errors[at]};
      slopes[at] = values;
      slacks[at] = widened(values, errors, rounding, (values != 0) | (errors != 0));
      sizes[at] = simd::abs(values) + slacks[at];
    }
    double* to = &numbers_[first + offset_of(batch, column)];
    for (std::size_t vertex = 0; vertex < points.size(); ++vertex, to += size) {
      const double* point = &numbers_[points[vertex]];
      Doubles value{};
      Doubles from_row{};
      Doubles from_point{};
      for (std::size_t at = 0; at < Coordinates; ++at) {
        const Doubles coordinate = simd::broadcast(point[entry_of(at)]);
        value += slopes[at] * coordinate;
        from_row += slacks[at] * simd::abs(coordinate);
        from_point += sizes[at] * point[entry_of(at) + lanes];
      }
      // The last term makes the bound NaN if the value has overflowed.
      const Doubles error = (from_row + from_point) * (1 + rounding) + 0 * value;
      simd::store(to, value);
      simd::store(to + lanes, error);
      signs[vertex] |= simd::joined(signs_of(value, error, column));
    }
  }
  for (std::size_t vertex = 0; batch.keeps_coordinates && vertex < points.size(); ++vertex) {
    for (std::size_t at = 0; at < 2 * simd::padded(Coordinates); at += lanes) {
      simd::store(&numbers_[first + vertex * size + at],
                  simd::load(&numbers_[points[vertex] + at]));
    }
  }
}

DUALGRAPH_KERNEL void VertexTable::evaluate_at(std::span<const Place> points, const Batch& batch,
                                               Place first, Signs* signs) {
  std::fill_n(signs, points.size(), 0);
  with_constant(coordinates_, [&](auto size) {
    evaluate_in<decltype(size)::value>(points, batch, first, signs);
  });
}

void VertexTable::evaluate(Polytope& polytope, const Batch& batch) {
  const std::size_t size = size_of(batch);
  const Place first = allocate(polytope.size * size);
  evaluate_at(std::span(polytope.places).first(polytope.size), batch, first, polytope.signs.data());
  for (std::size_t vertex = 0; vertex < polytope.size; ++vertex) {
    polytope.places[vertex] = static_cast<Place>(first + vertex * size);
  }
}

void VertexTable::improve(Place place, const Batch& batch, const HomogeneousPoint& point) {
  const Place source = add(point);
  const Place fresh = allocate(size_of(batch));
  Signs unused = 0;
  evaluate_at({&source, 1}, batch, fresh, &unused);
  for (std::size_t index = 0; index < size_of(batch) / 2; ++index) {
    double* const known = &numbers_[place + entry_of(index)];
    const double* const other = &numbers_[fresh + entry_of(index)];
    if (other[lanes] < known[lanes] || std::isnan(known[lanes])) {
      known[0] = other[0];
      known[lanes] = other[lanes];
    }
  }
  truncate(source);
}

DUALGRAPH_KERNEL void VertexTable::interpolate(const Edges& edges, const Batch& batch,
                                               std::size_t column, ColumnSet wanted, Place first,
                                               Signs* signs) {
  const std::size_t size = size_of(batch);
  const std::size_t values = offset_of(batch, 0);
  const std::size_t cut = offset_of(batch, column);
  const std::size_t first_wanted = std::countr_zero(wanted) / lanes * lanes;
  const std::size_t end_wanted = std::bit_width(wanted);
  double* const numbers = numbers_.data();
  double* to = numbers + first;
  for (std::size_t edge = 0; edge < edges.size(); edge += lanes) {
    const std::size_t count = std::min(lanes, edges.size() - edge);
    const auto gather = [&](std::span<const Place> ends, std::size_t at)
                            __attribute__((always_inline)) {
                              const auto of = [&](std::size_t lane) {
                                return numbers[ends[edge + std::min(lane, count - 1)] + at];
                              };
                              return Doubles{of(0), of(1), of(2), of(3)};
                            };
    const auto [s, t, doubt] =
        Weights(gather(edges.positive, cut), gather(edges.positive, cut + lanes),
                -gather(edges.negative, cut), gather(edges.negative, cut + lanes));
    for (std::size_t lane = 0; lane < count; ++lane, to += size) {
      const double* const a = numbers + edges.positive[edge + lane];
      const double* const b = numbers + edges.negative[edge + lane];
      for (std::size_t at = 0; at < values; at += 2 * lanes) {
        mix(s[lane], a + at, t[lane], b + at, doubt[lane], to + at);
      }
      Integers found{};
      for (std::size_t next = first_wanted; next < end_wanted; next += lanes) {
        const std::size_t at = values + 2 * next;
        mix(s[lane], a + at, t[lane], b + at, doubt[lane], to + at);
        found |= signs_of(simd::load(to + at), simd::load(to + at + lanes), next);
      }
      *signs++ = simd::joined(found);
    }
  }
}

void VertexTable::intersect(const Edges& edges, const Batch& batch, std::size_t column,
                            ColumnSet wanted, Place* places, Signs* signs) {
  const std::size_t size = size_of(batch);
  const Place first = allocate(edges.size() * size);
  interpolate(edges, batch, column, wanted, first, signs);
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    places[edge] = static_cast<Place>(first + edge * size);
  }
}

}  // namespace dualgraph
