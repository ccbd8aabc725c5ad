// What the four questions about outputs have in common: teams, time limits, stops and refusals.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "jobs/output_problems.hpp"
#include "support/contents.hpp"
#include "support/outcome.hpp"

namespace dualgraph::testing {
namespace {

/// Points of the domain.
Points grid_points(const OutputOracle& oracle, std::size_t tries) {
  const Domain& domain = oracle.problem().domain;
  Random random(8);
  std::vector<double> values;
  for (std::size_t attempt = 0; attempt < tries; ++attempt) {
    const std::vector<double> point = grid_point(domain, random);
    if (domain.half_spaces.empty() || oracle.outputs_at(exactly(point))) {
      values.insert(values.end(), point.begin(), point.end());
    }
  }
  return {values, domain.inputs()};
}

/// Every answer of the four jobs. A double is printed with all the digits that it needs.
Contents answers_in_full(const Problem& problem, const Points& points, Norm norm,
                         const Context& context) {
  Contents answers = contents_of(find_nearest_class(problem, points, {norm}, context).datasets);
  const RangeResult range = find_range(problem, {}, context);
  answers["range"] = fmt::format("{} {} {} {} {} {}", range.lower, range.upper, range.argmin,
                                 range.argmax, range.lowest_found, range.highest_found);
  const LipschitzResult steepest = find_lipschitz(problem, {norm}, context);
  answers["lipschitz"] = fmt::format("{} {} {} {}", steepest.lipschitz.value_or(-1), steepest.lower,
                                     steepest.upper, steepest.sign_vector);
  const double highest = std::min(range.upper[0], 100.0);
  const Property high =
      property_of(problem.domain, {reaching(0, 1, highest - std::abs(highest) / 16)});
  for (const CheckOptions& options : {CheckOptions(), {.all = true, .store = Store()}}) {
    const CheckResult found = check_property(problem.network, high, options, context);
    answers["check"] +=
        fmt::format("{} {} {} {} {} {}\n", found.input, found.outputs, found.exact_input,
                    found.holds_in_float32, found.regions, found.volume_share.value_or(-1));
    answers.merge(contents_of(found.datasets));
  }
  return answers;
}

void expect_same_on_any_team(const OutputOracle& oracle, Norm norm) {
  const Points points = grid_points(oracle, 3);
  const Contents alone = answers_in_full(oracle.problem(), points, norm, {.threads = 1});
  for (const std::size_t threads : {2, 3}) {
    EXPECT_EQ(answers_in_full(oracle.problem(), points, norm, test_team(threads)), alone)
        << threads << " threads";
  }
}

TEST(OutputJobs, GiveTheSameBitsOnAnyTeam) {
  for_each_oracle([](const OutputOracle& oracle, std::uint64_t seed) {
    // The output weights of these seeds are whole numbers, so that extremes tie.
    if (seed % 3 == 1) {
      expect_same_on_any_team(oracle, every_norm[seed / 3 % 3]);
    }
  });
}

TEST(OutputJobs, GiveTheSameBitsWhenTheyShareWork) {
  for (const Problem& problem : large_problems()) {
    expect_same_on_any_team({problem, {}}, Norm::two);
  }
}

void expect_at_most(const std::vector<double>& lower, const std::vector<double>& upper) {
  ASSERT_EQ(lower.size(), upper.size());
  for (std::size_t entry = 0; entry < lower.size(); ++entry) {
    EXPECT_LE(lower[entry], upper[entry]) << entry;
  }
}

/// The first time limit passes before any search can end. The others may or may not cut one short.
constexpr std::array short_limits{1e-9, 1e-3, 1e-2};

TEST(OutputJobs, ARangeThatIsCutShortEnclosesTheWholeOne) {
  for (const Problem& problem : large_problems()) {
    const RangeResult whole = find_range(problem, {}, test_team());
    for (const double limit : short_limits) {
      const RangeResult cut = find_range(problem, {.time_limit = limit}, test_team(2));
      EXPECT_TRUE(limit > short_limits[0] || !cut.is_complete);
      expect_at_most(cut.lower, whole.lower);
      expect_at_most(whole.lowest_found, cut.lowest_found);
      expect_at_most(cut.highest_found, whole.highest_found);
      expect_at_most(whole.upper, cut.upper);
    }
  }
}

TEST(OutputJobs, ALipschitzConstantThatIsCutShortIsEnclosed) {
  for (const Problem& problem : large_problems()) {
    for (const Norm norm : every_norm) {
      const LipschitzResult whole = find_lipschitz(problem, {norm}, test_team());
      for (const double limit : short_limits) {
        const LipschitzResult cut = find_lipschitz(problem, {norm, limit}, test_team(2));
        EXPECT_TRUE(limit > short_limits[0] || !cut.lipschitz);
        expect_at_most({cut.lower, whole.lower}, {whole.upper, cut.upper});
      }
    }
  }
}

TEST(OutputJobs, ADistanceThatIsCutShortIsEnclosed) {
  for (const Problem& problem : large_problems()) {
    const Points points = grid_points({problem, {}}, 6);
    const NearestResult whole = find_nearest_class(problem, points, {}, test_team());
    for (const double limit : short_limits) {
      const NearestResult cut =
          find_nearest_class(problem, points, {.time_limit = limit}, test_team(2));
      EXPECT_TRUE(limit > short_limits[0] || cut.unfinished > 0);
      EXPECT_EQ(std::ranges::count(cut.datasets["complete"].read<double>(), 0), cut.unfinished);
      expect_at_most(cut.distance_lower, whole.distance);
      expect_at_most(whole.distance_lower, cut.distance);
    }
  }
}

TEST(OutputJobs, ACheckThatIsCutShortDoesNotGuess) {
  for (const Problem& problem : large_problems()) {
    const double top = find_range(problem, {}, test_team()).upper[0];
    const Property missed = property_of(problem.domain, {reaching(0, 1, top, true)});
    const Property met = property_of(problem.domain, {reaching(0, 1, 0.95 * top)});
    const CheckResult whole = check_property(problem.network, met, {.all = true}, test_team());
    for (const double limit : short_limits) {
      const CheckResult none =
          check_property(problem.network, missed, {.time_limit = limit}, test_team(2));
      EXPECT_TRUE(limit > short_limits[0] || !none.is_complete);
      EXPECT_EQ(none.verdict, none.is_complete ? Verdict::unsat : Verdict::unknown);
      const CheckResult some = check_property(problem.network, met, {true, limit}, test_team(2));
      EXPECT_NE(some.verdict, Verdict::unsat);
      EXPECT_LE(some.regions, whole.regions);
      EXPECT_TRUE(!some.is_complete || some.regions == whole.regions);
    }
  }
}

TEST(OutputJobs, CanBeStoppedInTheMiddleOfASearch) {
  // No job could finish on this network.
  const Problem huge = generic_problem({12, 60, 60, 60, 2}, 1);
  const Property never = property_of(huge.domain, {reaching(0, 1, 1), reaching(0, -1, -1, true)});
  int requests = 0;
  Context context = test_team(2);
  context.should_stop = [&] { return ++requests > 3; };
  const Points corner(huge.domain.upper, 12);
  for (const auto& [name, job] : std::map<std::string, std::function<void()>>{
           {"check", [&] { check_property(huge.network, never, {}, context); }},
           {"range", [&] { find_range(huge, {}, context); }},
           {"lipschitz", [&] { find_lipschitz(huge, {}, context); }},
           {"nearest", [&] { find_nearest_class(huge, corner, {}, context); }}}) {
    requests = 0;
    try {
      job();
      ADD_FAILURE() << name << " was not stopped";
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::stopped) << name << ": " << error.what();
    }
  }
}

class OutputRefusals : public ::testing::Test {
 protected:
  static void expect_refusal(const std::string& cause, const std::function<void()>& job) {
    const std::string outcome = outcome_of(job);
    EXPECT_TRUE(outcome.starts_with("bad input: ")) << outcome;
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, cause, outcome);
  }

