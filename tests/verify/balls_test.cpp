#include "verify/balls.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <limits>

#include "core/random.hpp"

namespace dualgraph::testing {
namespace {

using verification::Ball;
using verification::Balls;
using verification::Summand;

/// After an overflow, a ball must claim nothing.
bool encloses(Ball ball, const Rational& value) {
  if (!std::isfinite(ball.radius)) {
    return !ball.is_positive() && !ball.is_negative() && !ball.is_zero();
  }
  return std::isfinite(ball.midpoint) && abs(value - ball.midpoint) <= ball.radius;
}

/// With an exponent up to `spread` either way, and sometimes 0.
double any_number(Random& random, int spread) {
  const int exponent = static_cast<int>(random.below(2 * spread + 1)) - spread;
  return random.below(6) == 0 ? 0 : std::ldexp(random.between(-1, 1), std::min(exponent, 1023));
}

TEST(Balls, EncloseQuotientsOfAnySize) {
  Random random(1);
  const auto any_integer = [&] {
    const Integer odd = Integer(std::ldexp(random.between(-1, 1), 90)) * 2 + 1;
    return Integer((odd << random.below(1300)) + random.below(1000));
  };
  for (int trial = 0; trial < 5000; ++trial) {
    const Integer numerator = any_integer();
    const Integer denominator = any_integer();
    ASSERT_TRUE(encloses(Ball::of(numerator, denominator), Rational(numerator) / denominator));
  }
  EXPECT_TRUE(Ball::of(0, 3).is_zero());
  EXPECT_TRUE(Ball::of(1, -3).is_negative());
  EXPECT_LT(Ball::of(1, 3).radius, 1e-15);
}

/// Each row is a sum of earlier ones. Half of the weights stand for a reciprocal.
void expect_sums_enclosed(Random& random, int spread) {
  constexpr std::size_t given = 6;
  Balls balls(given + 6, 1 + random.below(17));
  std::vector exact(balls.rows(), std::vector<Rational>(balls.columns()));
  for (std::size_t at = 0; at < given * balls.columns(); ++at) {
    const double value = any_number(random, spread);
    balls.set(at % given, at / given, Ball::of(value));
    exact[at % given][at / given] = value;
  }
  for (std::size_t row = given; row < balls.rows(); ++row) {
    std::vector<Summand> summands;
    for (std::size_t count = random.below(12); count > 0; --count) {
      const std::size_t source = random.below(row);
      if (const double number = any_number(random, spread); number != 0) {
        const bool divides = count % 2 == 0;
        summands.push_back({balls.row(source), divides ? 1 / number : number});
        const Rational weight = divides ? 1 / Rational(number) : Rational(number);
        for (std::size_t column = 0; column < balls.columns(); ++column) {
          exact[row][column] += weight * exact[source][column];
        }
      }
    }
    balls.set_to_sum(row, summands);
    for (std::size_t column = 0; column < balls.columns(); ++column) {
      ASSERT_TRUE(encloses(balls(row, column), exact[row][column])) << spread;
    }
  }
}

TEST(Balls, EncloseSumsThroughUnderflowAndOverflow) {
  Random random(2);
  for (const int spread : {0, 30, 300, 600, 1074}) {
    for (int trial = 0; trial < 200; ++trial) {
      expect_sums_enclosed(random, spread);
    }
  }
}

TEST(Balls, EncloseALongSumThatAlwaysRoundsOneWay) {
  Balls balls(2, 1);
  balls.set(0, 0, Ball::of(1));
  std::vector<Summand> summands(1001, {balls.row(0), 0x1p-53});
  summands.front().weight = 1;
  balls.set_to_sum(1, summands);
  EXPECT_EQ(balls(1, 0).midpoint, 1);
  EXPECT_TRUE(encloses(balls(1, 0), 1 + 1000 * Rational(0x1p-53)));
  EXPECT_LT(balls(1, 0).radius, 1e-12);
}

TEST(Balls, AreZeroOnlyIfEveryTermIs) {
  Balls balls(2, 3);
  balls.set(0, 1, Ball::of(0x1p-1074));
  balls.set(0, 2, Ball::of(1));
  balls.set_to_sum(1,
                   std::array<Summand, 2>{{{balls.row(0), 0x1p-1074}, {balls.row(0), -0x1p-1074}}});
  EXPECT_TRUE(balls(1, 0).is_zero());
  for (const std::size_t column : {1, 2}) {
    const Ball ball = balls(1, column);
    EXPECT_FALSE(ball.is_zero() || ball.is_positive() || ball.is_negative());
  }
}

TEST(Balls, HaveNoSignAfterAnOverflowOrANan) {
  using Limits = std::numeric_limits<double>;
  Balls balls(2, 1);
  for (const double weight : {Limits::max(), Limits::infinity(), Limits::quiet_NaN()}) {
    for (const double value : {2.0, -2.0, Limits::infinity(), Limits::quiet_NaN()}) {
      balls.set(0, 0, Ball::of(value));
      balls.set_to_sum(1, std::array{Summand{balls.row(0), weight}});
      const Ball ball = balls(1, 0);
      EXPECT_FALSE(ball.is_zero() || ball.is_positive() || ball.is_negative());
    }
  }
}

TEST(Balls, AllowForTheRoundingOfAPlainSum) {
  // 1 and a hundred times 2^-53 add up to 1 in doubles.
  EXPECT_FALSE(verification::exceeds_sum(1 + 100 * 0x1p-53, 1, 101));
  EXPECT_TRUE(verification::exceeds_sum(1 + 1e-13, 1, 101));
  EXPECT_FALSE(verification::exceeds_sum(1, std::nan(""), 1));
}

}  // namespace
}  // namespace dualgraph::testing
