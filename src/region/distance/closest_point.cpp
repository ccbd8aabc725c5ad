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

ClosestPoint euclidean_projection(const ExactRows& around, std::span<const lp::Bounds> box,
                                  std::span<const double> from,
                                  std::span<const std::size_t> tight) {
  lp::Rooms rooms;
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    for (const double bound : {box[axis].lower, box[axis].upper}) {
      rooms.push_back(std::isfinite(bound)
                          ? std::optional<Rational>(abs(Rational(bound) - from[axis]))
                          : std::nullopt);
    }
  }
  std::vector<Rational> point = lp::exact_least_norm(around, rooms, tight);
  const Fractions offset = Fractions::of(point);
  const Rational length = length_of(offset.numerators) / offset.denominator;
  std::ranges::transform(
      point, from, point.begin(),
      [](const Rational& step, double start) -> Rational { return step + start; });
  return {std::move(point), nearest_double(length), rounded_down(length)};
}

/// The 1-norm and the maximum norm as linear programs. Each coordinate has a variable for going up
/// and one for going down, where there is room. The maximum norm has one more, for itself.
class Moves {
 public:
  Moves(std::span<const lp::Bounds> box, std::span<const double> from) : from_(from) {
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
      for (const auto& [range, sign] : {std::pair{lp::Bounds{box[axis].lower, from[axis]}, -1},
                                        std::pair{lp::Bounds{from[axis], box[axis].upper}, 1}}) {
        if (range.lower < range.upper) {
          moves_.push_back({axis, sign});
          ranges_.push_back(range);
        }
      }
    }
  }

  ClosestPoint solve(const ExactRows& around, Norm norm) {
    if (norm == Norm::infinity) {
      ranges_.push_back({0, lp::infinity});
    }
    ExactRows program{{}, 1 + ranges_.size()};
    for (std::size_t index = 0; index < around.size(); ++index) {
      const std::span row = around.row(index);
      program.append_multiple(
          function(row[0], [&](const Move& move) { return Rational(row[1 + move.axis]); }));
    }
    std::vector<Rational> objective = function(0, [](const Move& move) { return -move.sign; });
    if (norm == Norm::infinity) {
      for (std::size_t axis = 0; axis < from_.size(); ++axis) {
        objective =
            function(0, [&](const Move& move) { return move.axis == axis ? -move.sign : 0; });
        objective.back() = 1;
        program.append_multiple(objective);
      }
      objective.assign(program.columns, 0);
      objective.back() = -1;
    }
    return closest_at(
        lp::System(ranges_, program).maximise(objective, lp::tolerance_in(from_.size())), norm);
  }

 private:
  struct Move {
    std::size_t axis;
    int sign;
  };

  /// The function that has this value at `from_`, and these slopes.
  [[nodiscard]] std::vector<Rational> function(const Rational& value, const auto& slope_of) const {
    std::vector<Rational> row(1 + ranges_.size());
    row[0] = value;
    for (std::size_t column = 1; const Move& move : moves_) {
      row[column] = slope_of(move);
      row[0] -= row[column++] * from_[move.axis];
    }
    return row;
  }

  [[nodiscard]] ClosestPoint closest_at(const lp::Optimum& optimum, Norm norm) const {
    if (optimum.status != lp::Status::optimal) {
      throw Error("a polyhedron with an interior has no nearest point");
    }
    std::vector<Rational> point(from_.begin(), from_.end());
    for (std::size_t index = 0; const Move& move : moves_) {
      point[move.axis] += optimum.point[index++] - from_[move.axis];
    }
    Rational length = 0;
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      const Rational step = abs(point[axis] - from_[axis]);
      length = norm == Norm::one ? Rational(length + step) : std::max(length, step);
    }
    return {std::move(point), nearest_double(length), std::max(0.0, -optimum.upper)};
  }

  std::span<const double> from_;
  std::vector<Move> moves_;
  std::vector<lp::Bounds> ranges_;
};

}  // namespace

ClosestPoint closest_point(const ExactRows& rows, std::span<const lp::Bounds> box,
                           std::span<const double> from, Norm norm,
                           std::span<const std::size_t> tight) {
  const ExactRows around = rows_around(rows, from);
  if (std::ranges::all_of(positions(around.size()),
                          [&](std::size_t row) { return around.row(row)[0] >= 0; })) {
    return {{from.begin(), from.end()}};
  }
  return norm == Norm::two ? euclidean_projection(around, box, from, tight)
                           : Moves(box, from).solve(around, norm);
}

}  // namespace dualgraph
