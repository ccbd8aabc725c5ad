#include "region/boundary/decisions.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/random.hpp"
#include "network/forward.hpp"
#include "region/boundary/one_class.hpp"
#include "support/problems.hpp"

namespace dualgraph::testing {
namespace {

using ClassCell = std::pair<std::string, std::int32_t>;  // a region and a class

/// With a neuron for each pair of classes, the search itself finds where each class wins.
struct RefinedGraph {
  explicit RefinedGraph(const Problem& problem) {
    Network network = problem.network;
    const std::size_t classes = classes_of(network);
    DenseMap pairs{classes * classes, network.outputs(),
                   std::vector<double>(classes * classes * network.outputs())};
    for (std::size_t row = 0; row < pairs.rows; ++row) {
      for (const auto& [member, sign] : {std::pair{row / classes, 1}, {row % classes, -1}}) {
        if (member + pairs.columns >= classes) {  // One output is class 1 against 0.
          pairs.weights[row * pairs.columns + member + pairs.columns - classes] += sign;
        }
      }
    }
    network.add_dense("pairs", pairs, std::vector<double>(pairs.rows));
    network.add_rectifier("beats");
    const SmallGraph graph = collect_graph(*make_search(network, problem.domain), network.bits());
    std::vector<ClassCell> cell_of;
    for (const std::string& region : graph.regions) {
      std::size_t best = 0;
      for (std::size_t rival = 1; rival < classes; ++rival) {
        best = region[problem.network.bits() + rival * classes + best] == '1' ? rival : best;
      }
      cells.insert(cell_of.emplace_back(region.substr(0, problem.network.bits()), best));
    }
    for (const auto& [one, other] : graph.edges) {
      const auto [lower, higher] =
          std::ranges::minmax(cell_of[one], cell_of[other], {}, &ClassCell::second);
      if (lower.second != higher.second) {
        pieces.emplace(lower, higher);
        on_boundary.insert({lower.first, higher.first});
      }
    }
  }

