#include "region/polytope/meet.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>

namespace dualgraph {
namespace {

/// The sets of `Size` of the columns, as bits.
template <std::size_t Columns, std::size_t Size>
constexpr auto column_sets = [] {
  constexpr std::size_t count = [] {
    std::size_t binomial = 1;
    for (std::size_t taken = 0; taken < Size; ++taken) {
      binomial = binomial * (Columns - taken) / (taken + 1);
    }
    return binomial;
  }();
  std::array<unsigned, count> sets{};
  for (unsigned set = 0, found = 0; found < count; ++set) {
    if (std::popcount(set) == Size) {
      sets[found++] = set;
    }
  }
  return sets;
}();

/// By set of columns: the minor of as many of the first rows.
template <std::size_t Columns>
using Minors = std::array<Rounded, std::size_t{1} << Columns>;

/// Makes this the row number `Size`, from 1. The products of errors dwarf any underflow, so a
/// bound is 0 only if each term has an exact zero in it.
template <std::size_t Columns, std::size_t Size>
void expand_along(RoundedRow row, Minors<Columns>& minors) {
  constexpr double rounding = sum_error(Size);
#pragma GCC unroll 6
  for (const unsigned set : column_sets<Columns, Size>) {
    double value = 0;
    double error = 0;
    unsigned rest = set;
#pragma GCC unroll 6
    for (std::size_t place = 0; place < Size; ++place, rest &= rest - 1) {
      const Rounded entry = row[std::countr_zero(rest)];
      const Rounded minor = minors[set ^ (rest & -rest)];
      const double size = std::abs(entry.value);
      value = entry.value * minor.value - value;
      error += (size + entry.error) * minor.error +
               (entry.error + rounding * size) * std::abs(minor.value);
    }
    minors[set] = {value, error == 0 ? 0 : error * (1 + sum_error(4 * Size)) + error_floor};
  }
}

/// Passes over a plane that is not clearly independent, if there are others to spare.
template <std::size_t Columns, std::size_t Size = 1>
void add_planes(InputPlanes& all, std::span<const PlaneId> planes, Minors<Columns>& minors) {
  if constexpr (Size < Columns) {
    const auto is_clear = [&](unsigned set) {
      return std::abs(minors[set].value) > 0x1p16 * minors[set].error;
    };
    do {
      expand_along<Columns, Size>(all.rounded(planes.front()), minors);
      planes = planes.subspan(1);
    } while (planes.size() >= Columns - Size &&
             std::ranges::none_of(column_sets<Columns, Size>, is_clear));
    add_planes<Columns, Size + 1>(all, planes, minors);
  }
}

template <std::size_t Columns = 1>
Meeting meet_in(InputPlanes& all, std::span<const PlaneId> planes) {
  if constexpr (Columns <= most_polytope_dimensions) {
    if (Columns <= all.dimension()) {
      return meet_in<Columns + 1>(all, planes);
    }
  }
  Minors<Columns> minors;
  minors[0] = {1};
  add_planes<Columns>(all, planes, minors);
  constexpr std::size_t every_column = (std::size_t{1} << Columns) - 1;
  Meeting meeting{{}, minors[every_column ^ 1U]};
  const Rounded inverse = inverse_of(meeting.determinant);
  if (!std::isfinite(inverse.error)) {
    meeting.point.fill({0, lp::infinity});  // Even an exact zero may come of dependent planes.
    return meeting;
  }
  for (std::size_t axis = 0; axis + 1 < Columns; ++axis) {
    meeting.point[axis] = minors[every_column ^ 2U << axis] * (axis % 2 == 0 ? -inverse : inverse);
  }
  return meeting;
}

/// Returns whether the row is independent of the `size` - 1 before it.
bool expand_exactly(std::span<const Integer> row, int size, std::vector<Integer>& minors) {
  bool is_independent = false;
  for (unsigned set = 0; set < minors.size(); ++set) {
    if (std::popcount(set) == size) {
      Integer& minor = minors[set] = 0;
      for (unsigned rest = set; rest != 0; rest &= rest - 1) {
        minor = -minor;
        add_product(minor, row[std::countr_zero(rest)], minors[set ^ (rest & -rest)]);
      }
      is_independent = is_independent || sgn(minor) != 0;
    }
  }
  return is_independent;
}

bool is_accurate_in(std::span<const lp::Bounds> box, const RoundedPoint& point) {
  constexpr double accuracy = 1e-9;
  double largest = 0;
  for (const Rounded coordinate : point) {
    largest = std::max(largest, std::abs(coordinate.value));
  }
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    if (!(point[axis].error <= accuracy * std::min(largest, box[axis].upper - box[axis].lower))) {
      return false;
    }
  }
  return std::isfinite(largest);
}

}  // namespace

Meeting meet(InputPlanes& all, std::span<const PlaneId> planes) {
  assert(all.dimension() <= std::min(planes.size(), most_polytope_dimensions));
  return meet_in(all, planes);
}

std::vector<Integer> meet_exactly(InputPlanes& all, std::span<const PlaneId> planes) {
  const std::size_t columns = 1 + all.dimension();
  std::vector<Integer> minors(std::size_t{1} << columns);
  minors[0] = 1;
  for (std::size_t size = 1; size < columns; planes = planes.subspan(1)) {
    assert(!planes.empty());
    size += expand_exactly(all.exact(planes.front()), static_cast<int>(size), minors) ? 1 : 0;
  }
  std::vector<Integer> point(columns);
  for (std::size_t column = 0; column < columns; ++column) {
    point[column] = std::move(minors[(minors.size() - 1) ^ std::size_t{1} << column]);
    point[column] *= column % 2 == 0 ? 1 : -1;
  }
  return point;
}

int orientation_of(InputPlanes& all, std::span<const PlaneId> planes) {
  const std::optional<bool> is_positive = meet(all, planes).determinant.is_positive();
  int sign = is_positive == true ? 1 : -1;
  if (!is_positive) {
    sign = sgn(meet_exactly(all, planes).front());
  }
  for (const PlaneId plane : planes) {
    sign *= all.sign(plane);
  }
  return sign;
}

void append_vertex(InputPlanes& all, std::span<const PlaneId> planes, std::vector<double>& points) {
  const std::span<const lp::Bounds> box = all.region().box();
  RoundedPoint point = meet(all, planes).point;
  if (!is_accurate_in(box, point)) {
    const std::vector<Integer> exact = meet_exactly(all, planes);
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
      point[axis].value = nearest_double(Rational(exact[1 + axis]) / exact[0]);
    }
  }
  for (const PlaneId plane : planes) {
    if (const auto face = all.as_face(plane)) {
      point[face->axis].value = face->bound;
    }
  }
  const Domain& domain = all.region().domain();
  for (std::size_t input = 0, axis = 0; input < domain.inputs(); ++input) {
    const double coordinate = domain.is_fixed(input) ? 0 : point[axis++].value;
    // Adding 0 turns -0 into 0.
    points.push_back(std::clamp(coordinate, domain.lower[input], domain.upper[input]) + 0.0);
  }
}

}  // namespace dualgraph
