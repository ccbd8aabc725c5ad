// lp::System against the enumeration of all vertices in rationals.
#include "lp/system.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <numeric>
#include <utility>

#include "core/random.hpp"
#include "support/problems.hpp"

namespace dualgraph::lp {
namespace {

using Row = std::vector<Rational>;  ///< the constant, then the slopes
using Point = std::vector<Rational>;

Rational value_at(const Row& row, const Point& point) {
  return std::inner_product(point.begin(), point.end(), row.begin() + 1, row[0]);
}

/// The one point at which all the rows are zero, by Gauss-Jordan elimination.
std::optional<Point> common_root(std::vector<Row> rows) {
  for (std::size_t axis = 0; axis < rows.size(); ++axis) {
    const auto rest = std::span(rows).subspan(axis);
    const auto pivot =
        std::ranges::find_if(rest, [&](const Row& row) { return row[1 + axis] != 0; });
    if (pivot == rest.end()) {
      return std::nullopt;
    }
    std::swap(*pivot, rows[axis]);
    for (std::size_t other = 0; other < rows.size(); ++other) {
      const Rational factor = rows[other][1 + axis] / rows[axis][1 + axis];
      for (std::size_t column = 0; other != axis && column <= rows.size(); ++column) {
        rows[other][column] -= factor * rows[axis][column];
      }
    }
  }
  Point point(rows.size());
  for (std::size_t axis = 0; axis < rows.size(); ++axis) {
    point[axis] = -rows[axis][0] / rows[axis][1 + axis];
  }
  return point;
}

struct Program {
  std::vector<Bounds> box;
  std::vector<Row> rows;
  Row objective;

  /// The rows and the faces of the box, with `far` in place of infinity.
  [[nodiscard]] std::vector<Row> clipped(const Rational& far) const {
    std::vector<Row> all = rows;
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
      for (const auto& [bound, sign] : {std::pair{box[axis].lower, 1}, {box[axis].upper, -1}}) {
        Row& face = all.emplace_back(1 + box.size());
        face[0] = std::isinf(bound) ? far : Rational(-sign * bound);
        face[1 + axis] = sign;
      }
    }
    return all;
  }

