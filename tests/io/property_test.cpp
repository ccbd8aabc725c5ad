#include <fmt/format.h>
#include <gtest/gtest.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <random>
#include <set>

#include "core/exact.hpp"
#include "dualgraph/files.hpp"
#include "io/domains/domain_file.hpp"
#include "support/outcome.hpp"
#include "support/scratch_folder.hpp"

namespace dualgraph::testing {
namespace {

/// X_0, X_1, Y_0 and Y_1.
using Assignment = std::array<Rational, 4>;

constexpr std::string_view two_by_two =
    "(declare-const X_0 Real) (declare-const X_1 Real) (declare-const Y_0 Real) "
    "(declare-const Y_1 Real)";

Property property_of(const std::string& assertions) {
  return parse_vnnlib_property(std::string(two_by_two) + assertions, Network({2}));
}

bool holds_at(const Inequality& inequality, const Assignment& at) {
  Rational sum;
  for (const auto& [coefficient, variable, index] : inequality.terms) {
    const std::size_t place = index + (variable == Inequality::Variable::output ? 2 : 0);
    sum += Rational(coefficient) * (variable == Inequality::Variable::one ? 1 : at.at(place));
  }
  return inequality.is_strict ? sum < 0 : sum <= 0;
}

bool holds_at(const Domain& domain, const Assignment& at) {
  for (std::size_t input = 0; input < 2; ++input) {
    const double lower = domain.lower[input];
    const double upper = domain.upper[input];
    if ((lower != -HUGE_VAL && at[input] < lower) || (upper != HUGE_VAL && at[input] > upper)) {
      return false;
    }
  }
  return std::ranges::all_of(domain.half_spaces, [&](const HalfSpace& half) {
    return at[0] * half.normal[0] + at[1] * half.normal[1] <= half.offset;
  });
}

bool holds_at(const Property& property, const Assignment& at) {
  const auto is_met = [&](const std::vector<Inequality>& alternative) {
    return std::ranges::all_of(alternative, [&](const auto& each) { return holds_at(each, at); });
  };
  return std::ranges::any_of(property.cases, [&](const Property::Case& each) {
    return holds_at(each.domain, at) && std::ranges::any_of(each.alternatives, is_met);
  });
}

template <class Value>
struct Spelled {
  std::string text;
  std::function<Value(const Assignment&)> value;
};

Spelled<Rational> random_term(std::mt19937& random, unsigned depth) {
  if (depth == 0) {
    const std::size_t place = random() % 6;
    const int number = static_cast<int>(random() % 3) - 1;
    if (place < 4) {
      return {fmt::format("{}_{}", place < 2 ? 'X' : 'Y', place % 2),
              [=](const Assignment& at) { return at[place]; }};
    }
    return {std::to_string(number), [=](const Assignment&) { return Rational(number); }};
  }
  const auto a = random_term(random, depth - 1);
  const auto b = random_term(random, 0);
  const std::vector<Spelled<Rational>> choices{
      {"(+ " + a.text + " " + b.text + ")",
       [=](const Assignment& at) -> Rational { return a.value(at) + b.value(at); }},
      {"(- " + a.text + " 1 " + b.text + ")",
       [=](const Assignment& at) -> Rational { return a.value(at) - 1 - b.value(at); }},
      {"(* (- 3) " + a.text + ")",
       [=](const Assignment& at) -> Rational { return -3 * a.value(at); }},
      {"(/ " + a.text + " 3)", [=](const Assignment& at) -> Rational { return a.value(at) / 3; }}};
  return choices[random() % choices.size()];
}

Spelled<bool> random_comparison(std::mt19937& random) {
  const auto a = random_term(random, random() % 3);
  const auto b = random_term(random, 0);
  const auto c = random_term(random, 0);
  const std::string two = a.text + " " + b.text;
  const std::vector<Spelled<bool>> choices{
      {"(<= " + two + ")", [=](const auto& at) { return a.value(at) <= b.value(at); }},
      {"(> " + two + ")", [=](const auto& at) { return a.value(at) > b.value(at); }},
      {"(>= " + two + ")", [=](const auto& at) { return a.value(at) >= b.value(at); }},
      {"(= " + two + ")", [=](const auto& at) { return a.value(at) == b.value(at); }},
      {"(!= " + two + ")", [=](const auto& at) { return a.value(at) != b.value(at); }},
      {"(< " + two + " " + c.text + ")",
       [=](const auto& at) { return a.value(at) < b.value(at) && b.value(at) < c.value(at); }},
      {"(distinct " + two + " " + c.text + ")", [=](const auto& at) {
         return std::set{a.value(at), b.value(at), c.value(at)}.size() == 3;
       }}};
  return choices[random() % choices.size()];
}

Spelled<bool> random_assertion(std::mt19937& random, unsigned depth) {
  if (depth == 0) {
    return random_comparison(random);
  }
  const auto p = random_assertion(random, depth - 1);
  const auto q = random_assertion(random, random() % depth);
  const std::string two = p.text + " " + q.text;
  const std::vector<Spelled<bool>> choices{
      {"(and " + two + " true)", [=](const auto& at) { return p.value(at) && q.value(at); }},
      {"(or false " + two + ")", [=](const auto& at) { return p.value(at) || q.value(at); }},
      {"(=> " + two + ")", [=](const auto& at) { return !p.value(at) || q.value(at); }},
      {"(not " + p.text + ")", [=](const auto& at) { return !p.value(at); }}};
  return choices[random() % choices.size()];
}

TEST(PropertyFile, MeansWhatItsFormulaSays) {
  std::mt19937 random(1);
  int met = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const Spelled<bool> formula = random_assertion(random, trial % 4);
    const Property property = property_of("(assert " + formula.text + ")");
    for (int point = 0; point < 40; ++point) {
      // Thirds often lie on a border, and there they are no doubles.
      Assignment at;
      std::ranges::generate(at, [&] { return Rational(Rational(random() % 7) / 3 - 1); });
      ASSERT_EQ(holds_at(property, at), formula.value(at)) << formula.text;
      met += formula.value(at) ? 1 : 0;
    }
  }
  EXPECT_NEAR(met, 6000, 2000);
}

TEST(PropertyFile, PutsIntoTheDomainWhatThatExpresses) {
  const Property plain = property_of(
      "(assert (<= 0.1 X_0 1)) (assert (= (* 2 X_1) 1)) (assert (>= (+ X_0 (* 3 X_1)) 2))");
  ASSERT_EQ(plain.cases.size(), 1);
  EXPECT_TRUE(plain.cases[0].domain == Domain({0.1, 0.5}, {1, 0.5}, {{{-1, -3}, -2}}));
  EXPECT_TRUE(plain.cases[0].alternatives == std::vector<std::vector<Inequality>>(1));

  // The nearest double to a third lies below it.
  const Property rounded = property_of("(assert (= (* 3 X_0) 1)) (assert (< X_1 2))");
  EXPECT_TRUE(rounded.cases.at(0).domain ==
              Domain({1.0 / 3, -HUGE_VAL}, {std::nextafter(1.0 / 3, 1), 2}, {}));
  EXPECT_EQ(rounded.cases[0].alternatives.at(0).size(), 3);
}

TEST(PropertyFile, RoundsOnlyItsLiterals) {
  const Rational step(0x1p-1000);
  for (const auto& [term, value] : std::vector<std::pair<std::string, Rational>>{
           {"(+ 0.1 0.2)", Rational(0.1) + Rational(0.2)},
           {"(/ 1 0.1 7)", 1 / Rational(0.1) / 7},
           {"(+ 1e200 1e-200)", Rational(1e200) + Rational(1e-200)},
           {"(* 1e300 1e200)", Rational(1e300) * Rational(1e200)},
           {"(* -1e300 1e200)", Rational(-1e300) * Rational(1e200)},
           {"(* 1e-300 1e-200)", Rational(1e-300) * Rational(1e-200)}}) {
    for (const char* variable : {"X_0", "Y_0", "(+ X_0 X_1)"}) {
      const Property property = property_of(fmt::format("(assert (= {} {}))", variable, term));
      for (const int steps : {-1, 0, 1}) {
        const Rational near = value * (1 + steps * step);
        EXPECT_EQ(holds_at(property, {near, 0, near, 0}), steps == 0) << variable << term;
      }
    }
  }
}

TEST(PropertyFile, JoinsBranchesWithOneDomainAndDropsEmptyOnes) {
  const Property property = property_of(R"((assert (<= 0 X_0 4))
      (assert (or (and (<= X_0 1) (<= Y_0 0)) (>= X_0 5) (and (<= X_0 2) (<= X_0 1) (<= Y_1 0))
                  (and (<= X_0 1) (<= X_0 3) (<= Y_0 0)) (<= X_0 inf))))");
  ASSERT_EQ(property.cases.size(), 2);
  EXPECT_EQ(describe(property.cases[0].domain), "[0, 1] x [-inf, inf]");
  EXPECT_EQ(property.cases[0].alternatives.size(), 2);
  EXPECT_EQ(describe(property.cases[1].domain), "[0, 4] x [-inf, inf]");
  for (const std::string never : {"(<= 1 X_0 0)", "(< X_0 X_0)", "(>= Y_0 inf)", "(or)"}) {
    EXPECT_TRUE(property_of("(assert " + never + ")").cases.empty()) << never;
  }
}

TEST(PropertyFile, ReadsVersion2AndGzip) {
  const ScratchFolder folder;
  const std::filesystem::path path = folder.path() / "property.gz";
  gzFile file = gzopen(path.c_str(), "w");
  gzputs(file, R"((vnnlib-version <2.0>)
      (declare-network n (declare-input X float32 [1, 2]) (declare-hidden H float32 [3] "relu")
                         (declare-output a float32 []) (declare-output b float32 [1, 1]))
      (assert (== X[0, 1] 2.0)) (assert (> a (+ b[0,0] X[0,0]))))");
  gzclose(file);
  const Property property = read_property(path, Network({2}), {});
  const Property expected = property_of("(assert (= X_1 2)) (assert (> Y_0 (+ Y_1 X_0)))");
  EXPECT_TRUE(property.cases.at(0).domain == expected.cases.at(0).domain);
  EXPECT_TRUE(property.cases[0].alternatives == expected.cases[0].alternatives);
  EXPECT_EQ(property.files, std::vector{path});
}

TEST(PropertyFile, RefusesWhatItCannotHonour) {
  for (const auto& [text, cause] : std::vector<std::array<std::string, 2>>{
           {"(declare-const X_2 Real)", "declares 3 inputs, but the network has 2"},
           {"(declare-const Y_2 Real)", "declares 3 outputs, but the network has 2"},
           {"(declare-const Y_1 Int)", "'Int'"},
           {"(declare-const Y_a Real)", "'Y_a' is neither"},
           {"(assert (<= Y_2 0))", "'Y_2' is neither a number nor a declared variable"},
           {"(assert (<= Y_2 inf))", "'Y_2' is neither"},
           {"(assert (<= (* Y_0 X_0) 0))", "not linear"},
           {"(assert (<= (/ 1 Y_0) 0))", "not linear"},
           {"(assert (<= (abs Y_0) 0))", "'abs'"},
           {"(assert (<= (/ Y_0 0) 0))", "divides by zero"},
           {"(assert (<= (+ Y_0 inf) 0))", "overflows"},
           {"(assert (<= Y_0 nan))", "'nan'"},
           {"(assert (<= (* 1e-300 1e-300 Y_0) 1e300))", "too far apart"},
           {"(assert (xor (<= Y_0 0) (<= Y_1 0)))", "'xor'"},
           {"(assert (<= Y_0))", "'<='"},
           {"(assert Y_0)", "'Y_0'"},
           {"(define-fun a () Real 1)", "'define-fun'"},
           {"(assert (<= Y_0 1)", "never closed"}}) {
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, cause,
                        outcome_of([&given = text] { return property_of(given); }));
  }
  for (const auto& [text, cause] : std::vector<std::array<std::string, 2>>{
           {"(declare-input X Real [3,2]))", "shape"},
           {"(declare-input X Real [6]) (declare-output Y Real [5]))", "declares 5 outputs"},
           {R"((declare-input X Real [6]) (declare-output Y Real [6] "inner")))", "unknown option"},
           {R"((declare-hidden H Real [1] "h")) (assert (< H[0] 1)))", "hidden tensor"},
           {") (declare-network m (equal-to n))", "second network"}}) {
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, cause, outcome_of([&given = text] {
                          return parse_vnnlib_property("(declare-network n " + given,
                                                       Network({2, 3}));
                        }));
  }
}

