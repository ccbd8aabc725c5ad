// Certificates that are within a few roundings of failing, against rationals.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/random.hpp"
#include "lp/projection.hpp"

namespace dualgraph::lp {
namespace {

using Function = std::vector<Rational>;  ///< the constant, then the slopes

constexpr std::size_t variables = 5;

/// A number of either sign between 2^-`bits` and 1, which no double holds.
Rational any_size(Random& random, int bits) {
  return Rational(std::ldexp(random.between(-1, 1), -static_cast<int>(random.below(bits)))) / 3;
}

Function random_function(Random& random, int bits) {
  Function function(1 + variables);
  std::ranges::generate(function, [&] { return any_size(random, bits); });
  return function;
}

void add_multiple(Function& sum, const Rational& factor, const Function& function) {
  for (std::size_t column = 0; column < sum.size(); ++column) {
    sum[column] += factor * function[column];
  }
}

BallRow in_balls(const Function& function) {
  BallRow balls;
  for (const Rational& entry : function) {
    balls.push_back(rounded_quotient(entry.get_num(), entry.get_den()));
  }
  return balls;
}

void push(Constraints& constraints, const Function& function) {
  RoundedRows rows(1, function.size());
  for (std::size_t column = 0; const Rounded entry : in_balls(function)) {
    rows.set(0, column++, entry);
  }
  constraints.push(rows.row(0));
}

// Two rows nearly cancel. What is left has tiny weights on functions that are nearly dependent.
TEST(Projection, RefutesOnlyIfNoWeightIsPositive) {
  int refuted = 0;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    Random random(seed);
    std::vector<Function> functions{random_function(random, 4), random_function(random, 4)};
    add_multiple(functions.emplace_back(functions[0]), any_size(random, 30),
                 random_function(random, 4));
    const Rational scale = std::ldexp(1, std::array{0, 0, -400, 400, -1040}[seed % 5]);
    Function first(1 + variables);
    Function rest{any_size(random, 60), 0, 0, 0, 0, 0};
    bool has_positive_weight = rest[0] > 0;
    std::vector<BallRow> balls;
    for (const Function& function : functions) {
      const Rational weight = any_size(random, 60);
      has_positive_weight = has_positive_weight || weight > 0;
      add_multiple(rest, weight, function);
      add_multiple(first, scale * any_size(random, 2), function);
      balls.push_back(in_balls(function));
    }
    Function second(1 + variables);
    add_multiple(second, -1, first);
    add_multiple(second, scale, rest);

    Constraints constraints{std::vector<Bounds>(variables)};
    push(constraints, first);
    const double first_scale = constraints.last_scale();
    push(constraints, second);
    std::array multipliers{1.0, first_scale / constraints.last_scale()};
    auto projection = Projection::onto(balls, 0, constraints.stride());
    if (projection && projection->refute(constraints, multipliers) != Proof::none) {
      ++refuted;
      EXPECT_FALSE(has_positive_weight) << seed;
    }
  }
  EXPECT_GT(refuted, 5);
}

TEST(Constraints, AllowMirroringOnlyIfThePointStaysInside) {
  int allowed = 0;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    Random random(seed);
    Constraints constraints{std::vector<Bounds>(variables)};
    std::vector<double> point(constraints.stride());
    point[0] = 1;
    for (std::size_t column = 1; column <= variables; ++column) {
      point[column] = std::abs(any_size(random, 60).get_d());
    }
    const auto value_of = [&](const Function& row) {
      return std::inner_product(row.begin(), row.end(), point.begin(), Rational());
    };
    std::array rows{random_function(random, 8), random_function(random, 8)};
    for (Function& row : rows) {
      row[0] += abs(any_size(random, 60)) - value_of(row);
      push(constraints, row);
    }
    const double clearance = constraints.clearance(point);
    for (std::size_t column = 1; column <= variables; ++column) {
      if (constraints.allows_mirroring(column, point[column], clearance)) {
        ++allowed;
        for (const Function& row : rows) {
          EXPECT_TRUE(value_of(row) > 2 * row[column] * point[column]) << seed;
        }
      }
    }
  }
  EXPECT_GT(allowed, 500);
}

}  // namespace
}  // namespace dualgraph::lp
