// The error bounds of the vertex cell against rationals. The true numbers lie at the very ends of
// their bounds, on any scale, and planes are made to graze the points.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cells/facet_planes.hpp"
#include "cells/screen.hpp"
#include "cells/verified_solver.hpp"
#include "core/random.hpp"
#include "support/graphs.hpp"

namespace dualgraph::testing {
namespace {

using Exact = std::vector<Rational>;

Rational dot(const Exact& left, const Exact& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), Rational(0));
}

/// A bound that has overflowed claims nothing.
bool holds(Rounded rounded, const Rational& exact) {
  return !std::isfinite(rounded.error) || abs(Rational(rounded.value) - exact) <= rounded.error;
}

class Adversary {
 public:
  explicit Adversary(std::uint64_t seed)
      : random_(seed),
        size_(2 + random_.below(7)),
        spread_(std::array{0, 0, 30, 30, 520}[random_.below(5)]) {
    for (std::size_t index = 0; index < size_; ++index) {
      exponents_.push_back(exponent());
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  Random& random() { return random_; }

  /// Points that are near each other, or not.
  Place add_point(VertexTable& table, Exact& exact) {
    const double distance = std::ldexp(1.0, -20 * static_cast<int>(random_.below(3)));
    HomogeneousPoint point;
    exact.clear();
    for (std::size_t index = 0; index < size_; ++index) {
      const Rounded number =
          blurred(std::ldexp(1 + distance * random_.between(-3, 1), exponents_[index]), exact);
      point.values[index] = number.value;
      point.errors[index] = number.error;
    }
    return table.add(point);
  }

  /// Half of the rows all but pass through the point.
  Exact set_row(RoundedRows& rows, std::size_t row, const HomogeneousPoint::Line& point) {
    std::vector<double> values(size_);
    const int scale = exponent() / 2;
    double rest = 0;
    for (std::size_t index = 0; index < size_; ++index) {
      values[index] =
          std::ldexp(random_.between(-1, 1), scale % 2 == 0 ? scale - exponents_[index] : scale);
      rest += index == 0 ? 0 : values[index] * point[index];
    }
    if (random_.below(2) == 0 && std::isfinite(rest / point[0])) {
      values[0] = -rest / point[0] * (1 + std::ldexp(1.0, -static_cast<int>(random_.below(60))));
    }
    Exact exact;
    for (std::size_t index = 0; index < size_; ++index) {
      rows.set(row, index, blurred(values[index], exact));
    }
    return exact;
  }

 private:
  int exponent() { return static_cast<int>(random_.below(2 * spread_ + 1)) - spread_; }

  Rounded blurred(double value, Exact& exact) {
    if (random_.below(12) == 0 || !std::isfinite(2 * value)) {
      exact.emplace_back(0);
      return {};
    }
    const int bits = std::array{70, 70, 52, 45, 25}[random_.below(5)];
    const double error = std::ldexp(std::abs(value), -bits) + error_floor;
    exact.emplace_back(Rational(value) + (random_.below(2) == 0 ? error : -error));
    return {value, error};
  }

  Random random_;
  std::size_t size_;
  int spread_;
  std::vector<int> exponents_;
};

struct Scene {
  Scene(std::uint64_t seed, std::size_t vertices, std::size_t planes)
      : adversary(seed), table(adversary.size()), rows(planes, adversary.size()), points(vertices) {
    polytope.resize(vertices);
    for (std::size_t vertex = 0; vertex < vertices; ++vertex) {
      polytope.places[vertex] = adversary.add_point(table, points[vertex]);
    }
    for (; batch.columns < planes; ++batch.columns) {
      const Place grazed = polytope.places[adversary.random().below(vertices)];
      functions.push_back(adversary.set_row(rows, batch.columns, table.point(grazed).values));
      batch.rows[batch.columns] = rows.row(batch.columns);
    }
  }

  void expect_enclosed(Place place, Signs signs, const Exact& point) const {
    const HomogeneousPoint rounded = table.point(place);
    for (std::size_t index = 0; index < point.size(); ++index) {
      EXPECT_TRUE(holds({rounded.values[index], rounded.errors[index]}, point[index]));
    }
    for (std::size_t column = 0; column < batch.columns; ++column) {
      const Rational value = dot(functions[column], point);
      EXPECT_TRUE(holds(table.value(place, batch, column), value));
      EXPECT_TRUE(value <= 0 || (signs & positive_in(1U << column)) != 0);
      EXPECT_TRUE(value >= 0 || (signs & negative_in(1U << column)) != 0);
    }
  }

  Adversary adversary;
  VertexTable table;
  RoundedRows rows;
  std::vector<Exact> points;
  std::vector<Exact> functions;
  Polytope polytope;
  Batch batch;
};

TEST(VertexTable, EnclosesValuesAndThePointsOfEdges) {
  std::size_t edges = 0;
  for (std::uint64_t seed = 0; seed < 600 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Scene scene(seed, 2, 6);
    scene.table.evaluate(scene.polytope, scene.batch);
    const std::span places(scene.polytope.places);
    for (const std::size_t end : {0, 1}) {
      scene.expect_enclosed(places[end], scene.polytope.signs[end], scene.points[end]);
    }
    for (std::size_t column = 0; column < scene.batch.columns; ++column) {
      const Rounded at_a = scene.table.value(places[0], scene.batch, column);
      const Rounded at_b = scene.table.value(places[1], scene.batch, column);
      if (at_a.value > at_a.error && at_b.value < -at_b.error) {
        const Rational a = dot(scene.functions[column], scene.points[0]);
        const Rational t = a / (a - dot(scene.functions[column], scene.points[1]));
        Exact point = scene.points[0];
        for (std::size_t index = 0; index < point.size(); ++index) {
          point[index] += t * (scene.points[1][index] - scene.points[0][index]);
        }
        Place place = 0;
        Signs signs = 0;
        scene.table.intersect({places.first(1), places.subspan(1, 1)}, scene.batch, column, 63,
                              &place, &signs);
        scene.expect_enclosed(place, signs, point);
        edges += std::isfinite(scene.table.point(place).errors[0]) ? 1 : 0;
      }
    }
  }
  EXPECT_GT(edges, 300U);
}

TEST(Screen, DecidesOnlyRowsThatKeepTheirSign) {
  std::size_t decided = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Scene scene(seed, 1 + seed % 3, 30);
    const auto is_zero = [](const Exact& point) { return dot(point, point) == 0; };
    if (std::ranges::any_of(scene.points, is_zero)) {
      continue;
    }
    Screen screen(scene.adversary.size(), false);
    screen.look_at(scene.polytope, scene.table);
    const auto [positive, undecided] = screen.sides(scene.rows, 0);
    for (std::size_t row = 0; row < scene.rows.size(); ++row) {
      const std::uint32_t bit = 1U << (Screen::rows_at_once - 1 - row);
      for (std::size_t vertex = 0; (undecided & bit) == 0 && vertex < scene.points.size();
           ++vertex) {
        ASSERT_EQ(sgn(dot(scene.functions[row], scene.points[vertex])),
                  (positive & bit) != 0 ? 1 : -1)
            << seed;
        ++decided;
      }
    }
  }
  EXPECT_GT(decided, 3000U);
}

/// The point with t = 1 at which the functions are zero, or nothing if there is not just one.
Exact intersection_of(std::vector<Exact> functions) {
  const std::size_t size = functions.size() + 1;
  for (std::size_t column = 1; column < size; ++column) {
    const auto first = functions.begin() + static_cast<std::ptrdiff_t>(column) - 1;
    const auto found =
        std::find_if(first, functions.end(), [&](const Exact& row) { return row[column] != 0; });
    if (found == functions.end()) {
      return {};
    }
    std::iter_swap(first, found);
    for (Exact& row : functions) {
      const Rational factor = &row == &*first ? Rational(0) : row[column] / (*first)[column];
      for (std::size_t index = 0; index < size; ++index) {
        row[index] -= factor * (*first)[index];
      }
    }
  }
  Exact point{1};
  for (const Exact& row : functions) {
    point.emplace_back(-row[0] / row[point.size()]);
  }
  return point;
}

TEST(VerifiedSolver, EnclosesTheVertexOfNearlyParallelPlanes) {
  std::size_t proved = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Scene scene(seed, 1, Adversary(seed).size() - 1);
    const std::size_t last = scene.functions.size() - 1;
    const double weight = std::ldexp(1.0, -static_cast<int>(seed % 7 * 9));
    for (std::size_t index = 0; last > 0 && index <= last + 1; ++index) {
      Rational& entry = scene.functions[last][index];
      entry = scene.functions[0][index] + weight * entry;
      scene.rows.set(last, index, rounded_quotient(entry.get_num(), entry.get_den()));
    }
    const auto found = solve_verified(std::span(scene.batch.rows).first(last + 1), {1}, last + 2);
    const Exact point = found ? intersection_of(scene.functions) : Exact{};
    ASSERT_EQ(point.empty(), !found) << seed;
    for (std::size_t index = 0; found && index < point.size(); ++index) {
      ASSERT_TRUE(holds({found->values[index], found->errors[index]}, point[index])) << seed;
    }
    proved += found ? 1 : 0;
  }
  EXPECT_GT(proved, 100U);
}

