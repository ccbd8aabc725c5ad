#include "geometry/measures/measures.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "dualgraph/error.hpp"
#include "geometry/local_cell.hpp"
#include "geometry/measures/facets.hpp"
#include "geometry/witness/ball.hpp"
#include "geometry/witness/limits.hpp"
#include "support/problems.hpp"

namespace dualgraph::testing {
namespace {

constexpr double no_end = std::numeric_limits<double>::infinity();

TEST(Measures, OfATriangleAStripAndACorner) {
  // x = 0, y = 0, and 4 x + 3 y = 12.
  const Network network = relu_network({{{1, 0, 0}, {0, 1, 0}, {4, 3, -12}}});
  const Domain plane = Domain::unbounded(2);
  RegionMeter meter(network, plane);
  const Measures triangle = meter.measure(signs_from_text("110"));
  EXPECT_TRUE(triangle.is_bounded);
  EXPECT_NEAR(triangle.inradius, 1, 1e-9);
  EXPECT_NEAR(triangle.centre[0], 1, 1e-9);
  EXPECT_NEAR(*triangle.volume, 6, 1e-13);
  EXPECT_DOUBLE_EQ(triangle.jacobian_norm, std::numbers::sqrt2);
  const Measures corner = meter.measure(signs_from_text("111"));
  EXPECT_EQ(corner.inradius, no_end);
  EXPECT_EQ(corner.volume, no_end);
  EXPECT_EQ(facets_of(network, plane, signs_from_text("000")).size(), 2);

  const Network rails = relu_network({{{1, 1, 0}, {1, 1, -3000}}});
  const Measures strip = RegionMeter(rails, plane).measure(signs_from_text("10"));
  EXPECT_FALSE(strip.is_bounded);
  EXPECT_NEAR(strip.inradius, 1500 / std::numbers::sqrt2, 1e-6);
}

TEST(Measures, OfASliverAreRightToManyDigits) {
  const double width = 0x1p-46;
  const Network network = relu_network({{{1, 0, -0.5}, {1, 0, -0.5 - width}}});
  const Domain box = Domain::cube(2, 0, 3);
  const Measures sliver = RegionMeter(network, box).measure(signs_from_text("10"));
  EXPECT_NEAR(sliver.inradius / width, 0.5, 1e-8);
  EXPECT_NEAR(*sliver.volume / width, 3, 1e-12);
}

TEST(Measures, HaveVolumesThatAddUpToTheBox) {
  for_each_problem([](const Problem& problem, const SmallGraph& /*graph*/) {
    Domain box = Domain::cube(problem.network.inputs(), 0.25, 0.25);
    double expected = 1;
    for (std::size_t input = 0; input < std::min<std::size_t>(3, box.inputs()); ++input) {
      box.lower[input] = -1;
      box.upper[input] = static_cast<double>(input);
      expected *= box.upper[input] + 1;
    }
    RegionMeter meter(problem.network, box);
    double sum = 0;
    for (const std::string& region :
         collect_graph(*make_search(problem.network, box, Wanted::regions),
                       problem.network.neurons())
             .regions) {
      sum += *meter.measure(signs_from_text(region)).volume;
    }
    EXPECT_NEAR(sum, expected, 1e-11);
  });
}

TEST(Facets, IncludeTheDomainsWhereANeuronLiesOnOne) {
  const Network network = relu_network({{{1, 0, 0}, {0, 1, 0}, {1, 1, -1}}});
  Domain domain = Domain::cube(2, 0, 1);
  EXPECT_EQ(facets_of(network, domain, signs_from_text("110")).size(), 3);
  domain.half_spaces.assign(2, {{1, 1}, 1});
  const std::vector<Facet> facets = facets_of(network, domain, signs_from_text("110"));
  EXPECT_EQ(facets.size(), 3);
  EXPECT_EQ(std::ranges::count(facets, Facet::of_domain, &Facet::neuron), 3);
}

TEST(Facets, CloseEveryPolygonAndHoldEachEdgeTwice) {
  for_each_problem([](const Problem& problem, const SmallGraph& /*graph*/) {
    if (problem.network.inputs() != 2) {
      return;
    }
    const Domain square = Domain::cube(2, 0, 1);
    const SmallGraph graph =
        collect_graph(*make_search(problem.network, square, Wanted::regions_and_neighbours),
                      problem.network.neurons());
    std::size_t inner = 0;
    for (const std::string& region : graph.regions) {
      const std::vector<Facet> facets = facets_of(problem.network, square, signs_from_text(region));
      EXPECT_GE(facets.size(), 3);
      inner += facets.size() - std::ranges::count(facets, Facet::of_domain, &Facet::neuron);
    }
    EXPECT_EQ(inner, 2 * graph.edges.size());
  });
}

/// Whether the region reaches far beyond any vertex that such small networks have.
bool goes_far(const Problem& problem, SignView pattern) {
  for (std::size_t input = 0; input < problem.domain.inputs(); ++input) {
    for (const double far : {-1e150, 1e150}) {
      Domain beyond = problem.domain;
      (far > 0 ? beyond.lower : beyond.upper)[input] = far;
      try {
        if (beyond.lower[input] < beyond.upper[input] &&
            LocalCell(problem.network, beyond).enter(pattern, problem.network.neurons())) {
          return true;
        }
      } catch (const InputError&) {
        continue;  // The half-spaces end the domain before that.
      }
    }
  }
  return false;
}

TEST(Measures, AgreeWithExactArithmetic) {
  for_each_problem([](const Problem& problem, const SmallGraph& graph) {
    RegionMeter meter(problem.network, problem.domain);
    RegionLimits limits(problem.network, problem.domain);
    for (std::size_t row = 0; row < graph.regions.size(); row += 1 + graph.regions.size() / 4) {
      const SignVector pattern = signs_from_text(graph.regions[row]);
      const Measures measures = meter.measure(pattern);
      EXPECT_EQ(measures.is_bounded, !goes_far(problem, pattern)) << row;
      limits.follow(pattern);
      if (problem.domain.dimension() > 0) {
        const double radius = exact_largest_ball(limits.box(), limits.exact()).radius;
        EXPECT_TRUE(measures.inradius == no_end ? radius > 1e300
                                                : std::abs(measures.inradius / radius - 1) < 1e-6)
            << row << ": " << measures.inradius << " against " << radius;
      }
    }
  });
}

}  // namespace
}  // namespace dualgraph::testing