  [[nodiscard]] ExactRows exact_rows() const {
    ExactRows exact{{}, 1 + box.size()};
    for (const Row& row : rows) {
      exact.append_multiple(row);
    }
    return exact;
  }
};

/// By Cramer's rule, no vertex of a program here is this far out.
Rational far_away() {
  return Rational(1) << 4000;
}

bool is_in_closure(const std::vector<Row>& rows, const Point& point) {
  return std::ranges::all_of(rows, [&](const Row& row) { return value_at(row, point) >= 0; });
}

std::vector<Point> vertices_of(const std::vector<Row>& rows, std::size_t dimension) {
  std::vector<Point> vertices;
  for (unsigned subset = 0; subset < 1U << rows.size(); ++subset) {
    if (std::cmp_not_equal(std::popcount(subset), dimension)) {
      continue;
    }
    std::vector<Row> tight;
    for (unsigned rest = subset; rest != 0; rest &= rest - 1) {
      tight.push_back(rows[std::countr_zero(rest)]);
    }
    if (const auto point = common_root(tight); point && is_in_closure(rows, *point)) {
      vertices.push_back(*point);
    }
  }
  return vertices;
}

struct Answer {
  bool has_interior = false;
  Status status = Status::infeasible;
  Rational maximum;
};

Answer brute_force(const Program& program) {
  const auto highest = [&](const Row& row, const std::vector<Point>& points) {
    Rational best = value_at(row, points.front());
    for (const Point& point : points) {
      best = std::max(best, value_at(row, point));
    }
    return best;
  };
  const std::vector<Row> rows = program.clipped(far_away());
  const std::vector<Point> vertices = vertices_of(rows, program.box.size());
  if (vertices.empty()) {
    return {};
  }
  const Rational maximum = highest(program.objective, vertices);
  const bool grows =
      maximum <
      highest(program.objective, vertices_of(program.clipped(2 * far_away()), program.box.size()));
  // If each row is positive at some vertex, all are positive at the vertices' mean.
  return {std::ranges::all_of(rows, [&](const Row& row) { return highest(row, vertices) > 0; }),
          grows ? Status::unbounded : Status::optimal, maximum};
}

enum class Kind : std::uint8_t { generic, degenerate, nearly_degenerate, badly_scaled };

Program random_program(Kind kind, std::uint64_t seed) {
  Random random(seed, static_cast<std::uint64_t>(kind));
  const auto scale = [&] {
    return kind == Kind::badly_scaled && random.below(2) == 0 ? std::exp2(random.between(-300, 300))
                                                              : 1;
  };
  const auto number = [&]() -> Rational {
    if (kind == Kind::generic || kind == Kind::badly_scaled) {
      return random.between(-1, 1) * scale();
    }
    const Rational whole = static_cast<int>(random.below(5)) - 2;
    return kind == Kind::degenerate || random.below(4) != 0
               ? whole
               : whole + Rational(random.between(-1, 1)) / 3e17;
  };
  Program program{std::vector<Bounds>(random.below(4)), std::vector<Row>(random.below(6)), {}};
  for (Bounds& bounds : program.box) {
    const double size = scale();
    bounds = std::array<Bounds, 6>{{{0, 1},
                                    {0, infinity},
                                    {-size, 2 * size},
                                    {-size, infinity},
                                    {-infinity, size},
                                    {-infinity, infinity}}}
                 .at(random.below(6));
  }
  const auto fill = [&](Row& row) {
    std::generate_n(std::back_inserter(row), 1 + program.box.size(), number);
  };
  std::ranges::for_each(program.rows, fill);
  fill(program.objective);
  if (kind != Kind::generic && program.rows.size() > 1 && random.below(4) == 0) {
    std::ranges::transform(program.rows[0], program.rows[1].begin(), std::negate<Rational>{});
  }
  return program;
}

void expect_optimum(const Program& program, const Answer& answer, const Optimum& optimum,
                    double tolerance) {
  ASSERT_EQ(optimum.status, answer.status);
  if (answer.status != Status::optimal) {
    return;
  }
  EXPECT_TRUE(optimum.lower == -infinity || optimum.lower <= answer.maximum);
  EXPECT_TRUE(optimum.upper == infinity || optimum.upper >= answer.maximum);
  ASSERT_EQ(optimum.point.size(), program.box.size());
  EXPECT_TRUE(is_in_closure(program.clipped(far_away()), optimum.point));
  if (optimum.exact) {
    EXPECT_TRUE(*optimum.exact == answer.maximum);
    EXPECT_TRUE(value_at(program.objective, optimum.point) == answer.maximum);
  } else {
    EXPECT_LT(optimum.upper - optimum.lower, tolerance);
    EXPECT_TRUE(value_at(program.objective, optimum.point) >= optimum.lower);
  }
}

TEST(System, AgreesWithVertexEnumeration) {
  std::map<std::pair<Status, bool>, int> seen;
  for (const Kind kind :
       {Kind::generic, Kind::degenerate, Kind::nearly_degenerate, Kind::badly_scaled}) {
    for (std::uint64_t seed = 0; seed < 200 + testing::random_cases() && !HasFailure(); ++seed) {
      SCOPED_TRACE(::testing::Message() << "kind " << static_cast<int>(kind) << ", seed " << seed);
      const Program program = random_program(kind, seed);
      const Answer answer = brute_force(program);
      ++seen[{answer.status, answer.has_interior}];
      const ExactRows rows = program.exact_rows();
      System system(program.box, rows);
      for (const double margin : {0x1p-30, 1.0, 64.0}) {
        EXPECT_EQ(system.has_interior(margin), answer.has_interior) << margin;
      }
      for (const double tolerance : {0.0, 1e-9, infinity}) {
        expect_optimum(program, answer, system.maximise(program.objective, tolerance), tolerance);
      }
      System::State state = system.fresh_state();
      EXPECT_EQ(system.decide(state) == Proof::has_interior, answer.has_interior);
    }
  }
  // Infeasible, and optimal or unbounded both with and without an interior.
  EXPECT_EQ(seen.size(), 5);
}

TEST(System, CertifiesLargerGenericProgramsWithoutExactArithmetic) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const auto number = [&] { return Rational(random.between(-1, 1)); };
    const std::size_t dimension = 5 + 2 * seed;
    const Bounds bounds = seed % 2 == 0 ? Bounds{-1, 2} : Bounds{0, infinity};
    // The first row bounds the orthant, and the constants keep the origin inside.
    Program program{std::vector(dimension, bounds), std::vector(9, Row(1 + dimension, -1)),
                    Row(1 + dimension)};
    for (Row& row : std::span(program.rows).subspan(1)) {
      std::ranges::generate(row, number);
    }
    for (Row& row : program.rows) {
      row[0] = 2 + number();
    }
    std::ranges::generate(program.objective, number);
    const ExactRows rows = program.exact_rows();
    System system(program.box, rows);
    const Optimum enclosure = system.maximise(program.objective, 1e-6);
    EXPECT_EQ(system.exact_decisions(), 0);
    const Optimum exact = system.maximise(program.objective, 0);
    expect_optimum(program, {true, Status::optimal, exact.exact.value_or(-1000)}, enclosure, 1e-6);
  }
}

TEST(System, EnclosesAMaximumThatNoDoubleHolds) {
  const ExactRows none{{}, 2};
  const Optimum optimum = System({{0, 1e300}}, none).maximise(Row{0, 1e300}, infinity);
  EXPECT_EQ(optimum.status, Status::optimal);
  EXPECT_EQ(optimum.lower, std::numeric_limits<double>::max());
  EXPECT_EQ(optimum.upper, infinity);
}

// Beale's program, on which the rule of the steepest column cycles.
TEST(ExactSimplex, DoesNotCycle) {
  const Program beale{std::vector<Bounds>(4),
                      {{0, -0.25, 8, 1, -9}, {0, -0.5, 12, 0.5, -3}, {1, 0, 0, -1, 0}},
                      {0, 0.75, -20, 0.5, -6}};
  const ExactRows rows = beale.exact_rows();
  ExactSimplex simplex(beale.box);
  ASSERT_EQ(simplex.maximise(Fractions::of(beale.objective).numerators, positive_rows(rows),
                             std::vector<ExactColumn>(5)),
            Status::optimal);
  EXPECT_TRUE(simplex.vertex() == (Point{0, 1, 0, 1, 0}));
}

}  // namespace
}  // namespace dualgraph::lp
