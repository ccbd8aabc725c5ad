#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "dualgraph/error.hpp"
#include "dualgraph/graph_jobs.hpp"
#include "dualgraph/shape_jobs.hpp"
#include "io/networks/network_file.hpp"
#include "jobs/build/size_guess.hpp"
#include "search/size_bounds.hpp"
#include "support/graphs.hpp"
#include "support/outcome.hpp"
#include "support/world.hpp"

namespace dualgraph::testing {
namespace {

Problem bench_problem(const std::string& name, const std::string& box) {
  Network network = read_network(data_file("bench/" + name + ".npz"));
  Domain domain = parse_box(box, network.inputs());
  return {std::move(network), std::move(domain)};
}

TEST(Estimate, IsExactForASmallGraph) {
  const EstimateResult result =
      estimate(bench_problem("random-2-8-8-1", "-1:1"), {}, World().context);
  EXPECT_NEAR(result.regions.low, 99, 1e-9);
  EXPECT_NEAR(result.regions.high, 99, 1e-9);
  EXPECT_NEAR(result.edges.value, 182, 1e-9);
}

TEST(Estimate, CountsWhereThatIsCheaperAndIsTheSameOnAnyRanks) {
  const Problem problem = bench_problem("random-4-16-16-16-1", "-1:1");
  const EstimateResult counted = estimate(problem, {}, World().context);
  EXPECT_EQ(counted.regions.low, 48403);
  EXPECT_EQ(counted.edges.high, 183224);

  // So small a population is cheaper than counting.
  const EstimateOptions few{.population = 16};
  const EstimateResult sampled = estimate(problem, few, World().context);
  EXPECT_LT(sampled.regions.low, 48403);
  EXPECT_GT(sampled.regions.high, 48403);
  EXPECT_EQ(sampled.regions.value, estimate(problem, few, {.threads = 3}).regions.value);
}

TEST(Estimate, IsCloseForABoundary) {
  const Problem problem = bench_problem("random-4-16-16-16-1", "-1:1");
  EXPECT_THROW(estimate(problem, {.level = 1}, World().context), InputError);
  EXPECT_EQ(estimate(problem, {.population = 16, .boundary = true, .level = 1e9}, World().context)
                .boundary->pieces.value,
            0);
  const EstimateOptions options{.boundary = true};
  const EstimateResult::Boundary guess =
      estimate(problem, options, World().context).boundary.value();
  const BoundaryResult::Pieces found =
      find_boundary(problem, {.count_only = true}, World().context).pieces.value();
  EXPECT_NEAR(guess.pieces.value / static_cast<double>(found.count), 1, 0.3);
  EXPECT_NEAR(guess.adjoining_pairs.value / static_cast<double>(found.adjoining_pairs), 1, 0.3);
  EXPECT_GT(guess.bytes.value, 16 * guess.adjoining_pairs.value);
  EXPECT_GT(guess.memory.value, 28 * guess.pieces.value);
  EXPECT_EQ(guess.pieces.value, estimate(problem, options, {.threads = 3}).boundary->pieces.value);
}

TEST(Estimate, IsCloseForALargeGraph) {
  // The counts are those of edge subdivision.
  const EstimateResult result =
      estimate(bench_problem("random-6-16-16-1", "-1:1"), {.population = 800}, World().context);
  EXPECT_NEAR(result.regions.value / 380994, 1, 0.25);
  EXPECT_NEAR(result.edges.value / 2079917, 1, 0.25);
  EXPECT_LT(result.regions.low, result.regions.value);
}

TEST(SizeGuess, RefusesOnlyWhatCannotFinish) {
  std::mt19937_64 engine(0);
  Rows rows(60, std::vector<double>(101));
  for (std::vector<double>& row : rows) {
    std::ranges::generate(row, [&] { return static_cast<double>(engine() % 2001) / 1000 - 1; });
  }
  const Network network = relu_network({rows});
  const auto outcome = [&](const Domain& domain) {
    return outcome_of([&] { refuse_if_hopeless({network, domain}); });
  };
  EXPECT_EQ(least_regions(network, Domain::unbounded(100)), 0x1p60);
  EXPECT_TRUE(outcome(Domain::unbounded(100)).starts_with("bad input: this job cannot finish"));
  EXPECT_EQ(outcome(Domain::cube(100, 0, 1e-3)), "done");
}

TEST(SizeGuess, SetsProgressAgainstAnEstimateAfterAWhile) {
  const Problem problem = bench_problem("random-3-16-16-1", "-1:1");
  // A job that has found few regions can only afford a rough estimate, so this one is taken to be
  // many times the graph.
  constexpr std::uint64_t copies = 2000;
  ShareGuess guess(problem, copies);
  const Tally half{4833 * copies / 2, 0.1};
  EXPECT_EQ(guess.share(half, 1, 1), 0.1);
  EXPECT_NEAR(guess.share(half, 3, 1), 0.5, 0.05);
}

}  // namespace
}  // namespace dualgraph::testing
