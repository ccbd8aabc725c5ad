// Every kind of cell against graphs and counts that were found in other ways.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <random>
#include <ranges>
#include <typeinfo>

#include "core/random.hpp"
#include "dualgraph/error.hpp"
#include "io/networks/network_file.hpp"
#include "support/graphs.hpp"
#include "support/problems.hpp"
#include "support/random_networks.hpp"

namespace dualgraph::testing {
namespace {

/// A degenerate case that this kind of cell can take.
RandomCase case_for(CellKind kind, std::uint64_t seed) {
  return kind == CellKind::sandwich ? with_own_inputs(degenerate_case(seed))
                                    : degenerate_case(seed);
}

/// The hyperplanes x_i - x_j = offset for i < j.
Network difference_arrangement(std::size_t n, const std::vector<double>& offsets) {
  Rows rows;
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = i + 1; j < n; ++j) {
      for (const double offset : offsets) {
        std::vector<double>& row = rows.emplace_back(n + 1);
        row[i] = 1;
        row[j] = -1;
        row[n] = -offset;
      }
    }
  }
  return relu_network({rows});
}

Network resonance_arrangement(std::size_t n) {
  Rows rows;
  for (std::size_t subset = 1; subset < std::size_t{1} << n; ++subset) {
    std::vector<double>& row = rows.emplace_back(n + 1);
    for (std::size_t i = 0; i < n; ++i) {
      row[i] = static_cast<double>(subset >> i & 1U);
    }
  }
  return relu_network({rows});
}

/// The graph after neuron `order[i]` has become neuron i.
SmallGraph with_neurons_in_order(const SmallGraph& graph, const std::vector<std::size_t>& order) {
  std::vector<std::string> patterns;
  for (const std::string& region : graph.regions) {
    std::ranges::transform(order, std::back_inserter(patterns.emplace_back()),
                           [&](std::size_t neuron) { return region[neuron]; });
  }
  SmallGraph result{patterns, {}};
  std::ranges::sort(result.regions);
  const auto id = [&](std::size_t old) -> std::size_t {
    return std::ranges::lower_bound(result.regions, patterns[old]) - result.regions.begin();
  };
  for (const auto& [from, to] : graph.edges) {
    result.edges.emplace_back(std::min(id(from), id(to)), std::max(id(from), id(to)));
  }
  std::ranges::sort(result.edges);
  return result;
}

