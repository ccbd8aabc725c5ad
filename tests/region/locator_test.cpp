#include "arrangement/locator.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "region/measures/witness.hpp"
#include "support/graphs.hpp"
#include "support/random_networks.hpp"

namespace dualgraph::testing {
namespace {

std::string located(const Network& network, const Domain& domain,
                    const std::vector<double>& point) {
  SignVector pattern(words_for(network.bits()));
  RegionLocator(network, domain, domain_centre(domain)).locate(point, pattern);
  return to_text(pattern, network.bits());
}

TEST(Locator, MovesTowardsTheCentreAndThenAlongTheAxes) {
  const Network network =
      relu_network({{{1, 0, -1}, {-1, 0, 1}, {0, -1, 0}, {0, 1, 0}, {0, 0, 0}}});
  EXPECT_EQ(located(network, Domain::cube(2, -1, 1), {1, 0}), "01010");
  EXPECT_EQ(located(network, Domain::unbounded(2), {1, 0}), "10010");
  EXPECT_EQ(located(network, parse_box("-1:1,0:0", 2), {1, 0}), "01000");
}

TEST(Locator, MovesIntoABoxThatHoldsNoDouble) {
  for (const double lower : {1.0, 1 + 0x1p-52, 0.0, -5e-324}) {
    const double upper = std::nextafter(lower, 2);
    const Network network = relu_network({{{1, -lower}, {1, -upper}}});
    for (const double end : {lower, upper}) {
      EXPECT_EQ(located(network, Domain::cube(1, lower, upper), {end}), "10") << end;
    }
  }
  EXPECT_EQ(located(relu_network({{{1, -1.7e308}}}), parse_box("1.7e308:inf", 1), {1.7e308}), "1");
}

TEST(Locator, IsExactWhereTheForwardPassRounds) {
  // In doubles, 1 + 1e-20 - 1 is 0.
  EXPECT_EQ(located(relu_network({{{-1, 1e-20, 1}}}), Domain::unbounded(2), {1, 1}), "1");
}

TEST(Locator, GivesARegionForEveryPointOfACoarseGrid) {
  for (std::uint64_t seed = 100; seed < 200; ++seed) {
    auto [layers, domain] = degenerate_case(seed);
    domain.half_spaces.clear();
    const Network network = relu_network(layers);
    const auto regions = collect_graph(*make_search(network, domain), network.bits()).regions;
    std::mt19937_64 engine(seed);
    for (int trial = 0; trial < 10; ++trial) {
      std::vector<double> point;
      point.reserve(domain.inputs());
      for (std::size_t input = 0; input < domain.inputs(); ++input) {
        point.push_back(std::clamp(static_cast<double>(engine() % 3) - 1, domain.lower[input],
                                   domain.upper[input]));
      }
      ASSERT_TRUE(std::ranges::binary_search(regions, located(network, domain, point)))
          << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace dualgraph::testing
