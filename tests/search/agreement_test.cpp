// Every cell that rounds against the run in rationals, on seeded degenerate networks.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <random>
#include <ranges>

#include "support/problems.hpp"
#include "support/random_networks.hpp"
#include "support/window_networks.hpp"

namespace dualgraph::testing {
namespace {

constexpr std::array<std::pair<CellKind, const char*>, 4> rounding_kinds{
    {{CellKind::fastest, "default"},
     {CellKind::dictionary, "dictionary"},
     {CellKind::sandwich, "sandwich"},
     {CellKind::vertex, "vertex"}}};

struct Family {
  const char* name;
  Problem (*make)(std::uint64_t seed);
  /// For each of the rounding kinds: the share of the problems that it must take.
  std::array<double, rounding_kinds.size()> least_shares;
};

Problem problem_of(const RandomCase& random) {
  return {relu_network(random.layers), random.domain};
}

Problem in_lopsided_box(std::uint64_t seed) {
  const RandomCase random = degenerate_case(~seed);
  const Network network = relu_network((seed % 4 < 2 ? random : with_own_inputs(random)).layers);
  return {network, Domain::cube(network.inputs(), -1.1, seed % 2 == 0 ? 0.9 : 3.3)};
}

Problem with_branches(std::uint64_t seed) {
  const Domain domain = degenerate_case(seed).domain;
  return {branching_network(seed, domain.inputs()), domain};
}

/// Half of the neurons are scaled to the edge of overflow, or to subnormal numbers.
Problem with_extreme_neurons(std::uint64_t seed) {
  RandomCase random = degenerate_case(seed + (std::uint64_t{1} << 32));
  std::mt19937_64 engine(seed);
  for (std::vector<double>& row : random.layers | std::views::join) {
    const double size = std::abs(std::ranges::max(row, {}, [](double at) { return std::abs(at); }));
    if (size > 0 && engine() % 2 == 0) {
      const int shift = (seed % 2 == 0 ? 1023 : -1030) - std::ilogb(size);
      std::ranges::for_each(row, [&](double& entry) { entry = std::ldexp(entry, shift); });
    }
  }
  return problem_of(random);
}

class Agreement : public ::testing::TestWithParam<Family> {};

TEST_P(Agreement, WithRationals) {
  std::array<double, rounding_kinds.size()> taken{};
  std::size_t unbounded = 0;
  for (std::uint64_t seed = 0; seed < random_cases(); ++seed) {
    const Problem problem = GetParam().make(seed);
    const Network& network = problem.network;
    const Domain& domain = problem.domain;
    const auto expected = graph_with(CellKind::rational, network, domain);
    for (std::size_t kind = 0; kind < taken.size(); ++kind) {
      if (const auto graph = graph_with(rounding_kinds[kind].first, network, domain)) {
        ASSERT_TRUE(graph == expected) << rounding_kinds[kind].second << ", seed " << seed;
        ++taken[kind];
      }
    }
    const auto is_infinite = [](double bound) { return std::isinf(bound); };
    unbounded += std::ranges::any_of(domain.lower, is_infinite) ||
                         std::ranges::any_of(domain.upper, is_infinite)
                     ? 1
                     : 0;
  }
  std::cout << random_cases() << " networks, " << unbounded << " unbounded";
  for (std::size_t kind = 0; kind < taken.size(); ++kind) {
    std::cout << "; " << rounding_kinds[kind].second << ' ' << taken[kind];
    EXPECT_GE(taken[kind], GetParam().least_shares[kind] * static_cast<double>(random_cases()));
  }
  std::cout << '\n';
}

INSTANTIATE_TEST_SUITE_P(
    Families, Agreement,
    ::testing::Values(Family{"shallow",
                             [](std::uint64_t seed) { return problem_of(degenerate_case(seed)); },
                             {1, 1, 0.02, 0.8}},
                      Family{"deep",
                             [](std::uint64_t seed) { return problem_of(deep_case(seed)); },
                             {1, 1, 0.02, 0.8}},
                      Family{"wide",
                             [](std::uint64_t seed) {
                               return problem_of(with_own_inputs(degenerate_case(seed)));
                             },
                             {1, 1, 0.75, 0.6}},
                      Family{"lopsided", in_lopsided_box, {1, 1, 0.3, 0.6}},
                      Family{"extreme", with_extreme_neurons, {1, 1, 0, 0.8}},
                      Family{"branching", with_branches, {1, 1, 0.02, 0.8}},
                      Family{"windows", windowed_problem, {1, 1, 0, 0.5}}),
    [](const ::testing::TestParamInfo<Family>& tested) { return tested.param.name; });

}  // namespace
}  // namespace dualgraph::testing
