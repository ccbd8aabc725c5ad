#include "region/polytope/meet.hpp"

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>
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

using simd::Doubles;

/// A number with its error in each lane, since a lane works on one point.
struct RoundedLanes {
  Doubles value;
  Doubles error;
};

/// A plane for each lane.
using LaneRows = std::array<RoundedRow, simd::lanes>;

/// By set of columns: the minor of as many of the first rows.
template <std::size_t Columns>
using Minors = std::array<RoundedLanes, std::size_t{1} << Columns>;

/// The products of errors dwarf any underflow, so a sum of them is 0 only if each term has an exact
/// zero in it.
[[gnu::always_inline]] inline Doubles with_rounding(Doubles error) {
  return simd::without(error == 0, error * (1 + sum_error(32)) + error_floor);
}

/// Makes these the rows number `Size`, from 1.
template <std::size_t Columns, std::size_t Size>
void expand_along(const LaneRows& rows, Minors<Columns>& minors) {
  std::array<Doubles, Columns> entries;
  std::array<Doubles, Columns> slacks;
#pragma GCC unroll 7
  for (std::size_t column = 0; column < Columns; ++column) {
    const auto in_lanes = [&](std::span<const double> RoundedRow::* part)
                              __attribute__((always_inline)) {
                                return Doubles{(rows[0].*part)[column], (rows[1].*part)[column],
                                               (rows[2].*part)[column], (rows[3].*part)[column]};
                              };
    entries[column] = in_lanes(&RoundedRow::values);
    slacks[column] = in_lanes(&RoundedRow::errors) + sum_error(Size) * simd::abs(entries[column]);
  }
#pragma GCC unroll 6
  for (const unsigned set : column_sets<Columns, Size>) {
    RoundedLanes sum{};
    unsigned rest = set;
#pragma GCC unroll 6
    for (std::size_t place = 0; place < Size; ++place, rest &= rest - 1) {
      const std::size_t column = std::countr_zero(rest);
      const RoundedLanes& minor = minors[set ^ (rest & -rest)];
      sum.value = entries[column] * minor.value - sum.value;
      sum.error += (simd::abs(entries[column]) + slacks[column]) * minor.error +
                   slacks[column] * simd::abs(minor.value);
    }
    minors[set] = {sum.value, with_rounding(sum.error)};
  }
}

/// If there are rows to spare, it passes over one that is not clearly independent in lane 0.
template <std::size_t Columns, std::size_t Size = 1>
void expand_all(std::span<const LaneRows> rows, Minors<Columns>& minors) {
  if constexpr (Size < Columns) {
    const auto is_clear = [&](unsigned set) {
      return std::abs(minors[set].value[0]) > 0x1p16 * minors[set].error[0];
    };
    do {
      expand_along<Columns, Size>(rows.front(), minors);
      rows = rows.subspan(1);
    } while (rows.size() >= Columns - Size &&
             std::ranges::none_of(column_sets<Columns, Size>, is_clear));
    expand_all<Columns, Size + 1>(rows, minors);
  }
}

// If N and D are off by n and d, then N / D is off by at most (n + d |N / D|) / (|D| - d). Where D
// may be zero, even an exact zero of N says nothing.
template <std::size_t Columns = 1>
void meet_in(std::size_t dimension, std::span<const LaneRows> rows, std::span<Meeting> meetings) {
  if constexpr (Columns <= most_polytope_dimensions) {
    if (Columns <= dimension) {
      meet_in<Columns + 1>(dimension, rows, meetings);
      return;
    }
  }
  Minors<Columns> minors;
  minors[0] = {simd::broadcast(1), Doubles{}};
  expand_all<Columns>(rows, minors);
  constexpr std::size_t every_column = (std::size_t{1} << Columns) - 1;
  const auto [determinant, doubt] = minors[every_column ^ 1U];
  const Doubles least = simd::abs(determinant) - doubt;
  const auto is_known = (least > doubt) & (least < 1 / error_floor);
  const Doubles inverse = 1 / determinant;
  const Doubles growth = 1 / least;
  for (std::size_t lane = 0; lane < meetings.size(); ++lane) {
    meetings[lane].determinant = {determinant[lane], doubt[lane]};
  }
  for (std::size_t axis = 0; axis + 1 < Columns; ++axis) {
    const RoundedLanes& minor = minors[every_column ^ 2U << axis];
    const Doubles value = minor.value * (axis % 2 == 0 ? -inverse : inverse);
    const Doubles size = simd::abs(value);
    const Doubles error =
        with_rounding((minor.error + doubt * size) * growth + sum_error(0) * size);
    const Doubles bound = is_known ? error : simd::broadcast(lp::infinity);
    for (std::size_t lane = 0; lane < meetings.size(); ++lane) {
      meetings[lane].point[axis] = {value[lane], bound[lane]};
    }
  }
}

DUALGRAPH_KERNEL void meet_in_lanes(std::size_t dimension, std::span<const LaneRows> rows,
                                    std::span<Meeting> meetings) {
  meet_in(dimension, rows, meetings);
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
  boost::container::small_vector<LaneRows, 2 * most_polytope_dimensions> rows;
  for (const PlaneId plane : planes) {
    rows.emplace_back().fill(all.rounded(plane));
  }
  Meeting meeting;
  meet_in_lanes(all.dimension(), {rows.data(), rows.size()}, {&meeting, 1});
  return meeting;
}

void meet_each(InputPlanes& all, std::span<const PlaneId> planes, std::span<Meeting> meetings) {
  const std::size_t dimension = all.dimension();
  assert(planes.size() == dimension * meetings.size());
  std::array<LaneRows, most_polytope_dimensions> rows;
  for (std::size_t first = 0; first < meetings.size(); first += simd::lanes) {
    const std::size_t count = std::min(simd::lanes, meetings.size() - first);
    for (std::size_t lane = 0; lane < simd::lanes; ++lane) {
      for (std::size_t row = 0; row < dimension; ++row) {
        rows[row][lane] =
            all.rounded(planes[(first + std::min(lane, count - 1)) * dimension + row]);
      }
    }
    meet_in_lanes(dimension, std::span(rows).first(dimension), meetings.subspan(first, count));
  }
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

bool is_combination_of(InputPlanes& all, PlaneId plane, std::span<const PlaneId> planes) {
  std::vector<Integer> minors(std::size_t{2} << all.dimension());
  minors[0] = 1;
  int size = 1;
  for (const PlaneId other : planes) {
    size += expand_exactly(all.exact(other), size, minors) ? 1 : 0;
  }
  return !expand_exactly(all.exact(plane), size, minors);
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
