#include "region/measures/measures.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

#include "region/region.hpp"
#include "support/problems.hpp"

namespace dualgraph::testing {
namespace {

constexpr double no_end = std::numeric_limits<double>::infinity();

TEST(Measures, OfATriangleAStripAndACorner) {
  // x = 0, y = 0, and 4 x + 3 y = 12.
  const Network network = relu_network({{{1, 0, 0}, {0, 1, 0}, {4, 3, -12}}});
  const Domain plane = Domain::unbounded(2);
  Region view(network, plane);
  const Measures triangle = view.move_to(signs_from_text("110")).measures();
  EXPECT_TRUE(triangle.is_bounded);
  EXPECT_NEAR(triangle.inradius, 1, 1e-9);
  EXPECT_NEAR(triangle.centre[0], 1, 1e-9);
  EXPECT_NEAR(*triangle.volume, 6, 1e-13);
  EXPECT_DOUBLE_EQ(triangle.jacobian_norm, std::numbers::sqrt2);
  const Measures corner = view.move_to(signs_from_text("111")).measures();
  EXPECT_EQ(corner.inradius, no_end);
  EXPECT_EQ(corner.volume, no_end);
  EXPECT_EQ(Region(network, plane).move_to(signs_from_text("000")).facets().size(), 2);

  const Network rails = relu_network({{{1, 1, 0}, {1, 1, -3000}}});
  const Measures strip = Region(rails, plane).move_to(signs_from_text("10")).measures();
  EXPECT_FALSE(strip.is_bounded);
  EXPECT_NEAR(strip.inradius, 1500 / std::numbers::sqrt2, 1e-6);
}

TEST(Measures, OfASliverAreRightToManyDigits) {
  const double width = 0x1p-46;
  const Network network = relu_network({{{1, 0, -0.5}, {1, 0, -0.5 - width}}});
  const Domain box = Domain::cube(2, 0, 3);
  const Measures sliver = Region(network, box).move_to(signs_from_text("10")).measures();
  EXPECT_NEAR(sliver.inradius / width, 0.5, 1e-8);
  EXPECT_NEAR(*sliver.volume / width, 3, 1e-12);
}

Measures measures_of(const std::vector<Rows>& layers, const Domain& domain,
                     const std::string& pattern) {
  const Network network = relu_network(layers);
  return Region(network, domain).move_to(signs_from_text(pattern)).measures();
}

TEST(Measures, OfARegionThatHoldsNoDouble) {
  // From 1/3 to (1 + 1e-20) / 3.
  const std::vector<Rows> layers{{{3, 0, -1}}, {{1, -1e-20}}};
  EXPECT_NEAR(*measures_of(layers, Domain::cube(2, 0, 1), "10").volume, 1e-20 / 3, 1e-27);
  EXPECT_NEAR(*measures_of(layers, parse_box("0:1,0:3e19", 2), "10").volume, 0.1, 1e-8);
}

TEST(Measures, OfAWedgeThatWidensVerySlowly) {
  // Its height grows from 1 to 11 over a length of 1e13.
  const Measures wedge = measures_of({{{0, 1, 0}, {1e-12, -1, 1}, {1, 0, 0}, {-1, 0, 1e13}}},
                                     Domain::unbounded(2), "1111");
  EXPECT_NEAR(wedge.inradius, 5.5, 2e-6);
  EXPECT_NEAR(*wedge.volume, 6e13, 2e7);
}

TEST(Measures, WhereAConstraintCancelsToItsLastDigits) {
  const Measures measures = measures_of({{{1, 1000000.1}, {1, 0}}, {{0.7, 0, -700000.0700000699}}},
                                        Domain::cube(1, -1, 1), "110");
  EXPECT_NEAR(measures.inradius, 4.99822e-8, 1e-13);
}

TEST(Measures, AboveTheLargestDoubleAreInfinite) {
  const Measures half = measures_of({{{1, 1, 0}}}, Domain::cube(2, -1e200, 1e200), "1");
  EXPECT_EQ(half.volume, no_end);
  EXPECT_NEAR(half.inradius / 1e200, 2 - std::numbers::sqrt2, 1e-7);
  // From -2e325 to -1e325.
  const Measures far = measures_of({{{1e-308, 1e17}, {1e-308, 2e17}}}, Domain::unbounded(1), "01");
  EXPECT_TRUE(far.is_bounded);
  EXPECT_EQ(far.inradius, no_end);
  EXPECT_EQ(far.volume, no_end);
}

TEST(Measures, OfACrossPolytopeInSixDimensions) {
  // Each of its 12 vertices lies on 32 of its 64 facets.
  Rows facets(64, std::vector<double>(7, -1));
  for (std::size_t signs = 0; signs < facets.size(); ++signs) {
    for (std::size_t axis = 0; axis < 6; ++axis) {
      facets[signs][axis] = (signs >> axis & 1U) != 0 ? 1 : -1;
    }
  }
  for (const Domain& domain : {Domain::cube(6, -1, 1), Domain::unbounded(6)}) {
    const Measures inside = measures_of({facets}, domain, std::string(64, '0'));
    EXPECT_NEAR(*inside.volume, 64.0 / 720, 1e-14);
    EXPECT_NEAR(inside.inradius, 1 / std::sqrt(6), 1e-12);
  }
}

TEST(Measures, InABoxOfManyDimensions) {
  // The ball touches the 100 lower faces and the plane where the inputs add up to 11.
  std::vector<double> sum(101, 1);
  sum.back() = -11;
  const Measures corner = measures_of({{sum}}, Domain::cube(100, 0, 1), "0");
  EXPECT_NEAR(corner.inradius, 0.1, 1e-12);
  EXPECT_NEAR(std::ranges::max(corner.centre), 0.1, 1e-12);
  EXPECT_FALSE(corner.volume);
  // With most inputs fixed, the norms are still those in all of them.
  Domain line = Domain::cube(100, 1, 1);
  line.lower[0] = 0;
  EXPECT_DOUBLE_EQ(measures_of({{sum}}, line, "1").spectral_norm, 10);
}

TEST(Facets, AndTheMapSurviveWeightsThatCancel) {
  // As doubles, 0.1 + 0.2 - 0.3 is 2^-55, so the last neuron is 2^-55 x.
  const Network network = relu_network({{{1, 1}, {1, 1}, {1, 1}}, {{0.1, 0.2, -0.3, -0x1p-55}}});
  const Domain domain = Domain::cube(1, -0.5, 0.5);
  EXPECT_EQ(Region(network, domain).move_to(signs_from_text("1110")).facets().front().half_space,
            (HalfSpace{{0x1p-55}, 0}));
  const SignVector active = signs_from_text("1111");
  EXPECT_EQ(ExactPieces(network).of(active).weights.weights, std::vector{0x1p-55});
  EXPECT_EQ(Region(network, domain).move_to(active).measures().jacobian_norm, 0x1p-55);
}

TEST(AffineMap, CoversManyInputs) {
  std::vector<double> row(150);
  std::iota(row.begin(), row.end(), 1);
  const AffinePiece piece = ExactPieces(relu_network({{row}})).of(signs_from_text("1"));
  EXPECT_EQ(piece.weights.weights, std::vector(row.begin(), row.end() - 1));
  EXPECT_EQ(piece.bias, std::vector{150.0});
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
    Region view(problem.network, box);
    double sum = 0;
    for (const std::string& region :
         collect_graph(*make_search(problem.network, box), problem.network.bits()).regions) {
      sum += *view.move_to(signs_from_text(region)).measures().volume;
    }
    EXPECT_NEAR(sum, expected, 1e-11);
  });
}

TEST(Facets, IncludeTheDomainsWhereANeuronLiesOnOne) {
  const Network network = relu_network({{{1, 0, 0}, {0, 1, 0}, {1, 1, -1}}});
  Domain domain = Domain::cube(2, 0, 1);
  EXPECT_EQ(Region(network, domain).move_to(signs_from_text("110")).facets().size(), 3);
  domain.half_spaces.assign(2, {{1, 1}, 1});
  const std::vector<Facet> facets =
      Region(network, domain).move_to(signs_from_text("110")).facets();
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
        collect_graph(*make_search(problem.network, square), problem.network.bits());
    std::size_t inner = 0;
    for (const std::string& region : graph.regions) {
      const std::vector<Facet> facets =
          Region(problem.network, square).move_to(signs_from_text(region)).facets();
      EXPECT_GE(facets.size(), 3);
      inner += facets.size() - std::ranges::count(facets, Facet::of_domain, &Facet::neuron);
    }
    EXPECT_EQ(inner, 2 * graph.edges.size());
  });
}

}  // namespace
}  // namespace dualgraph::testing
