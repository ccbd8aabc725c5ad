// Properties of small networks, against an exact program on each region.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "jobs/output_problems.hpp"
#include "support/graphs.hpp"

namespace dualgraph::testing {
namespace {

using Variable = Inequality::Variable;

CheckResult checked(const Network& network, const Property& property, bool all = false) {
  const std::optional<Store> store = all ? std::optional(Store()) : std::nullopt;
  return check_property(network, property, {.all = all, .store = store}, test_team());
}

void expect_verdict(const OutputOracle& oracle, const Property& property, const CheckResult& result,
                    bool is_met) {
  EXPECT_TRUE(result.is_complete);
  ASSERT_EQ(result.verdict, is_met ? Verdict::sat : Verdict::unsat);
  ASSERT_EQ(result.input.size(), is_met ? oracle.problem().network.inputs() : 0);
  if (!is_met) {
    return;
  }
  ASSERT_EQ(oracle.is_met_at(property, exactly(result.input)), result.exact_input.empty());
  if (result.exact_input.empty()) {
    EXPECT_EQ(result.outputs, nearest_doubles(*oracle.outputs_at(exactly(result.input))));
  } else {
    const RationalPoint fractions(result.exact_input.begin(), result.exact_input.end());
    EXPECT_TRUE(oracle.is_met_at(property, fractions));
    EXPECT_EQ(result.input, nearest_doubles(fractions));
  }
}

void expect_verdict(const OutputOracle& oracle, const Property& property, bool is_met) {
  expect_verdict(oracle, property, checked(oracle.problem().network, property), is_met);
}

class PropertyMaker {
 public:
  PropertyMaker(const OutputOracle& oracle, std::uint64_t seed)
      : oracle_(oracle), domain_(oracle.problem().domain), random_(seed, 5) {}

  std::vector<std::vector<Inequality>> alternatives() {
    std::vector<std::vector<Inequality>> all(1 + random_.below(2));
    for (std::vector<Inequality>& alternative : all) {
      alternative.resize(1 + random_.below(3));
      std::ranges::generate(alternative, [this] { return inequality(); });
    }
    return all;
  }

  /// A part of the domain, which may be flat or empty.
  Domain part() {
    Domain domain = domain_;
    const std::vector<double> first = grid_point(domain_, random_);
    const std::vector<double> second = grid_point(domain_, random_);
    for (std::size_t cuts = random_.below(3); cuts > 0; --cuts) {
      const std::size_t input = random_.below(domain.inputs());
      std::tie(domain.lower[input], domain.upper[input]) = std::minmax(first[input], second[input]);
      if (random_.below(8) == 0) {
        std::swap(domain.lower[input], domain.upper[input]);
      }
    }
    if (random_.below(3) == 0) {
      HalfSpace half{std::vector<double>(domain.inputs()), small_number() / 4};
      std::ranges::generate(half.normal, [this] { return small_number(); });
      domain.half_spaces.push_back(half);
      // The opposite one leaves a slab, a plane or nothing.
      std::ranges::transform(half.normal, half.normal.begin(), std::negate());
      domain.half_spaces.push_back({half.normal, std::min(small_number(), 1.0) / 4 - half.offset});
    }
    return domain;
  }

 private:
  double small_number() { return static_cast<double>(random_.below(5)) - 2; }

  /// An inequality that is tight at a point of the grid, up to rounding.
  Inequality inequality() {
    const RationalPoint point = exactly(grid_point(domain_, random_));
    const RationalPoint outputs =
        oracle_.outputs_at(point).value_or(RationalPoint(oracle_.problem().network.outputs()));
    Inequality made{{}, random_.below(3) == 0};
    Rational sum = 0;
    for (std::size_t terms = 1 + random_.below(3); terms > 0; --terms) {
      const bool is_input = random_.below(4) == 0;
      const RationalPoint& values = is_input ? point : outputs;
      const std::size_t index = random_.below(values.size());
      made.terms.push_back({small_number(), is_input ? Variable::input : Variable::output, index});
      sum += made.terms.back().coefficient * values[index];
    }
    made.terms.push_back({-nearest_double(sum), Variable::one, 0});
    return made;
  }

