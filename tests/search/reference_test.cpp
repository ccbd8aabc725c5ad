#include <gtest/gtest.h>

#include <algorithm>

#include "dualgraph/error.hpp"
#include "io/networks/network_file.hpp"
#include "reference/exh_enum.hpp"
#include "search/visitor.hpp"
#include "support/graphs.hpp"

namespace dualgraph::testing {
namespace {

SmallGraph reference_graph(const Network& network, const Domain& domain) {
  const auto search = make_reference_search(network, domain);
  return collect_graph(*search, network.bits());
}

SmallGraph reference_graph(const Network& network, const std::string& box) {
  return reference_graph(network, parse_box(box, network.inputs()));
}

Network coordinate_axes() {
  return relu_network({{{1, 0, 0}, {0, 1, 0}}});
}

/// The other two have regions that are too thin for floating point.
std::vector<std::string> graphs_within_the_tolerance() {
  std::vector<std::string> names = known_graph_names();
  std::erase(names, "decimals");
  std::erase(names, "slivers");
  return names;
}

class ReferenceOnKnownGraph : public ::testing::TestWithParam<std::string> {};

TEST_P(ReferenceOnKnownGraph, AgreesWithRationalArithmetic) {
  const KnownGraph known = known_graph(GetParam());
  const SmallGraph graph = reference_graph(read_network(known.network_file), known.box);
  EXPECT_EQ(graph.regions, known.graph.regions);
  EXPECT_EQ(graph.edges, known.graph.edges);
}

INSTANTIATE_TEST_SUITE_P(Exact, ReferenceOnKnownGraph,
                         ::testing::ValuesIn(graphs_within_the_tolerance()));

TEST(Reference, CountsTheBenchmarkNetworks) {
  const auto count = [](const std::string& name, const std::string& box) {
    const SmallGraph graph = reference_graph(read_network(data_file("bench/" + name)), box);
    return std::pair<int, int>(graph.regions.size(), graph.edges.size());
  };
  EXPECT_EQ(count("fashion-196-5-5-10.npz", "-inf:inf"), std::pair(324, 1135));
  EXPECT_EQ(count("fashion-196-5-5-10.npz", "0:1"), std::pair(322, 1126));
  EXPECT_EQ(count("random-2-8-8-1.npz", "-1:1"), std::pair(99, 182));
}

TEST(Reference, HandlesCellsWithoutAVertex) {
  const Network slabs = relu_network({{{1, 1, 0, 0}, {1, 1, 0, -1}}});
  EXPECT_EQ(reference_graph(slabs, "-inf:inf"), (SmallGraph{{"00", "10", "11"}, {{0, 1}, {1, 2}}}));
}

TEST(Reference, IgnoresHyperplanesOnTheBorder) {
  EXPECT_EQ(reference_graph(coordinate_axes(), "0:inf,-1:1"), (SmallGraph{{"10", "11"}, {{0, 1}}}));
}

TEST(Reference, DropsFixedInputs) {
  EXPECT_EQ(reference_graph(coordinate_axes(), "0:0,-1:1"), (SmallGraph{{"00", "01"}, {{0, 1}}}));
  EXPECT_EQ(reference_graph(coordinate_axes(), "2:2,0:0"), (SmallGraph{{"10"}, {}}));
}

TEST(Reference, ResolvesATinyBox) {
  EXPECT_EQ(reference_graph(coordinate_axes(), "-1e-12:1e-12").edges.size(), 4U);
}

TEST(Reference, StaysWithinHalfSpaces) {
  Domain domain = Domain::unbounded(2);
  domain.half_spaces = {{{1, 1}, 0}, {{0, 0}, 0}};
  EXPECT_EQ(reference_graph(coordinate_axes(), domain),
            (SmallGraph{{"00", "01", "10"}, {{0, 1}, {0, 2}}}));
}

TEST(Reference, RefusesADomainWithoutInterior) {
  Domain domain = Domain::unbounded(2);
  domain.half_spaces = {{{1, 1}, 0}, {{-1, -1}, 0}};
  EXPECT_THROW(reference_graph(coordinate_axes(), domain), InputError);
  domain.half_spaces = {{{0, 0}, -1}};
  EXPECT_THROW(reference_graph(coordinate_axes(), domain), InputError);
}

TEST(Reference, FollowsLeaksSkipsAndDivisors) {
  // The second neuron is (leaky(x) + x + 3) / -2, which is positive for x < -2.
  Network network({1});
  const std::size_t leaky = network.add_rectifier("leaky", 0.5);
  const SparseMap identity = SparseMap::diagonal({1});
  network.add({"sum", {1}, Affine{{{leaky, identity}, {0, identity}}, {3}, {-2}}});
  network.add_rectifier("relu");
  EXPECT_EQ(reference_graph(network, "-2.1:1"), (SmallGraph{{"00", "01", "10"}, {{0, 1}, {0, 2}}}));
  EXPECT_EQ(reference_graph(network, "-1.9:1"), (SmallGraph{{"00", "10"}, {{0, 1}}}));
}

TEST(ExhEnum, ListsTheSignVectorsThatHaveAWitness) {
  // x > 0, x > 1 and a neuron that is always active.
  const Network network = relu_network({{{1, 0, 0, 0}, {1, 0, 0, -1}, {0, 0, 0, 1}}});
  const Domain domain = Domain::unbounded(3);
  const auto search = make_reference_search(network, domain);
  std::vector<std::string> cells;
  for (const Prefix& prefix : search->starting_prefixes()) {
    cells.push_back(to_text(prefix.signs, prefix.length));
    EXPECT_DOUBLE_EQ(prefix.share, 1.0 / 3);
  }
  EXPECT_EQ(cells, (std::vector<std::string>{"001", "101", "111"}));
  EXPECT_FALSE(is_exh_enum_worthwhile(network, parse_box("0:1,0:1,0:0", 3)));
}

TEST(ExhEnum, PrefixesHoldEveryRegionOnceAndInOrder) {
  struct Patterns : Visitor {
    Next leaf(Region& region) override {
      found.emplace_back(region.pattern().begin(), region.pattern().end());
      return Next::proceed;
    }
    std::vector<SignVector> found;
  };
  const KnownGraph known = known_graph("wide-input-box");
  const Network network = read_network(known.network_file);
  const Domain domain = parse_box(known.box, network.inputs());
  ASSERT_TRUE(is_exh_enum_worthwhile(network, domain));
  const auto search = make_reference_search(network, domain);
  Patterns patterns;
  for (const Prefix& prefix : search->starting_prefixes()) {
    search->run(prefix, patterns);
  }
  EXPECT_TRUE(std::ranges::equal(patterns.found, known.graph.regions, {}, {}, signs_from_text));
}

}  // namespace
}  // namespace dualgraph::testing
