// The nearest other class, against an exact program on each part in which a class wins.
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "dualgraph/distance_jobs.hpp"
#include "dualgraph/graph_jobs.hpp"
#include "jobs/output_problems.hpp"

namespace dualgraph::testing {
namespace {

using Coordinates = std::vector<double>;

/// The parts at the least distance, in the order of their regions.
struct NearestParts {
  std::optional<Rational> distance;
  std::vector<ClassPart> parts;
};

NearestParts nearest_parts(std::vector<ClassPart> parts, const Coordinates& from,
                           const NearestOptions& options, std::size_t own_class) {
  NearestParts nearest;
  for (ClassPart& part : parts) {
    if (options.target ? part.winner != *options.target : part.winner == own_class) {
      continue;
    }
    if (const auto distance =
            distance_within(options.norm, exactly(from), part.walls, nearest.distance)) {
      if (distance != nearest.distance) {
        nearest = {distance, {}};
      }
      nearest.parts.push_back(std::move(part));
    }
  }
  return nearest;
}

double plain_length(Norm norm, const Rational& length) {
  return norm == Norm::two ? std::sqrt(length.get_d()) : length.get_d();
}

void expect_nearest_point(const NearestParts& truth, const Coordinates& from, Norm norm,
                          double tolerance, const NearestResult& result) {
  const double distance = plain_length(norm, *truth.distance);
  const double error = tolerance + std::max(1e-14, tolerance) * distance;
  EXPECT_NEAR(result.distance[0], distance, error);
  EXPECT_NEAR(result.distance_lower[0], distance, error);
  ASSERT_TRUE(std::isfinite(result.distance_lower[0]));
  EXPECT_LE(length_in(norm, {result.distance_lower[0]}), *truth.distance);

  const Coordinates point = result.datasets["point"].read<double>();
  ASSERT_TRUE(std::ranges::all_of(point, [](double x) { return std::isfinite(x); }));
  RationalPoint step = exactly(point);
  add_multiple(step, -1, exactly(from));
  const double rounding = 1e-15 * length_in(Norm::one, exactly(point)).get_d();
  EXPECT_NEAR(plain_length(norm, length_in(norm, step)), distance, error + rounding);
  EXPECT_TRUE(std::ranges::any_of(truth.parts, [&](const ClassPart& part) {
    return std::cmp_equal(part.winner, result.classes[0]) &&
           are_solvable(part.walls, {}, box_around(point, error));
  }));
}

void expect_no_class(const NearestResult& result) {
  EXPECT_EQ(result.distance[0], lp::infinity);
  EXPECT_EQ(result.distance_lower[0], lp::infinity);
  EXPECT_EQ(result.classes[0], -1);
  EXPECT_EQ(result.bin_lower[0], -1);
  EXPECT_EQ(result.bin_upper[0], -1);
  EXPECT_TRUE(std::ranges::all_of(result.datasets["point"].read<double>(),
                                  [](double x) { return std::isnan(x); }));
}

/// The result is for one point. Returns the first piece at the least distance.
std::optional<std::size_t> expect_nearest(const OutputOracle& oracle,
                                          const std::vector<ClassPart>& parts,
                                          const Coordinates& from, const NearestOptions& options,
                                          const NearestResult& result) {
  SCOPED_TRACE("norm " + name_of(options.norm) + " from " + ::testing::PrintToString(from) +
               " to " + ::testing::PrintToString(options.target));
  const std::size_t own_class = oracle.class_at(exactly(from), options.winner);
  EXPECT_EQ(result.datasets["own_class"].read<std::uint64_t>().at(0), own_class);
  EXPECT_EQ(result.unfinished, 0);
  const NearestParts truth = nearest_parts(parts, from, options, own_class);
  if (!truth.distance) {
    expect_no_class(result);
    return std::nullopt;
  }
  expect_nearest_point(truth, from, options.norm, tolerance_in(oracle.problem().domain), result);
  return truth.parts.front().piece;
}

NearestResult nearest_to(const Problem& problem, const Coordinates& from,
                         const NearestOptions& options) {
  return find_nearest_class(problem, Points(from, from.size()), options, test_team());
}

/// Returns whether another class was in reach.
bool expect_nearest_and_bins(const OutputOracle& oracle, const std::vector<ClassPart>& parts,
                             const Graph& graph, Coordinates& from, const NearestOptions& options) {
  if (!oracle.outputs_at(exactly(from))) {
    return false;
  }
  const NearestResult result = nearest_to(oracle.problem(), from, options);
  const std::optional<std::size_t> region = expect_nearest(oracle, parts, from, options, result);
  if (!region || result.classes[0] < 0) {
    return false;
  }
  const std::vector<std::uint64_t> ids{*region};
  const int bins =
      measure_distances(graph, Points(from, from.size()), ids, {}, {.threads = 1}).bin.at(0);
  EXPECT_GE(result.bin_lower[0], 0);
  EXPECT_LE(result.bin_lower[0], bins);
  EXPECT_GE(result.bin_upper[0], bins);
  from = result.datasets["point"].read<double>();
  return true;
}

TEST(NearestClass, AgreesWithAnExactProgramOnEachPart) {
  int reached = 0;
  for_each_oracle([&](const OutputOracle& oracle, std::uint64_t seed) {
    const Problem& problem = oracle.problem();
    const Winner winner = seed % 5 < 2 ? Winner::lowest : Winner::highest;
    const std::vector<ClassPart> parts = oracle.parts(winner);
    const Graph graph = build(problem, {}, {.threads = 1}).graph();
    Random random(seed, 6);
    for (const Norm norm : every_norm) {
      Coordinates point = grid_point(problem.domain, random);
      NearestOptions options{.norm = norm, .winner = winner};
      // Each step starts where the last one ended: on the boundary, or a rounding error from it.
      reached += expect_nearest_and_bins(oracle, parts, graph, point, options) ? 1 : 0;
      if (random.below(3) > 0) {
        options.target = random.below(std::max<std::size_t>(2, problem.network.outputs()));
      }
      reached += expect_nearest_and_bins(oracle, parts, graph, point, options) ? 1 : 0;
    }
  });
  EXPECT_GT(reached, 10);
}

/// A polytope around the ball. For a norm other than the largest entry, there must be 3 inputs.
Domain around_ball(const Coordinates& centre, Norm norm, double radius) {
  Domain domain;
  for (const double x : centre) {
    domain.lower.push_back(std::max(-1.0, x - radius));
    domain.upper.push_back(std::min(1.0, x + radius));
  }
  for (int side = 0; norm != Norm::infinity && side < 27; ++side) {
    const std::array signs{side % 3 - 1, side / 3 % 3 - 1, side / 9 - 1};
    const double length = norm == Norm::two ? std::hypot(signs[0], signs[1], signs[2]) : 1;
    domain.half_spaces.push_back(
        {{signs.begin(), signs.end()},
         std::inner_product(signs.begin(), signs.end(), centre.begin(), radius * length)});
  }
  return domain;
}

TEST(NearestClass, OfALargeNetworkIsExact) {
  for (const Problem& problem : large_problems()) {
    Random random(7);
    for (const Norm any : every_norm) {
      const Norm norm = problem.network.inputs() == 3 ? any : Norm::infinity;
      const Coordinates from = grid_point(problem.domain, random);
      const NearestResult result = nearest_to(problem, from, {norm});
      const Problem near{problem.network, around_ball(from, norm, 1.001 * result.distance[0])};

      // The oracle gets the point's region, and those in the ball where another class is ahead.
      const std::size_t own_class = result.datasets["own_class"].read<std::uint64_t>().at(0);
      Rows leads;
      for (const std::size_t other : {(own_class + 1) % 3, (own_class + 2) % 3}) {
        leads.emplace_back(excess_over(problem, other, 1, 0))[own_class] = -1;
      }
      Patterns patterns = patterns_where_positive(near, leads);
      patterns.push_back(patterns_of({problem.network, {from, from, {}}}).front());
      const OutputOracle oracle(near, patterns);
      EXPECT_TRUE(expect_nearest(oracle, oracle.parts(Winner::highest), from, {norm}, result));
    }
  }
}

/// The outputs are relu(x), relu(x) again, 1 and 0. So class 2 wins up to 1, and class 0 beyond.
Problem ramp_with_ties() {
  return {Network::from_arrays({{{{1}}, {0}}, {{{1}, {1}, {0}, {0}}, {0, 0, 1, 0}}})};
}

TEST(NearestClass, GivesATieToTheFirstClassAndSkipsThoseThatNeverWin) {
  const Problem ramp = ramp_with_ties();
  for (const std::size_t loser : {1, 3}) {
    expect_no_class(nearest_to(ramp, {-2}, {.target = loser}));
  }
  // The lowest output is the first on the left, where three are 0, and the last on the right.
  EXPECT_EQ(nearest_to(ramp, {-2}, {.winner = Winner::lowest}).classes[0], 3);
  EXPECT_EQ(nearest_to(ramp, {-2}, {.winner = Winner::lowest}).distance[0], 2);
  // Class 0 wins in the point 1 alone, which is no part.
  expect_no_class(nearest_to({ramp.network, Domain::cube(1, -2, 1)}, {-2}, {}));
}

TEST(NearestClass, StoresARowForEachPoint) {
  const std::vector<std::size_t> rows{0, 2, 3};
  const NearestResult result =
      find_nearest_class(ramp_with_ties(), Points({-2, 9, 1, 5}, 1).subset(rows), {}, test_team());
  const auto column = [&](const char* name) { return result.datasets[name].read<double>(); };
  EXPECT_EQ(column("row"), (Coordinates{0, 2, 3}));
  EXPECT_EQ(column("own_class"), (Coordinates{2, 0, 0}));
  EXPECT_EQ(column("class"), (Coordinates{0, 2, 2}));
  EXPECT_EQ(column("point"), (Coordinates{1, 1, 1}));
  EXPECT_EQ(column("complete"), (Coordinates{1, 1, 1}));
  EXPECT_EQ(column("bin_lower"), (Coordinates{1, 0, 0}));
  EXPECT_EQ(column("bin_upper"), (Coordinates{1, 0, 0}));
  EXPECT_EQ(column("distance"), (Coordinates{3, 0, 4}));
  EXPECT_EQ(column("distance"), result.distance);
  EXPECT_EQ(column("distance_lower"), result.distance_lower);
  EXPECT_EQ(result.datasets["point"].shape(), (Shape{3, 1}));
}

}  // namespace
}  // namespace dualgraph::testing