/// Shuffles each layer and scales each neuron by a power of two, which keeps the function.
std::vector<std::size_t> shuffle_and_rescale(std::vector<Rows>& layers, std::mt19937_64& engine) {
  std::vector<std::size_t> all_neurons;
  std::vector<std::size_t> inputs(layers[0][0].size() - 1);
  std::iota(inputs.begin(), inputs.end(), std::size_t{0});
  std::vector<int> input_exponents(inputs.size());
  for (Rows& rows : layers) {
    std::vector<std::size_t> order(rows.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::ranges::shuffle(order, engine);
    const std::size_t first = all_neurons.size();
    std::vector<int> exponents;
    Rows changed;
    for (const std::size_t old : order) {
      const int exponent = exponents.emplace_back(static_cast<int>(engine() % 81) - 40);
      std::vector<double>& row = changed.emplace_back();
      for (std::size_t input = 0; input < inputs.size(); ++input) {
        row.push_back(std::ldexp(rows[old][inputs[input]], exponent - input_exponents[input]));
      }
      row.push_back(std::ldexp(rows[old].back(), exponent));
      all_neurons.push_back(first + old);
    }
    rows = changed;
    inputs = order;
    input_exponents = exponents;
  }
  return all_neurons;
}

class EveryCell : public ::testing::TestWithParam<CellKind> {};
class RoundingCell : public EveryCell {};
/// The sandwich cell takes no more neurons in the first layer than there are inputs.
class CellOfFewInputs : public EveryCell {};
class RoundingCellOfFewInputs : public EveryCell {};

TEST_P(EveryCell, ReproducesTheKnownGraphsThatItSuits) {
  std::vector<std::string> suited;
  for (const std::string& name : known_graph_names()) {
    const KnownGraph known = known_graph(name);
    const Network network = read_network(known.network_file);
    if (const auto graph =
            graph_with(GetParam(), network, parse_box(known.box, network.inputs()))) {
      EXPECT_TRUE(graph == known.graph) << name;
      suited.push_back(name);
    }
  }
  const std::map<CellKind, std::size_t> counts{{CellKind::dictionary, 18},
                                               {CellKind::rational, 18},
                                               {CellKind::vertex, 17},
                                               {CellKind::sandwich, 1}};
  EXPECT_EQ(suited.size(), counts.at(GetParam())) << ::testing::PrintToString(suited);
}

TEST_P(CellOfFewInputs, IgnoresHyperplanesAlongFacesAndThroughCorners) {
  const Network network =
      relu_network({{{1, 0, 0}, {1, 1, -2}, {0, -1, 0}, {1, -1, 0}, {-1, 1, 0}}});
  EXPECT_EQ(graph_with(GetParam(), network, Domain::cube(2, 0, 1)),
            (SmallGraph{{"10001", "10010"}, {{0, 1}}}));
}

TEST_P(CellOfFewInputs, CountsDimensionsWithoutFixedInputs) {
  const Network network = relu_network({{{1, 0, -0.5}, {0, 1, -0.5}, {1, 1, -1}}});
  EXPECT_EQ(graph_with(GetParam(), network, parse_box("0:1,0.5:0.5", 2)),
            (SmallGraph{{"000", "101"}, {{0, 1}}}));
  // A single point has no vertices to cut.
  EXPECT_EQ(graph_with(GetParam(), network, parse_box("1:1,0.5:0.5", 2)),
            GetParam() == CellKind::vertex ? std::nullopt : std::optional(SmallGraph{{"101"}, {}}));
}

TEST_P(EveryCell, WakesANeuronThatIsZeroOnOneSide) {
  const Network network = relu_network({{{1, 0}}, {{1, 0}, {-1, 0}}, {{2, 1, 0}}});
  EXPECT_EQ(graph_with(GetParam(), network, Domain::cube(1, -1, 1)),
            (SmallGraph{{"0000", "1101"}, {{0, 1}}}));
}

TEST_P(EveryCell, SurvivesUnderflowAndOverflow) {
  for (const double size : {5e-324, 1e-200, 1e200, 1.7e308}) {
    // The sandwich cell wants a first layer of moderate size.
    const double first = GetParam() == CellKind::sandwich ? 1 : size;
    const Network network = relu_network({{{first, 0}}, {{size, 0}}, {{size, 0}, {-size, 0}}});
    EXPECT_EQ(graph_with(GetParam(), network, Domain::cube(1, -2, 2)),
              (SmallGraph{{"0000", "1110"}, {{0, 1}}}))
        << size;
  }
}

TEST_P(CellOfFewInputs, RefusesADomainWithNoInterior) {
  const Network network = relu_network({{{1, 1, 0}}});
  Domain domain = Domain::cube(2, 0, 1);
  domain.half_spaces = {{{1, -1}, 0}, {{-1, 1}, 0}};
  EXPECT_THROW(graph_with(GetParam(), network, domain), InputError);
}

TEST(DefaultMethod, RefusesMapsAboveTheLimit) {
  const Network network = relu_network({{std::vector(50'001, 1.0)}});
  EXPECT_THROW(make_search(network, Domain::cube(50'000, 0, 1)), InputError);
}

TEST_P(RoundingCellOfFewInputs, CountsTheClassicArrangements) {
  // The box meets every region.
  const std::string box = GetParam() == CellKind::fastest ? "-inf:inf" : "-9:9";
  const auto regions = [&](const Network& network) {
    return graph_with(GetParam(), network, parse_box(box, network.inputs())).value().regions.size();
  };
  EXPECT_EQ(regions(difference_arrangement(7, {0})), 5040U) << "braid";
  EXPECT_EQ(regions(difference_arrangement(5, {0, 1})), 1296U) << "Shi";
  EXPECT_EQ(regions(difference_arrangement(5, {-1, 0, 1})), 5040U) << "Catalan";
  EXPECT_EQ(regions(difference_arrangement(7, {1})), 21652U) << "Linial";
  EXPECT_EQ(regions(resonance_arrangement(5)), 11292U) << "resonance";
}

TEST_P(RoundingCellOfFewInputs, HandlesACellWithManyFacets) {
  // The tangents of a circle, in an order that keeps them all facets.
  constexpr std::size_t tangents = 70;
  Rows rows;
  for (std::size_t index = 0; index < tangents; ++index) {
    const double angle = 6 * static_cast<double>(index) / tangents;
    rows.push_back({std::cos(angle), std::sin(angle), -1});
  }
  const Network network = relu_network({rows});
  const SmallGraph graph = graph_with(GetParam(), network, Domain::cube(2, -1e3, 1e3)).value();
  EXPECT_EQ(graph.regions.size(), 1 + tangents * (tangents + 1) / 2);
  EXPECT_EQ(graph.edges.size(), tangents * tangents);
}

/// The graph and the number of exact decisions.
std::pair<SmallGraph, std::uint64_t> by_vertices(const Network& network, const Domain& domain) {
  const auto search = make_search(network, domain, {}, CellKind::vertex);
  SmallGraph graph = collect_graph(*search, network.bits());
  return {std::move(graph), search->exact_decisions()};
}

TEST(VertexCell, NeedsNoIntegersForSmallWeightsBottlenecksOrHugeBoxes) {
  Random random(1);
  std::vector<Rows> narrow(6, Rows(4, std::vector<double>(5)));
  for (std::vector<double>& row : narrow | std::views::join) {
    std::ranges::generate(row, [&] { return random.between(-1, 1); });
  }
  std::vector<Rows> unbiased = narrow;
  for (std::vector<double>& row : unbiased | std::views::join) {
    row.back() = 0;
  }
  for (const auto& [network, box] : {std::pair{resonance_arrangement(4), "-inf:inf"},
                                     {difference_arrangement(4, {-1, 0, 1}), "-2:2"},
                                     {relu_network(narrow), "-inf:inf"},
                                     {relu_network(narrow), "-1e9:1e9"},
                                     {relu_network(unbiased), "0:1"}}) {
    const Domain domain = parse_box(box, network.inputs());
    const auto [graph, exact_decisions] = by_vertices(network, domain);
    EXPECT_TRUE(graph == graph_with(CellKind::dictionary, network, domain)) << box;
    EXPECT_GT(graph.edges.size(), 10U) << box;
    EXPECT_EQ(exact_decisions, 0U) << box;
  }
}

TEST(DefaultMethod, LeavesOutAWideBoxOnlyIfItMeetsEveryCone) {
  Random random(2);
  std::vector<Rows> layers{Rows(3, std::vector<double>(25)), Rows(4, std::vector<double>(4))};
  for (std::vector<double>& row : layers | std::views::join) {
    std::generate(row.begin(), row.end() - 1, [&] { return random.between(-1, 1); });
  }
  std::vector<Rows> one_sided = layers;
  std::ranges::for_each(one_sided[0][0], [](double& weight) { weight = std::abs(weight); });
  const Domain box = Domain::cube(24, 0, 1);
  Domain with_fixed_input = box;
  with_fixed_input.lower[0] = 1;
  // The copy differs in that input alone, which then acts as a bias.
  std::vector<Rows> shifted_copy = layers;
  shifted_copy[0][2] = shifted_copy[0][1];
  shifted_copy[0][2][0] += 50;
  for (const auto& [network, domain, type] :
       {std::tuple{relu_network(layers), box, "DictionaryCell"},
        {relu_network(one_sided), box, "SandwichCell"},
        {relu_network(shifted_copy), with_fixed_input, "SandwichCell"}}) {
    const auto search = make_search(network, domain);
    RegionSearch& chosen = *search;
    EXPECT_PRED_FORMAT2(::testing::IsSubstring, type, typeid(chosen).name());
    EXPECT_TRUE(collect_graph(chosen, network.bits()) ==
                graph_with(CellKind::rational, network, domain));
  }
}

TEST_P(RoundingCell, IsBlindToTheOrderAndScaleOfNeurons) {
  for (std::uint64_t seed = 0; seed < random_cases(); ++seed) {
    auto [layers, domain] = case_for(GetParam(), seed);
    const auto before = graph_with(GetParam(), relu_network(layers), domain);
    std::mt19937_64 engine(seed);
    const std::vector<std::size_t> order = shuffle_and_rescale(layers, engine);
    ASSERT_TRUE(graph_with(GetParam(), relu_network(layers), domain) ==
                (before ? std::optional(with_neurons_in_order(*before, order)) : std::nullopt))
        << "seed " << seed;
  }
}

/// One in general position, for which the default method chooses that kind of cell.
std::pair<Network, Domain> generic_problem(CellKind kind) {
  if (kind != CellKind::vertex) {
    const std::size_t inputs = kind == CellKind::sandwich ? 30 : 9;
    Random random(0);
    std::vector<Rows> layers{
        Rows(kind == CellKind::sandwich ? 5 : 9, std::vector<double>(inputs + 1))};
    layers.emplace_back(3, std::vector<double>(layers[0].size() + 1));
    for (std::vector<double>& row : layers | std::views::join) {
      std::ranges::generate(row, [&] { return random.between(-1, 1); });
    }
    return {relu_network(layers), Domain::cube(inputs, -1, 1)};
  }
  const KnownGraph known = known_graph("generic-2d");
  const Network network = read_network(known.network_file);
  return {network, parse_box(known.box, network.inputs())};
}

TEST_P(RoundingCell, NeedsNoExactArithmeticInGeneralPosition) {
  const auto [network, domain] = generic_problem(GetParam());
  const auto search = make_search(network, domain, {}, GetParam());
  ASSERT_TRUE(search);
  collect_graph(*search, network.bits());
  EXPECT_EQ(search->exact_decisions(), 0U);
}

TEST(DictionaryCell, NeedsNoIntegersForADecayedNeuronWithoutBounds) {
  Random random(3);
  std::vector<Rows> layers{Rows(4, std::vector<double>(10)), Rows(4, std::vector<double>(5))};
  for (std::vector<double>& row : layers | std::views::join) {
    std::ranges::generate(row, [&] { return random.between(-1, 1); });
  }
  std::ranges::for_each(layers[0][1], [](double& weight) { weight *= 1e-20; });
  std::ranges::for_each(layers[1], [](std::vector<double>& row) { row[1] *= 1e-20; });
  const Network network = relu_network(layers);
  const Domain domain = Domain::unbounded(9);
  const auto search = make_search(network, domain, {}, CellKind::dictionary);
  EXPECT_TRUE(collect_graph(*search, network.bits()) ==
              graph_with(CellKind::rational, network, domain));
  EXPECT_EQ(search->exact_decisions(), 0U);
}

TEST(DefaultMethod, ChoosesTheCellByTheShapeOfTheProblem) {
  for (const auto& [kind, type] : {std::pair{CellKind::dictionary, "DictionaryCell"},
                                   {CellKind::vertex, "VertexCell"},
                                   {CellKind::sandwich, "SandwichCell"}}) {
    const auto [network, domain] = generic_problem(kind);
    for (const CellKind asked : {kind, CellKind::fastest}) {
      const auto search = make_search(network, domain, {}, asked);
      ASSERT_TRUE(search) << type;
      const RegionSearch& chosen = *search;
      EXPECT_PRED_FORMAT2(::testing::IsSubstring, type, typeid(chosen).name());
    }
  }
}

std::string name_of_kind(const ::testing::TestParamInfo<CellKind>& info) {
  return std::vector{"fastest", "dictionary", "sandwich", "vertex", "rational"}.at(
      static_cast<std::size_t>(info.param));
}

INSTANTIATE_TEST_SUITE_P(Kinds, EveryCell,
                         ::testing::Values(CellKind::dictionary, CellKind::sandwich,
                                           CellKind::vertex, CellKind::rational),
                         name_of_kind);
INSTANTIATE_TEST_SUITE_P(Kinds, RoundingCell,
                         ::testing::Values(CellKind::fastest, CellKind::dictionary,
                                           CellKind::sandwich, CellKind::vertex),
                         name_of_kind);
INSTANTIATE_TEST_SUITE_P(Kinds, CellOfFewInputs,
                         ::testing::Values(CellKind::dictionary, CellKind::vertex,
                                           CellKind::rational),
                         name_of_kind);
INSTANTIATE_TEST_SUITE_P(Kinds, RoundingCellOfFewInputs,
                         ::testing::Values(CellKind::fastest, CellKind::dictionary,
                                           CellKind::vertex),
                         name_of_kind);

}  // namespace
}  // namespace dualgraph::testing