  Problem problem_ = generic_problem({2, 3, 2}, 1);
  Property property_ = property_of(problem_.domain, {reaching(0, 1, 0)});
  Points origin_{{0, 0}, 2};
  Context context_ = test_team();
};

TEST_F(OutputRefusals, ADroppedEndingChangesTheValuesButNotTheClass) {
  Problem logits = problem_;
  logits.network.set_dropped_ending("Softmax");
  expect_refusal("Softmax", [&] { check_property(logits.network, property_, {}, context_); });
  expect_refusal("Softmax", [&] { find_range(logits, {}, context_); });
  expect_refusal("Softmax", [&] { find_range(problem_, {.minus = logits.network}, context_); });
  expect_refusal("Softmax", [&] { find_lipschitz(logits, {}, context_); });
  EXPECT_EQ(find_nearest_class(logits, origin_, {}, context_).distance,
            find_nearest_class(problem_, origin_, {}, context_).distance);
}

TEST_F(OutputRefusals, DomainsAndPointsMustFit) {
  const Domain line{{-1, -1}, {1, 1}, {{{1, 1}, 0}, {{-1, -1}, 0}}};
  for (const Domain& domain :
       {Domain::cube(3, -1, 1), Domain::cube(2, 1, -1), Domain::cube(2, 0, NAN), line}) {
    SCOPED_TRACE(::testing::PrintToString(domain.upper));
    const Problem unfit{problem_.network, domain};
    expect_refusal("", [&] { find_range(unfit, {}, context_); });
    expect_refusal("", [&] { find_lipschitz(unfit, {}, context_); });
    expect_refusal("", [&] { find_nearest_class(unfit, origin_, {}, context_); });
  }
  expect_refusal("3 values", [&] { find_nearest_class(problem_, {{0, 0, 0}, 3}, {}, context_); });
  expect_refusal("outside", [&] { find_nearest_class(problem_, {{0, 2}, 2}, {}, context_); });
}

