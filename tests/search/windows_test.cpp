// Maxima, minima and clips, against graphs by hand, forward passes and the verifier's prover.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <set>

#include "core/random.hpp"
#include "network/builder.hpp"
#include "network/forward.hpp"
#include "search/visitor.hpp"
#include "support/problems.hpp"
#include "support/window_networks.hpp"
#include "verify/region_prover.hpp"

namespace dualgraph::testing {
namespace {

SmallGraph whole_graph(const Problem& problem) {
  return collect_graph(*make_search(problem.network, problem.domain), problem.network.bits());
}

/// The extremum of some affine functions, each with its bias last.
Network extremum_of(const Rows& rows, Extremum::Kind kind = Extremum::Kind::max) {
  const Network dense = relu_network({rows});
  Network network(dense.input_shape());
  network.add(dense.nodes()[1]);
  network.add({"window", {1}, Extremum{1, {0, rows.size()}, positions(rows.size()), kind}});
  return network;
}

TEST(Windows, SplitOnlyWhereTheWinnerChanges) {
  // The losers x and -x trade places inside the part where 1 wins.
  const Rows rows{{1, 0}, {-1, 0}, {0, 1}};
  EXPECT_EQ(whole_graph({extremum_of(rows)}), (SmallGraph{{"00", "10", "11"}, {{0, 2}, {1, 2}}}));
  EXPECT_EQ(whole_graph({extremum_of(rows, Extremum::Kind::min)}),
            (SmallGraph{{"00", "10"}, {{0, 1}}}));
}

TEST(Windows, GiveATieToTheFirstAndAThreeWayFacetToTheSteepest) {
  // 0 only touches the others, and the second x is the first again.
  EXPECT_EQ(whole_graph({extremum_of({{0, 0}, {-1, 0}, {1, 0}, {1, 0}})}),
            (SmallGraph{{"100", "110"}, {{0, 1}}}));
}

TEST(Clips, HaveTheBitsAboveTheLowerAndAboveTheUpperBound) {
  for (const double lower : {-1.0, 0.0}) {
    NetworkBuilder builder({1});
    const Tensor clipped = builder.clip(builder.input(), lower, 2);
    const Network network = std::move(builder).finish(clipped);
    EXPECT_EQ(whole_graph({network}), (SmallGraph{{"00", "10", "11"}, {{0, 1}, {1, 2}}}));
    const Evaluation ends = evaluate(network, std::vector<double>{lower, 2, 1e300});
    EXPECT_EQ(ends.patterns, (std::vector<std::uint8_t>{0, 0x80, 0xc0}));
    EXPECT_EQ(ends.outputs, (std::vector<double>{lower, 2, 2}));
  }
}

/// A graph is whole if each region has just its proved neighbours, since the domain is connected.
void expect_proved(const Problem& problem, const SmallGraph& graph) {
  verification::RegionProver prover(problem.network, problem.domain);
  std::set<std::pair<std::size_t, std::size_t>> edges;
  for (std::size_t region = 0; region < graph.regions.size(); ++region) {
    const auto proven = prover.prove(signs_from_text(graph.regions[region]));
    ASSERT_TRUE(proven) << graph.regions[region];
    for (const SignVector& neighbour : proven->neighbours) {
      edges.insert(std::minmax({region, id_in(graph, neighbour)}));
    }
  }
  EXPECT_TRUE(std::ranges::equal(edges, graph.edges));
}

TEST(Windows, GiveTheGraphsThatTheVerifierProves) {
  for (std::uint64_t seed = 0; seed < random_cases() && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem = windowed_problem(seed);
    expect_proved(problem, whole_graph(problem));
  }
}

TEST(Windows, GiveSlicesOfImagesThatAreProvedAndHoldEveryPoint) {
  std::size_t regions = 0;
  for (std::uint64_t seed = 0; seed < 2 + random_cases() / 20 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem = seed % 2 == 0 ? image_slice(seed) : image_surroundings(seed);
    const SmallGraph graph = whole_graph(problem);
    regions += graph.regions.size();
    expect_proved(problem, graph);
    EXPECT_TRUE(graph_with(CellKind::dictionary, problem.network, problem.domain) == graph);
    const Domain& box = problem.domain;
    Random random(seed);
    SignVector pattern(words_for(problem.network.bits()));
    for (int trial = 0; trial < 50; ++trial) {
      const std::array point{random.between(box.lower[0], box.upper[0]),
                             random.between(box.lower[1], box.upper[1])};
      unpack(evaluate(problem.network, point).patterns, pattern);
      EXPECT_LT(id_in(graph, pattern), graph.regions.size());
    }
  }
  EXPECT_GT(regions, 20U);
}

TEST(Windows, AreRefinedToEveryDepthAndHalvedIntoPartsThatHoldRegions) {
  for (std::uint64_t seed = 0; seed < random_cases() / 5 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem = windowed_problem(seed);
    const std::size_t bits = problem.network.bits();
    const SmallGraph graph = whole_graph(problem);
    const auto search = make_search(problem.network, problem.domain);
    std::vector<Prefix> cells{Prefix::root(bits)};
    for (std::size_t length = 1; length <= bits; ++length) {
      std::set<std::string> expected;
      for (const std::string& region : graph.regions) {
        expected.insert(region.substr(0, length));
      }
      std::vector<std::string> found;
      for (const Prefix& cell : std::exchange(cells, {})) {
        const std::vector<Prefix> parts = search->refine(cell, length, 2).value();
        for (const Prefix& part : parts) {
          found.push_back(to_text(cells.emplace_back(part).signs, length));
        }
      }
      ASSERT_TRUE(std::ranges::equal(found, expected)) << length;
    }
    std::size_t leaves = 0;
    for (cells = {Prefix::root(bits)}; !cells.empty();) {
      const auto halves = search->halve(cells.back());
      cells.pop_back();
      if (halves) {
        cells.insert(cells.end(), halves->begin(), halves->end());
      }
      leaves += halves ? 0 : 1;
    }
    EXPECT_EQ(leaves, graph.regions.size());
  }
}

TEST(Windows, GiveTheSameGraphsInTheReferenceMethod) {
  // These have weights of few bits, so no region is thinner than its tolerance.
  for (std::uint64_t seed = 1; seed < 40; seed += 3) {
    const Network network = windowed_problem(seed).network;
    const Domain box = Domain::cube(network.inputs(), -2, 2);
    EXPECT_TRUE(collect_graph(*make_reference_search(network, box), network.bits()) ==
                whole_graph({network, box}))
        << seed;
  }
}

}  // namespace
}  // namespace dualgraph::testing
