#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "dualgraph/error.hpp"
#include "jobs/complexity/flats.hpp"
#include "support/world.hpp"

namespace dualgraph::testing {
namespace {

/// Each input has a neuron at each of 0.5, 1.5, ..., so the regions are a grid.
Problem grid_problem(std::size_t inputs, std::size_t lines) {
  AffineMap hidden;
  for (std::size_t input = 0; input < inputs; ++input) {
    for (std::size_t line = 0; line < lines; ++line) {
      hidden.weights.emplace_back(inputs)[input] = 1;
      hidden.bias.push_back(-0.5 - static_cast<double>(line));
    }
  }
  return {Network::from_arrays({hidden, {{std::vector(inputs * lines, 1.0)}, {0}}})};
}

TEST(ComplexityTest, CountsTheLinesThatASegmentCrosses) {
  const World world;
  const Points points({10, 10, 10, 9, 12, 11, 11, 11, 8}, 3);
  const ComplexityOptions options{.radius = 7, .dimensions = 1, .seed = 3, .test = points};
  const ComplexityResult result =
      measure_complexity(grid_problem(3, 20), points, options, world.context);
  const auto directions = result.datasets["directions"].read<double>();
  std::vector<std::uint64_t> expected(3, 1);
  for (std::size_t place = 0; place < directions.size(); ++place) {
    expected[place / 3] += 2 * std::llround(7 * std::abs(directions[place]));
  }
  EXPECT_EQ(result.around.regions, expected);
  EXPECT_EQ(result.datasets["test/regions"].read<std::uint64_t>(), expected);
}

TEST(ComplexityTest, ATeamSharesOneLargeCube) {
  const World world;
  const ComplexityResult result = measure_complexity(
      grid_problem(3, 30), Points({15, 15, 15}, 3), {.radius = 30, .dimensions = 3}, world.context);
  EXPECT_EQ(result.around.regions, std::vector<std::uint64_t>{31 * 31 * 31});
}

TEST(ComplexityTest, StopsWithinACube) {
  int checks = 0;
  const Context context{.threads = 1, .should_stop = [&] { return ++checks > 3; }};
  try {
    measure_complexity(grid_problem(6, 30), Points(std::vector(6, 15.0), 6),
                       {.radius = 99, .dimensions = 6}, context);
    ADD_FAILURE() << "it was not stopped";
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::stopped);
  }
}

// Beside 1e17, doubles lie 16 apart, so a cube whose corners were rounded would be a point.
TEST(ComplexityTest, RoundsNoCornerOfACube) {
  const Problem problem{Network::from_arrays({{{{1, -1}}, {-0x1p-20}}, {{{1}}, {0}}})};
  const Points far({1e17, 1e17}, 2);
  EXPECT_EQ(measure_complexity(problem, far, {.radius = 0x1p-19}, {}).around.regions[0], 2);
  EXPECT_EQ(measure_complexity(problem, far, {.radius = 0x1p-22}, {}).around.regions[0], 1);
}

TEST(ComplexityTest, DirectionsAreOrthonormalAndPreferNoAxis) {
  constexpr std::size_t inputs = 3;
  constexpr int draws = 4000;
  double fourth_powers = 0;
  for (int row = 0; row < draws; ++row) {
    const std::vector<double> all = random_directions({.dimensions = inputs}, row, inputs);
    for (std::size_t pair = 0; pair < inputs * inputs; ++pair) {
      const double* first = &all[pair / inputs * inputs];
      const double* second = &all[pair % inputs * inputs];
      ASSERT_NEAR(std::inner_product(first, first + inputs, second, 0.0), first == second ? 1 : 0,
                  1e-15);
      fourth_powers += std::pow(all[pair], 4);
    }
  }
  // On the sphere a coordinate is uniform in [-1, 1]. Directions from a cube would give 0.19.
  EXPECT_NEAR(fourth_powers / (draws * inputs * inputs), 0.2, 0.002);
}

}  // namespace
}  // namespace dualgraph::testing