TEST(PropertyFile, ReadsManyBranchesButNoHugeProduct) {
  std::string strips;
  std::string choices;
  for (int strip = 0; strip < 5000; ++strip) {
    strips += fmt::format("(and (<= {} X_0 {}) (or (<= Y_0 0) (<= Y_1 0)))", strip, strip + 1);
    choices += fmt::format("(assert (!= Y_0 {}))", strip);
  }
  const Property property = property_of("(assert (or " + strips + "))");
  ASSERT_EQ(property.cases.size(), 5000);
  EXPECT_EQ(describe(property.cases.back().domain), "[4999, 5000] x [-inf, inf]");
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "above the limit",
                      outcome_of([&] { return property_of(choices); }));
}

TEST(PropertyFile, KeepsOneBoxForManyClassesButNotVeryManyLargeBoxes) {
  constexpr std::size_t inputs = 3072;
  std::string box;
  std::string classes;
  std::string pixels;
  for (std::size_t index = 0; index < inputs; ++index) {
    box += fmt::format(
        "(declare-const X_{0} Real) (declare-const Y_{0} Real) (assert (<= 0 X_{0} 1))", index);
    classes += fmt::format("(> Y_{} Y_0)", index);
    pixels += fmt::format("(= X_{0} 0) (= X_{0} 1)", index);
  }
  const auto with = [&](const std::string& choices) {
    return parse_vnnlib_property(box + "(assert (or " + choices + "))", Network({inputs}));
  };
  EXPECT_EQ(with(classes).cases.at(0).alternatives.size(), inputs - 1);
  EXPECT_PRED_FORMAT2(::testing::IsSubstring, "256 MiB", outcome_of([&] { return with(pixels); }));
}

}  // namespace
}  // namespace dualgraph::testing
