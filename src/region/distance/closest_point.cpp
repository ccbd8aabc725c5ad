#include "region/distance/closest_point.hpp"

#include <algorithm>
#include <numeric>

#include "dualgraph/error.hpp"
#include "lp/exact_least_norm.hpp"
#include "lp/system.hpp"
#include "region/measures/metric.hpp"

namespace dualgraph {
namespace {

/// The same functions of the offset from a point.
ExactRows rows_around(const ExactRows& rows, std::span<const double> point) {
  const Fractions origin = Fractions::of(point);
  ExactRows moved = rows;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const std::span<Integer> row = moved.row(index);
    row[0] *= origin.denominator;
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      add_product(row[0], row[1 + axis], origin.numerators[axis]);
      row[1 + axis] *= origin.denominator;
    }
  }
  return moved;
}

lp::Rooms rooms_around(std::span<const lp::Bounds> box, std::span<const double> point) {
  lp::Rooms rooms;
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    for (const double bound : {box[axis].lower, box[axis].upper}) {
      rooms.push_back(std::isfinite(bound)
                          ? std::optional<Rational>(abs(Rational(bound) - point[axis]))
                          : std::nullopt);
    }
  }
  return rooms;
}

/// A vector from the given point, its length, and a bound below which no length reaches.
struct Offset {
  std::vector<Rational> steps;
  Rational length;
  Rational lower;
};

lp::Optimum optimum_of(std::vector<lp::Bounds> box, const ExactRows& rows,
                       std::span<const Rational> objective, double tolerance) {
  lp::Optimum optimum = lp::System(std::move(box), rows).maximise(objective, tolerance);
  if (optimum.status != lp::Status::optimal) {
    throw Error("a polyhedron with an interior has no nearest point");
  }
  return optimum;
}

Offset shortest_in_two_norm(const ExactRows& around, const lp::Rooms& rooms,
                            std::span<const std::size_t> tight) {
  std::vector<Rational> steps = lp::exact_least_norm(around, rooms, tight);
  const Fractions common = Fractions::of(steps);
  const Rational length = length_of(common.numerators) / common.denominator;
  return {std::move(steps), length, length};
}

// There is a variable for each way that has room: its part of that room, if there is a limit.
Offset shortest_in_one_norm(const ExactRows& around, const lp::Rooms& rooms) {
  std::vector<std::size_t> ways = positions(rooms.size());
  std::erase_if(ways, [&](std::size_t way) { return rooms[way] == 0; });
  const auto unit_of = [&](std::size_t way) -> Rational {
    return (way % 2 == 0 ? -1 : 1) * rooms[way].value_or(1);
  };
  std::vector<lp::Bounds> box;
  std::vector<Rational> objective{0};
  for (const std::size_t way : ways) {
    box.push_back({0, rooms[way] ? 1 : lp::infinity});
    objective.emplace_back(-abs(unit_of(way)));
  }
  ExactRows rows{{}, objective.size()};
  for (std::size_t index = 0; index < around.size(); ++index) {
    std::vector<Rational> row{around.row(index)[0]};
    for (const std::size_t way : ways) {
      row.emplace_back(around.row(index)[1 + way / 2] * unit_of(way));
    }
    rows.append_multiple(row);
  }
  const lp::Optimum optimum = optimum_of(box, rows, objective, lp::tolerance_in(rooms.size() / 2));
  Offset offset{std::vector<Rational>(rooms.size() / 2), 0, std::max(0.0, -optimum.upper)};
  for (std::size_t column = 0; const std::size_t way : ways) {
    offset.steps[way / 2] += optimum.point[column++] * unit_of(way);
  }
  for (const Rational& step : offset.steps) {
    offset.length += abs(step);
  }
  return offset;
}

// The offset is u / s, with u in [-1, 1] and s as large as can be: Charnes and Cooper, "Programming
// with linear fractional functionals", Naval Research Logistics Quarterly 9, 1962. A room needs a
// row only once it is below 1 / s.
Offset shortest_in_maximum_norm(const ExactRows& around, lp::Rooms rooms) {
  const std::size_t dimension = rooms.size() / 2;
  std::vector<lp::Bounds> box;
  box.reserve(dimension + 1);
  for (std::size_t axis = 0; axis < dimension; ++axis) {
    box.push_back({rooms[2 * axis] == 0 ? 0.0 : -1.0, rooms[2 * axis + 1] == 0 ? 0.0 : 1.0});
  }
  box.push_back({0, lp::infinity});
  ExactRows rows{{}, 2 + dimension};
  for (std::size_t index = 0; index < around.size(); ++index) {
    rows.numerators.emplace_back(0);
    std::ranges::copy(around.row(index).subspan(1), std::back_inserter(rows.numerators));
    rows.numerators.push_back(around.row(index)[0]);
  }
  std::vector<Rational> objective(rows.columns);
  objective.back() = 1;
  while (true) {
    lp::Optimum optimum = optimum_of(box, rows, objective, dimension * lp::tolerance_in(dimension));
    const Rational scale = optimum.point.back();
    const std::size_t known = rows.size();
    for (std::size_t way = 0; way < rooms.size(); ++way) {
      if (rooms[way] > 0 && *rooms[way] * scale < 1) {
        std::vector<Rational> row(rows.columns);
        row[1 + way / 2] = way % 2 == 0 ? 1 : -1;
        row.back() = *std::exchange(rooms[way], std::nullopt);
        rows.append_multiple(row);
      }
    }
    if (rows.size() == known) {
      Offset offset{
          {},
          0,
          1 / optimum.exact.value_or(std::min(optimum.upper, std::numeric_limits<double>::max()))};
      for (const Rational& direction : std::span(optimum.point).first(dimension)) {
        offset.length =
            std::max<Rational>(offset.length, abs(offset.steps.emplace_back(direction / scale)));
      }
      return offset;
    }
  }
}

}  // namespace

ClosestPoint closest_point(const ExactRows& rows, std::span<const lp::Bounds> box,
                           std::span<const double> from, Norm norm,
                           std::span<const std::size_t> tight) {
  const ExactRows around = rows_around(rows, from);
  std::vector<Rational> point(from.begin(), from.end());
  if (std::ranges::all_of(positions(around.size()),
                          [&](std::size_t row) { return around.row(row)[0] >= 0; })) {
    return {std::move(point)};
  }
  const lp::Rooms rooms = rooms_around(box, from);
  const Offset offset = [&] {
    if (norm == Norm::two) {
      return shortest_in_two_norm(around, rooms, tight);
    }
    return norm == Norm::one ? shortest_in_one_norm(around, rooms)
                             : shortest_in_maximum_norm(around, rooms);
  }();
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    point[axis] += offset.steps[axis];
  }
  return {std::move(point), nearest_double(offset.length), rounded_down(offset.lower)};
}

}  // namespace dualgraph