TEST_F(OutputRefusals, APropertyMustFit) {
  using enum Inequality::Variable;
  const auto check = [&](const Domain& domain, Inequality::Term term) {
    check_property(problem_.network, property_of(domain, {Inequality{{term}}}), {}, context_);
  };
  expect_refusal("input", [&] { check(Domain::cube(3, 0, 1), {1, output, 0}); });
  expect_refusal("", [&] { check(Domain::cube(2, 0, NAN), {1, output, 0}); });
  expect_refusal("", [&] { check({{0, 0}, {1, 1}, {{{1}, 0}}}, {1, output, 0}); });
  expect_refusal("", [&] { check(problem_.domain, {1, input, 2}); });
  expect_refusal("", [&] { check(problem_.domain, {1, output, 2}); });
  expect_refusal("", [&] { check(problem_.domain, {NAN, output, 0}); });
  expect_refusal("", [&] { check(problem_.domain, {lp::infinity, one, 0}); });
}

TEST_F(OutputRefusals, OptionsMustFit) {
  for (const double limit : {-1.0, static_cast<double>(NAN)}) {
    const std::string name = "`time_limit`";
    expect_refusal(name,
                   [&] { check_property(problem_.network, property_, {false, limit}, context_); });
    expect_refusal(name, [&] { find_range(problem_, {.time_limit = limit}, context_); });
    expect_refusal(name, [&] { find_lipschitz(problem_, {.time_limit = limit}, context_); });
    expect_refusal(name,
                   [&] { find_nearest_class(problem_, origin_, {.time_limit = limit}, context_); });
  }
  expect_refusal(
      "`all`", [&] { check_property(problem_.network, property_, {.store = Store()}, context_); });
  expect_refusal("`target`",
                 [&] { find_nearest_class(problem_, origin_, {.target = 2}, context_); });
  for (const Shape& widths : {Shape{3, 3, 2}, Shape{2, 3, 1}}) {
    const RangeOptions options{.minus = generic_problem(widths, 1).network};
    expect_refusal("`minus`", [&] { find_range(problem_, options, context_); });
  }
}

}  // namespace
}  // namespace dualgraph::testing