  std::set<ClassCell> cells;
  std::set<std::pair<ClassCell, ClassCell>> pieces;
  std::set<std::string> on_boundary;
};

TEST(DecisionFinder, AgreesWithTheSearchOfAllPairsOfClasses) {
  std::size_t pieces_on_facets = 0;
  for_each_problem([&](const Problem& problem, const SmallGraph& graph) {
    const RefinedGraph expected(problem);
    DecisionFinder finder(problem.network, problem.domain);
    DecisionFinder contact(problem.network, problem.domain, Winner::highest);
    std::set<ClassCell> cells;
    std::vector<std::pair<ClassCell, ClassCell>> pieces;
    for (const std::string& region : graph.regions) {
      const SignVector pattern = signs_from_text(region);
      const RegionDecisions found = finder.analyse(pattern, DecisionFinder::Detail::pieces);
      ASSERT_EQ(found.is_on_boundary, expected.on_boundary.contains(region));
      ASSERT_EQ(contact.is_on_boundary(pattern), found.is_on_boundary);
      ASSERT_TRUE(std::ranges::is_sorted(found.winners));
      ASSERT_TRUE(std::ranges::is_sorted(found.pieces, {}, &BoundaryPiece::lower_class));
      for (const std::int32_t winner : found.winners) {
        cells.emplace(region, winner);
      }
      for (const BoundaryPiece& piece : found.pieces) {
        pieces.push_back({{region, piece.lower_class},
                          {to_text(piece.beyond, region.size()), piece.higher_class}});
        pieces_on_facets += piece.beyond != pattern ? 1 : 0;
      }
    }
    std::ranges::sort(pieces);
    EXPECT_EQ(cells, expected.cells);
    EXPECT_EQ(pieces, std::vector(expected.pieces.begin(), expected.pieces.end()));
  });
  EXPECT_GT(pieces_on_facets, 50);
}

/// Ends in five classes, with small whole weights so that they often tie.
Network with_random_classes(Network network, double first_bias, Random& random) {
  DenseMap map{5, network.outputs(), std::vector<double>(5 * network.outputs())};
  std::ranges::generate(map.weights, [&] { return static_cast<double>(random.below(5)) - 2; });
  network.add_dense("classes", map, {first_bias, 0, 0, 1, 0});
  return network;
}

TEST(DecisionFinder, AgreesWithTheNegatedNetworkWhenTheLowestWins) {
  Random random(0);
  std::size_t proved_empty = 0;
  for_each_problem([&](const Problem& problem, const SmallGraph& graph) {
    const double first_bias = std::array{0, -3, -1000}.at(random.below(3));
    const Network network = random.below(4) == 0
                                ? problem.network
                                : with_random_classes(problem.network, first_bias, random);
    Network negated = network;
    const std::size_t outputs = network.outputs();
    negated.add(
        {"negated",
         {outputs},
         Affine{{{network.nodes().size() - 1, SparseMap::diagonal(std::vector(outputs, -1.0))}},
                std::vector<double>(outputs),
                {}}});
    DecisionFinder expected(negated, problem.domain);
    DecisionFinder finder(network, problem.domain, Winner::lowest);
    DecisionFinder contact(network, problem.domain, Winner::lowest);
    const bool has_one_class = has_plainly_one_class(network, problem.domain, Winner::lowest);
    proved_empty += has_one_class ? 1 : 0;
    for (const std::string& region : graph.regions) {
      const SignVector pattern = signs_from_text(region);
      const RegionDecisions found = expected.analyse(pattern, DecisionFinder::Detail::winners);
      ASSERT_EQ(finder.analyse(pattern, DecisionFinder::Detail::winners).winners, found.winners);
      ASSERT_EQ(contact.is_on_boundary(pattern), found.is_on_boundary);
      ASSERT_FALSE(has_one_class && found.is_on_boundary);
    }
  });
  EXPECT_GT(proved_empty, 5);
}

TEST(PlainlyOneClass, SeesThatAClassWinsAllItsTies) {
  const auto has_one_class = [](const DenseMap& last, const std::vector<double>& bias,
                                double slope) {
    Network network({2});
    network.add_rectifier("hidden", slope);
    network.add_dense("classes", last, bias);
    return has_plainly_one_class(network, Domain::cube(2, -1, 1), Winner::highest);
  };
  EXPECT_TRUE(has_one_class({1, 2, {0, 0}}, {0}, 0));
  EXPECT_TRUE(has_one_class({3, 2, {1, -1, 1, -1, 0, 0}}, {9, 9, 0}, 0.5));
  EXPECT_TRUE(has_one_class({2, 2, {2, 2, 1, 2}}, {0, 0}, 0));
  // The first class wins where the first input is negative.
  EXPECT_FALSE(has_one_class({2, 2, {1, 2, 2, 2}}, {0, 0}, 0));
  // Here the second does.
  EXPECT_FALSE(has_one_class({2, 2, {2, 2, 1, 2}}, {0, 0}, 0.5));
}

TEST(DecisionFinder, NamesEachRidgeInAtLeastTwoPieces) {
  // The boundary has no edge inside the domain, and between two classes it has as many sheets
  // going into a ridge as coming out.
  for_each_problem([](const Problem& problem, const SmallGraph& graph) {
    DecisionFinder finder(problem.network, problem.domain);
    const auto words = static_cast<std::ptrdiff_t>(finder.ridge_words());
    std::map<std::vector<Word>, int> pieces_at;
    for (const std::string& region : graph.regions) {
      for (const auto& piece :
           finder.analyse(signs_from_text(region), DecisionFinder::Detail::pieces).pieces) {
        for (auto name = piece.ridges.begin(); name != piece.ridges.end(); name += words) {
          ++pieces_at[{name, name + words}];
        }
      }
    }
    for (const auto& [name, count] : pieces_at) {
      ASSERT_GE(count, 2);
      ASSERT_TRUE(classes_of(problem.network) > 2 || count % 2 == 0);
    }
  });
}

}  // namespace
}  // namespace dualgraph::testing
