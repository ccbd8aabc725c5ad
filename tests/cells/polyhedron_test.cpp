#include <gtest/gtest.h>

#include "cells/dictionary_cell.hpp"
#include "cells/rational_cell.hpp"
#include "enumeration/inc_enum.hpp"
#include "support/random_networks.hpp"

namespace dualgraph::testing {
namespace {

struct Enumeration {
  std::vector<std::pair<SignVector, std::vector<std::uint32_t>>> regions;  ///< with their flips
  std::uint64_t exact_decisions = 0;
};

template <Cell C>
Enumeration enumerate_unbounded(const Network& network) {
  IncEnum<C> search(network, network, make_chart(network, Domain::unbounded(network.inputs())));
  Enumeration found;
  search.run(Prefix::root(network.bits()), {network.bits(), true}, [&](const TreeNode& node) {
    if (node.neighbours) {
      found.regions.emplace_back(SignVector(node.signs.begin(), node.signs.end()),
                                 node.neighbours->flips);
    }
    return Next::proceed;
  });
  found.exact_decisions = search.cell().exact_decisions();
  return found;
}

TEST(Polyhedron, RefutesInTheActivationsOfAWideFirstLayer) {
  const Network network = generic_network({3, 5, 4}, 1);
  const Enumeration found = enumerate_unbounded<DictionaryCell>(network);
  EXPECT_EQ(found.regions, enumerate_unbounded<RationalCell>(network).regions);
  EXPECT_EQ(found.exact_decisions, 0);
}

TEST(Polyhedron, RefutesInTheActivationsOfALaterLayer) {
  const Network network = generic_network({4, 4, 4, 5}, 2);
  const Enumeration found = enumerate_unbounded<DictionaryCell>(network);
  EXPECT_EQ(found.regions, enumerate_unbounded<RationalCell>(network).regions);
  EXPECT_EQ(found.exact_decisions, 0);
}

TEST(Polyhedron, KeepsNogoodsApartInAVeryWideLayer) {
  const Network network = generic_network({1, 2, 70}, 3);
  EXPECT_EQ(enumerate_unbounded<DictionaryCell>(network).regions,
            enumerate_unbounded<RationalCell>(network).regions);
}

}  // namespace
}  // namespace dualgraph::testing