// Fibonacci numbers make the values at a vertex as small as their heights allow.
TEST(FacetPlanes, CallOnlyZerosTooSmall) {
  std::size_t zeros = 0;
  for (double a = 1, b = 2; b < 1e12; a = std::exchange(b, a + b)) {
    for (const Rows& rows : {Rows{{a, b, -1}, {b, a + b, -2}, {b - a, a, -1}},
                             Rows{{a, -b, 0}, {b, a, -1}, {b - a, -a, 0}},
                             Rows{{b, 0, -a}, {0, 0.125, 0}, {(a + b) / 8, 0, -b / 8}}}) {
      const Network network = relu_network({rows});
      const Chart chart = make_centred_chart(network, Domain::cube(2, -1e13, 1e13));
      Hyperplanes hyperplanes(network, chart);
      FacetPlanes planes(network, chart, hyperplanes);
      planes.at(0) = 0;
      planes.at(1) = 1;
      std::vector<Exact> exact;
      for (const std::vector<double>& row : rows) {
        exact.push_back({row[2], row[0], row[1]});
      }
      const Rational value = dot(exact[2], intersection_of({exact[0], exact[1]}));
      const auto [sign, rounded] = planes.value_at_vertex(2, 3);
      EXPECT_TRUE(sign == sgn(value) && holds(rounded, value)) << b;
      EXPECT_EQ(planes.holds_face(2, 3), value == 0) << b;
      EXPECT_FALSE(planes.holds_face(2, 1)) << b;
      const bool is_below = planes.is_below_gap({0, std::abs(rounded.value) + 1e-30}, 2, 3);
      EXPECT_EQ(is_below, value == 0) << b;
      zeros += is_below ? 1 : 0;
    }
  }
  EXPECT_GT(zeros, 50U);
}

}  // namespace
}  // namespace dualgraph::testing
