#include "lp/exact_least_norm.hpp"

#include <gtest/gtest.h>

#include <random>

#include "lp/system.hpp"

namespace dualgraph::testing {
namespace {

// A point x of a convex set is the shortest just if no point y of it has x . y below x . x.
TEST(ExactLeastNorm, IsOptimalWhateverTheGuess) {
  constexpr std::size_t dimension = 4;
  int moved = 0;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 engine(seed);
    ExactRows rows{{std::vector<Integer>((1 + seed % 6) * (1 + dimension))}, 1 + dimension};
    std::ranges::generate(rows.numerators, [&] { return static_cast<int>(engine() % 5) - 2; });
    lp::System system({{-0.5, 0}, {-1, 1}, {0, 2}, {-0.25, 3}}, rows);
    if (!system.has_interior(lp::usual_margin)) {
      continue;
    }
    const lp::Rooms rooms{Rational(1, 2), 0, 1, 1, 0, 2, Rational(1, 4), 3};
    std::vector<std::size_t> guess(seed % 7);
    std::ranges::generate(guess, [&] { return engine() % (rows.size() + rooms.size()); });
    const std::vector<Rational> shortest = lp::exact_least_norm(rows, rooms, guess);
    EXPECT_EQ(shortest, lp::exact_least_norm(rows, rooms, {}));
    std::vector<Rational> objective{0};
    for (const Rational& coordinate : shortest) {
      objective.front() += coordinate * coordinate;
      objective.emplace_back(-coordinate);
    }
    EXPECT_EQ(system.maximise(objective, 0).exact, 0);
    moved += objective.front() > 0 ? 1 : 0;
  }
  EXPECT_GT(moved, 50);
}

}  // namespace
}  // namespace dualgraph::testing
