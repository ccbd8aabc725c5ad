// The prover with its filter must answer just as it does in integers alone.
#include "verify/region_prover.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iostream>
#include <ranges>

#include "core/random.hpp"
#include "network/network.hpp"
#include "support/problems.hpp"
#include "support/random_networks.hpp"
#include "support/window_networks.hpp"

namespace dualgraph::testing {
namespace {

using verification::ProvenRegion;
using verification::RegionProver;

/// The pattern at a random point. It need not be a region's.
SignVector any_pattern(const Problem& problem, Random& random, std::vector<double>& point) {
  const Domain& domain = problem.domain;
  point.resize(domain.inputs());
  for (std::size_t input = 0; input < point.size(); ++input) {
    point[input] = std::clamp(random.between(-1, 1) / static_cast<double>(1 + random.below(8)),
                              domain.lower[input], domain.upper[input]);
  }
  const Fractions exact = Fractions::of(point);
  verification::Forms inputs{{}, exact.denominator};
  for (const Integer& numerator : exact.numerators) {
    inputs.rows.push_back({numerator});
  }
  SignVector pattern(words_for(problem.network.bits()));
  using State = verification::IntegerNetwork::State;
  const auto rectify = [&](std::size_t neuron, const verification::Form& value) {
    set_active(pattern, neuron, value[0] > 0);
    return value[0] > 0 ? State::active : State::inactive;
  };
  const auto choose = [&](const Choice& choice, std::span<const verification::Form> values) {
    const auto best = std::ranges::max_element(choice.members, {}, [&](std::size_t member) {
      return Integer(values[member][0] * (choice.takes_least ? -1 : 1));
    });
    choice.set_winner(pattern, best - choice.members.begin());
    return choice.winner(pattern);
  };
  verification::IntegerNetwork(problem.network).run(inputs, {rectify, choose});
  return pattern;
}

struct Tally {
  std::uint64_t regions = 0;
  std::uint64_t filtered = 0;  ///< those that needed no integers
};

/// Walks from region to region, and now and then to a pattern that may be none.
void compare_on_a_walk(const Problem& problem, std::uint64_t seed, Tally& tally) {
  RegionProver filtered(problem.network, problem.domain);
  RegionProver exact(problem.network, problem.domain, RegionProver::Arithmetic::exact);
  Random random(seed);
  std::vector<double> point;
  SignVector pattern = any_pattern(problem, random, point);
  for (int step = 0; step < 12; ++step) {
    const std::uint64_t exact_before = filtered.exact_regions();
    const std::optional<ProvenRegion> region = exact.prove(pattern);
    ASSERT_TRUE(filtered.prove(pattern) == region) << to_text(pattern, problem.network.bits());
    if (!region) {
      pattern = any_pattern(problem, random, point);
      continue;
    }
    ++tally.regions;
    tally.filtered += filtered.exact_regions() == exact_before ? 1 : 0;
    ASSERT_EQ(filtered.contains(pattern, *region, point), exact.contains(pattern, *region, point));
    if (region->neighbours.empty() || random.below(4) == 0) {
      flip(pattern, random.below(problem.network.bits()));
    } else {
      pattern = region->neighbours[random.below(region->neighbours.size())];
    }
  }
}

Problem as_problem(const RandomCase& random) {
  return {relu_network(random.layers), random.domain};
}

/// Rows are scaled to the edges of the range of doubles, or to where their products reach those.
Problem at_extreme_scales(std::uint64_t seed) {
  RandomCase random = degenerate_case(seed);
  Random dice(seed);
  const int exponent = std::array{1023, -1030, 520, -520, -250}[seed % 5];
  for (std::vector<double>& row : random.layers | std::views::join) {
    const double size = std::abs(std::ranges::max(row, {}, [](double at) { return std::abs(at); }));
    if (size > 0 && dice.below(3) > 0) {
      const int shift = exponent - std::ilogb(size);
      std::ranges::for_each(row, [&](double& entry) { entry = std::ldexp(entry, shift); });
    }
  }
  return as_problem(random);
}

Problem in_extreme_box(std::uint64_t seed) {
  const Network network = relu_network(degenerate_case(seed).layers);
  const double size = std::array{1e308, 1e150, 1e-150, 1e-320}[seed % 4];
  return {network, Domain::cube(network.inputs(), seed % 3 == 0 ? 0 : -size, size)};
}

/// Enough inputs for the orthant to leave out the box, which is small enough to matter.
Problem with_many_inputs(std::uint64_t seed) {
  RandomCase random = degenerate_case(seed);
  Random dice(seed);
  const std::size_t inputs = random.domain.inputs();
  const std::size_t more = 2 * random.layers.front().size() + 4;
  for (std::vector<double>& row : random.layers.front()) {
    row.insert(row.begin(), more, 0);
    std::generate_n(row.begin(), seed % 3 == 0 ? 0 : more, [&] { return dice.between(-0.1, 0.1); });
  }
  Domain domain = Domain::cube(more + inputs, -0.5, seed % 5 == 0 ? HUGE_VAL : 1);
  if (seed % 2 == 0) {
    domain.half_spaces.push_back({std::vector<double>(more + inputs, 1), 0.5});
  }
  return {relu_network(random.layers), domain};
}

Problem in_general_position(std::uint64_t seed) {
  const std::size_t inputs = std::array{2, 4, 14}[seed % 3];
  Domain domain = seed % 2 == 0 ? Domain::cube(inputs, -1, 1) : Domain::unbounded(inputs);
  if (seed % 5 == 0) {
    domain.half_spaces.push_back({std::vector<double>(inputs, 1), 0.5});
  }
  return {generic_network({inputs, 6, 8, 1}, seed), domain};
}

struct ProblemKind {
  const char* name;
  Problem (*make)(std::uint64_t seed);
  double least_filtered;  ///< of the regions, so that the filter is what is tested
};

class FilteredProver : public ::testing::TestWithParam<ProblemKind> {};

TEST_P(FilteredProver, AgreesWithIntegers) {
  Tally tally;
  for (std::uint64_t seed = 0; seed < random_cases() && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    compare_on_a_walk(GetParam().make(seed), seed, tally);
  }
  std::cout << tally.filtered << " of " << tally.regions << " regions needed no integers\n";
  EXPECT_GT(tally.regions, 3 * random_cases());
  EXPECT_GE(tally.filtered, GetParam().least_filtered * static_cast<double>(tally.regions));
}

INSTANTIATE_TEST_SUITE_P(
    Kinds, FilteredProver,
    ::testing::Values(
        ProblemKind{"generic", in_general_position, 0.98},
        ProblemKind{"shallow", [](std::uint64_t seed) { return as_problem(degenerate_case(seed)); },
                    0.2},
        ProblemKind{"deep", [](std::uint64_t seed) { return as_problem(deep_case(seed)); }, 0.02},
        ProblemKind{"branching",
                    [](std::uint64_t seed) {
                      const Domain domain = degenerate_case(seed).domain;
                      return Problem{branching_network(seed, domain.inputs()), domain};
                    },
                    0.2},
        ProblemKind{"windows", windowed_problem, 0.02},
        ProblemKind{"many_inputs", with_many_inputs, 0.2},
        ProblemKind{"extreme_scales", at_extreme_scales, 0.02},
        ProblemKind{"extreme_box", in_extreme_box, 0.05}),
    [](const ::testing::TestParamInfo<ProblemKind>& tested) { return tested.param.name; });

}  // namespace
}  // namespace dualgraph::testing
