// Regions with hundreds of inputs or neurons.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "dualgraph/error.hpp"
#include "network/forward.hpp"
#include "region/region.hpp"
#include "support/random_networks.hpp"
#include "verify/region_prover.hpp"

namespace dualgraph::testing {
namespace {

/// Neurons x[i] + x[i + 1] - 1.2 around a ring, and then the same with a smaller bias, which adds
/// no facets.
Network ring_network(std::size_t inputs) {
  SparseMap sums{.columns = inputs, .column_of = {}, .weights = std::vector(4 * inputs, 1.0)};
  for (std::size_t row = 0; row < 2 * inputs; ++row) {
    sums.column_of.insert(sums.column_of.end(), {row % inputs, (row + 1) % inputs});
    sums.row_starts.push_back(sums.column_of.size());
  }
  std::vector<double> bias(inputs, -1.2);
  bias.resize(2 * inputs, -1.1);
  Network network({inputs});
  network.add({"sums", {2 * inputs}, Affine{{{0, sums}}, bias, {}}});
  network.add_rectifier("relu");
  network.add_dense("output", {1, 2 * inputs, std::vector(2 * inputs, 1.0)}, {0});
  return network;
}

SignVector all_active(const Network& network) {
  return Prefix::of(SignVector(words_for(network.bits()), ~Word{0}), network.bits()).signs;
}

TEST(LargeRegion, HasTheFacetsAndTheBallWorkedOutByHand) {
  constexpr std::size_t inputs = 520;
  const Problem problem{ring_network(inputs), Domain::cube(inputs, 0, 1)};
  ASSERT_TRUE(has_large_regions(problem.network, problem.domain));
  Region region(problem.network, problem.domain);
  region.move_to(all_active(problem.network));
  std::vector<PlaneId> expected(2 * inputs);
  for (PlaneId input = 0; input < inputs; ++input) {
    expected[input] = input;
    expected[inputs + input] = region.planes().face(input, true);
  }
  EXPECT_EQ(region.facet_planes(), expected);
  // The centre is r below each upper face, and sqrt(2) r above each sum's bound.
  EXPECT_NEAR(region.measures().inradius * (2 + std::numbers::sqrt2), 0.8, 1e-6);
}

TEST(LargeRegion, AsksForABoxIfItsFreeInputsWouldTakeAnElimination) {
  const Problem problem{ring_network(520)};
  EXPECT_FALSE(Region::can_find_facets(problem.network, problem.domain));
  EXPECT_THROW(Region(problem.network, problem.domain).prepare_facets(), InputError);
}

TEST(LargeRegion, TakesFreeInputsBehindANarrowFirstLayer) {
  const Problem problem{generic_network({784, 3, 600, 1}, 0)};
  ASSERT_TRUE(has_large_regions(problem.network, problem.domain));
  SignVector pattern(words_for(problem.network.bits()));
  unpack(evaluate(problem.network, std::vector(784, 0.1)).patterns, pattern);
  const std::vector<SignVector> found =
      Region(problem.network, problem.domain).move_to(pattern).neighbours();
  EXPECT_GE(found.size(), 3U);
  for (const SignVector& neighbour : found) {
    const std::vector<SignVector> back =
        Region(problem.network, problem.domain).move_to(neighbour).neighbours();
    EXPECT_EQ(std::ranges::count(back, pattern), 1);
  }
}

TEST(Region, TakesAWideFirstLayerAsItsCoordinatesOnlyIfThatIsIndependent) {
  for (const bool has_copy : {false, true}) {
    const Network generic = generic_network({36, 32, 3, 1}, 0);
    Network network(generic.input_shape());
    for (Node node : generic.nodes().subspan(1)) {
      if (has_copy && network.nodes().size() == 1) {
        auto& weights = std::get<DenseMap>(std::get<Affine>(node.operation).terms[0].map).weights;
        std::copy_n(weights.begin(), 36, weights.end() - 36);
      }
      network.add(std::move(node));
    }
    const Domain domain = Domain::unbounded(36);
    EXPECT_EQ(needs_elimination(network, domain), has_copy);
    SignVector pattern(1);
    unpack(evaluate(network, std::vector(36, 0.1)).patterns, pattern);
    std::vector<SignVector> found = Region(network, domain).move_to(pattern).neighbours();
    std::ranges::sort(found);
    EXPECT_EQ(found, verification::RegionProver(network, domain).prove(pattern).value().neighbours);
  }
}

}  // namespace
}  // namespace dualgraph::testing
