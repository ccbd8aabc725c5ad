// The ranges of small networks, against an exact program on each region.

#include <gtest/gtest.h>

#include <algorithm>

#include "core/random.hpp"
#include "jobs/output_problems.hpp"
#include "network/forward.hpp"
#include "support/problems.hpp"
#include "support/random_networks.hpp"

namespace dualgraph::testing {
namespace {

/// The bound and the value found are those of the output times the sign.
void expect_extreme(const OutputOracle& oracle, std::size_t output, int sign, double bound,
                    double found, const std::vector<double>& point) {
  SCOPED_TRACE((sign > 0 ? "highest of output " : "lowest of output ") + std::to_string(output));
  const std::optional<Rational> truth = oracle.highest(output, sign);
  if (!truth) {
    EXPECT_EQ(bound, lp::infinity);
    EXPECT_TRUE(point.empty());
    return;
  }
  const Domain& domain = oracle.problem().domain;
  const double tolerance = tolerance_in(domain) * std::max(1.0, std::abs(truth->get_d()));
  EXPECT_GE(bound, rounded_up(*truth));
  EXPECT_LE(bound, rounded_up(*truth) + tolerance);
  EXPECT_LE(found, rounded_down(*truth));
  // Values that round up to the same double tie, so the one that was found may be the lesser.
  ASSERT_GE(found, std::nextafter(rounded_up(*truth), -lp::infinity) - tolerance);

  ASSERT_EQ(point.size(), domain.inputs());
  for (std::size_t input = 0; input < point.size(); ++input) {
    EXPECT_EQ(point[input], std::clamp(point[input], domain.lower[input], domain.upper[input]));
  }
  const auto reaches_it_there = [&](const Piece& piece) {
    RationalRows rows = piece.walls;
    rows.emplace_back(times(piece.outputs[output], sign))[0] -= found;
    return are_solvable(rows, {}, box_around(point, 0));
  };
  EXPECT_TRUE(std::ranges::any_of(oracle.pieces(), reaches_it_there));
}

void expect_range(const OutputOracle& oracle, const RangeResult& range) {
  EXPECT_TRUE(range.is_complete);
  for (std::size_t output = 0; output < oracle.problem().network.outputs(); ++output) {
    expect_extreme(oracle, output, 1, range.upper.at(output), range.highest_found.at(output),
                   range.argmax.at(output));
    expect_extreme(oracle, output, -1, -range.lower.at(output), -range.lowest_found.at(output),
                   range.argmin.at(output));
  }
}

TEST(Range, IsTheExactOneRoundedOutwards) {
  for_each_oracle([](const OutputOracle& oracle, std::uint64_t /*seed*/) {
    expect_range(oracle, find_range(oracle.problem(), {}, test_team()));
  });
}

TEST(Range, OfALargeNetworkIsExact) {
  for (const Problem& problem : large_problems()) {
    const RangeResult range = find_range(problem, {}, test_team());
    Rows near_extremes;
    for (std::size_t output = 0; output < problem.network.outputs(); ++output) {
      near_extremes.push_back(excess_over(problem, output, 1, range.upper.at(output) - 1e-3));
      near_extremes.push_back(excess_over(problem, output, -1, -range.lower.at(output) - 1e-3));
    }
    const Patterns patterns = patterns_where_positive(problem, near_extremes);
    ASSERT_FALSE(patterns.empty());
    expect_range({problem, patterns}, range);
  }
}

/// With its dense weights rounded to multiples of 1/8.
Network quantised_copy(const Network& network) {
  Network copy(network.input_shape());
  for (Node node : network.nodes().subspan(1)) {
    auto* affine = std::get_if<Affine>(&node.operation);
    if (auto* dense = affine != nullptr ? std::get_if<DenseMap>(&affine->terms[0].map) : nullptr) {
      for (double& weight : dense->weights) {
        weight = std::round(8 * weight) / 8;
      }
    }
    copy.add(std::move(node));
  }
  return copy;
}

TEST(Range, OfADifferenceIsExactToo) {
  for_each_oracle([](const OutputOracle& oracle, std::uint64_t seed) {
    const Problem& problem = oracle.problem();
    Problem other{with_outputs(branching_network(seed, problem.network.inputs()), seed),
                  problem.domain};
    if (seed % 2 == 0 || other.network.outputs() != problem.network.outputs()) {
      other.network = quantised_copy(problem.network);
    }
    // The oracle looks at every pair of regions.
    if (const Patterns patterns = patterns_of(other);
        patterns.size() * oracle.pieces().size() * problem.network.inputs() <= 600) {
      expect_range(oracle.minus({other, patterns}),
                   find_range(problem, {.minus = other.network}, test_team()));
    }
  });
}

// With more layers, which change nothing, the copy's neurons are not recognised as equal to the
// network's.
TEST(Range, OfADifferenceIsTheSameWithoutSharedNeurons) {
  const Problem problem = generic_problem({3, 16, 16, 1}, 2);
  Network copy = quantised_copy(problem.network);
  const RangeResult twinned = find_range(problem, {.minus = copy}, test_team());
  copy.add_rectifier("identity", 1);
  copy.add_rectifier("identity again", 1);
  const RangeResult plain = find_range(problem, {.minus = copy}, test_team());
  EXPECT_LT(twinned.lower, twinned.upper);
  EXPECT_EQ(twinned.lower, plain.lower);
  EXPECT_EQ(twinned.upper, plain.upper);
}

// Its regions are too large for a linear program at each point that is tried.
TEST(Range, OfAVeryWideNetworkStartsFromPoints) {
  Random random(1);
  const auto dense = [&](std::size_t rows, std::size_t columns) {
    DenseMap map{rows, columns, std::vector<double>(rows * columns)};
    std::ranges::generate(map.weights, [&] { return random.between(-0.05, 0.05); });
    return map;
  };
  Network network({784});
  network.add_dense("wide", dense(600, 784), std::vector(600, 0.0));
  network.add_rectifier("units");
  network.add_dense("sum", dense(1, 600), {0});
  const Domain box = Domain::cube(784, 0.49, 0.5);
  const RangeResult range = find_range({network, box}, {.time_limit = 1e-9}, test_team());
  ASSERT_FALSE(range.argmin[0].empty());
  EXPECT_NEAR(evaluate(network, range.argmin[0]).outputs[0], range.lowest_found[0], 1e-6);
  EXPECT_LT(range.lower[0], range.lowest_found[0]);
  EXPECT_LT(range.lowest_found[0], range.upper[0]);
  EXPECT_TRUE(std::isfinite(range.upper[0] - range.lower[0]));

  const double level = range.lowest_found[0] + 0.01;
  const Inequality is_low{{{1, Inequality::Variable::output, 0}, {-level}}};
  const CheckResult check = check_property(network, {{{box, {{is_low}}}}}, {}, test_team());
  ASSERT_TRUE(check.holds_in_float32);
  EXPECT_LE(evaluate(network, check.input).outputs[0], level);
}

TEST(Range, OfANetworkMinusItselfIsZero) {
  const Problem bounded = generic_problem({3, 8, 8, 2}, 1);
  for (const Problem& problem : {bounded, {bounded.network}}) {
    const RangeResult range = find_range(problem, {.minus = problem.network}, test_team());
    EXPECT_EQ(range.lower, std::vector<double>(2));
    EXPECT_EQ(range.upper, std::vector<double>(2));
  }
}

}  // namespace
}  // namespace dualgraph::testing