  const OutputOracle& oracle_;
  const Domain& domain_;
  Random random_;
};

bool is_finite_box(const Domain& domain) {
  return std::ranges::all_of(box_of(domain), &lp::Bounds::is_finite);
}

Rational volume_of_regions(const Problem& problem, const Patterns& patterns) {
  Rational volume = 0;
  for (const std::string& pattern : patterns) {
    volume += RationalRegion(problem, signs_from_text(pattern)).volume();
  }
  return volume;
}

void expect_all_regions(const OutputOracle& oracle, const Property& property) {
  const Problem& problem = oracle.problem();
  const Patterns expected = oracle.regions_meeting(property);
  const CheckResult result = checked(problem.network, property, true);
  expect_verdict(oracle, property, result, !expected.empty());
  EXPECT_EQ(result.regions, expected.size());
  EXPECT_EQ(patterns_in(result.datasets["regions/nsv"], problem.network.bits()), expected);

  const std::size_t dimension = problem.domain.dimension();
  if (dimension > 6 || (!is_finite_box(problem.domain) && problem.domain.half_spaces.empty())) {
    EXPECT_FALSE(result.volume_share);
  } else if (is_finite_box(problem.domain) && dimension > 0 && dimension <= 3) {
    const Rational whole =
        RationalRegion({Network({problem.network.inputs()}), problem.domain}, {}).volume();
    const Rational share = volume_of_regions(problem, expected) / whole;
    EXPECT_NEAR(result.volume_share.value_or(-1), share.get_d(), 1e-6);
  }
}

TEST(Check, AgreesWithAnExactProgramOnEachRegion) {
  std::map<bool, int> verdicts;
  for_each_oracle([&](const OutputOracle& oracle, std::uint64_t seed) {
    PropertyMaker maker(oracle, seed);
    for (const std::size_t cases : {1, 1, 2, 3}) {
      Property property;
      while (property.cases.size() < cases) {
        property.cases.push_back({maker.part(), maker.alternatives()});
      }
      const bool is_met = std::ranges::any_of(
          oracle.pieces(), [&](const Piece& piece) { return piece.meets(property); });
      expect_verdict(oracle, property, is_met);
      ++verdicts[is_met];
    }
  });
  EXPECT_GT(20 * verdicts[false], verdicts[true]);
  EXPECT_GT(20 * verdicts[true], verdicts[false]);
}

void expect_edge_of_range(const OutputOracle& oracle, std::size_t output, int sign) {
  const auto expect = [&](const Rational& level, bool is_strict, bool is_met) {
    SCOPED_TRACE((is_strict ? "above " : "at least ") + level.get_str());
    const Inequality inequality = reaching(output, sign, level, is_strict);
    expect_verdict(oracle, property_of(oracle.problem().domain, {inequality}), is_met);
  };
  const std::optional<Rational> extreme = oracle.highest(output, sign);
  if (!extreme) {
    expect(1e30, true, true);
    return;
  }
  const double below = rounded_down(*extreme);
  expect(below, false, true);
  expect(below, true, below < *extreme);
  expect(std::nextafter(below, lp::infinity), false, false);
  // Longer fractions cannot be written as sums of doubles.
  if (bit_length(extreme->get_den()) < 1500) {
    expect(*extreme, false, true);
    expect(*extreme, true, false);
  }
}

TEST(Check, MeetsAnExtremeButMissesTheNextDouble) {
  for_each_oracle([](const OutputOracle& oracle, std::uint64_t seed) {
    expect_edge_of_range(oracle, seed % oracle.problem().network.outputs(), seed % 5 < 2 ? -1 : 1);
  });
}

TEST(Check, FindsTheSummitOfALargeNetworkAndTheRegionsAroundIt) {
  for (const Problem& problem : large_problems()) {
    // Any level below the summit will do, so this one need not be trusted.
    const double level = 0.9 * find_range(problem, {}, test_team()).upper.at(0);
    const Patterns above = patterns_where_positive(problem, {excess_over(problem, 0, 1, level)});
    ASSERT_GT(above.size(), 1);
    const CheckResult all =
        checked(problem.network, property_of(problem.domain, {reaching(0, 1, level, true)}), true);
    EXPECT_EQ(patterns_in(all.datasets["regions/nsv"], problem.network.bits()), above);
    expect_edge_of_range({problem, above}, 0, 1);
  }
}

TEST(Check, ListsAllRegionsThatMeetAProperty) {
  for_each_oracle([](const OutputOracle& oracle, std::uint64_t seed) {
    const Domain& domain = oracle.problem().domain;
    PropertyMaker maker(oracle, seed);
    Property property;
    property.cases.push_back({domain, maker.alternatives()});
    if (seed % 2 == 0 && domain.half_spaces.empty()) {
      // The smallest box around these two is the domain, whose regions may reach into both.
      property.cases.push_back({domain, maker.alternatives()});
      property.cases[0].domain.upper[0] = std::clamp(0.0, domain.lower[0], domain.upper[0]);
      property.cases[1].domain.lower[0] = std::clamp(0.25, domain.lower[0], domain.upper[0]);
    }
    expect_all_regions(oracle, property);
  });
}

/// -|3 x - 1| - |y|, which is highest at (1/3, 0).
Network pyramid() {
  return Network::from_arrays(
      {{{{3, 0}, {-3, 0}, {0, 1}, {0, -1}}, {-1, 1, 0, 0}}, {{{-1, -1, -1, -1}}, {0}}});
}

TEST(Check, GivesFractionsForASinglePointThatNoDoublesHit) {
  for (const Domain& domain : {Domain::cube(2, -1, 1), Domain::unbounded(2)}) {
    const CheckResult result = checked(pyramid(), property_of(domain, {reaching(0, 1, 0)}), true);
    EXPECT_EQ(result.verdict, Verdict::sat);
    EXPECT_EQ(result.exact_input, (std::vector<std::string>{"1/3", "0"}));
    EXPECT_EQ(result.input, (std::vector{1.0 / 3, 0.0}));
    EXPECT_EQ(result.regions, 4);
  }
}

TEST(Check, TellsWhetherItsInputHoldsInSinglePrecision) {
  const Domain square = Domain::cube(2, -1, 1);
  const CheckResult roomy = checked(pyramid(), property_of(square, {reaching(0, 1, -1e-3)}));
  EXPECT_TRUE(roomy.holds_in_float32);
  ASSERT_EQ(roomy.input.size(), 2);
  EXPECT_LE(std::abs(3 * static_cast<float>(roomy.input[0]) - 1) +
                std::abs(static_cast<float>(roomy.input[1])),
            1e-3);

  // No float lies between these two levels.
  const CheckResult narrow = checked(
      pyramid(), property_of(square, {reaching(0, -1, 1 + 0x1p-40), reaching(0, 1, -1 - 0x1p-30)}));
  EXPECT_EQ(narrow.verdict, Verdict::sat);
  EXPECT_TRUE(narrow.exact_input.empty());
  EXPECT_FALSE(narrow.holds_in_float32);
}

TEST(Check, NeedsACaseAndAnAlternativeButNoInequality) {
  const Domain square = Domain::cube(2, -1, 1);
  Property property = property_of(square, {});
  EXPECT_EQ(checked(pyramid(), property).verdict, Verdict::sat);
  EXPECT_EQ(checked(pyramid(), property, true).regions, 4);
  property.cases[0].alternatives.clear();
  EXPECT_EQ(checked(pyramid(), property).verdict, Verdict::unsat);
  EXPECT_EQ(checked(pyramid(), {}).verdict, Verdict::unsat);
  const CheckResult empty = checked(pyramid(), property_of(Domain::cube(2, 1, 0), {}), true);
  EXPECT_EQ(empty.verdict, Verdict::unsat);
  EXPECT_EQ(empty.regions, 0);
}

}  // namespace
}  // namespace dualgraph::testing
