#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "graph/hamming.hpp"
#include "graph/rows.hpp"
#include "support/graph_facts.hpp"
#include "support/graphs.hpp"
#include "support/outcome.hpp"
#include "support/world.hpp"

namespace dualgraph::testing {
namespace {

/// Puts `gap` inactive neurons before each one, which keeps the order of the regions.
SmallGraph widened(SmallGraph graph, std::size_t gap) {
  for (std::string& region : graph.regions) {
    std::string wide;
    for (const char bit : region) {
      wide += std::string(gap, '0') + bit;
    }
    region = wide;
  }
  return graph;
}

std::vector<Neighbours> neighbours_of(const SmallGraph& graph) {
  std::vector<Neighbours> all(graph.regions.size());
  for (const auto& [from, to] : graph.edges) {
    auto& [flips, patterns] = all[from];
    const auto neurons = differences(graph.regions[from], graph.regions[to]);
    if (neurons.size() == 1) {
      flips.insert(flips.begin(), neurons.front());
    } else {
      const SignVector pattern = signs_from_text(graph.regions[to]);
      patterns.insert(patterns.begin(), pattern.begin(), pattern.end());
    }
  }
  return all;
}

class GraphTest : public ::testing::Test {
 protected:
  /// Cuts the regions into runs, which go to random ranks in random order.
  DistributedGraph scatter(const SmallGraph& graph, std::size_t longest_run,
                           std::size_t round_bytes) {
    std::vector<std::pair<std::size_t, std::size_t>> runs;
    for (std::size_t begin = 0; begin < graph.regions.size(); begin = runs.back().second) {
      runs.emplace_back(begin, std::min(graph.regions.size(), begin + 1 + random_() % longest_run));
    }
    std::ranges::shuffle(runs, random_);
    const std::vector<Neighbours> neighbours = neighbours_of(graph);
    RegionStore store(graph.regions.front().size());
    for (const auto& [begin, end] : runs) {
      const bool is_own = std::cmp_equal(random_() % ranks_.size(), ranks_.rank());
      for (std::size_t region = begin; is_own && region < end; ++region) {
        store.add(signs_from_text(graph.regions[region]), neighbours[region]);
      }
      store.end_run();
    }
    return {ranks_, std::move(store), round_bytes};
  }

  /// Calls `check(row of the file, row of the batch)`, and returns the number of rows.
  static std::size_t for_each_row(const std::vector<RowRange>& rows,
                                  const std::function<void(std::size_t, std::size_t)>& check) {
    std::size_t index = 0;
    for (const auto& [first, count] : rows) {
      for (std::size_t row = first; row < first + count; ++row) {
        check(row, index++);
      }
    }
    return index;
  }

  /// Returns the number of rows.
  static std::size_t expect_bits(const RegionBatch& batch,
                                 const std::vector<std::string>& expected) {
    const std::size_t neurons = expected.front().size();
    return for_each_row(batch.rows, [&](std::size_t row, std::size_t index) {
      SignVector signs(words_for(neurons));
      unpack(std::span(batch.patterns).subspan(index * bytes_for(neurons), bytes_for(neurons)),
             signs);
      EXPECT_EQ(to_text(signs, neurons), expected.at(row));
    });
  }

  void expect_regions(const DistributedGraph& graph, const SmallGraph& expected) const {
    std::size_t rows = 0;
    stream_regions(graph,
                   [&](const RegionBatch& batch) { rows += expect_bits(batch, expected.regions); });
    EXPECT_EQ(ranks_.sum(rows), expected.regions.size());
    EXPECT_EQ(graph.regions(), expected.regions.size());
  }

  void expect_edges(const DistributedGraph& graph, const SmallGraph& expected) const {
    const std::vector<int> neurons = edge_neurons(expected);
    std::size_t rows = 0;
    const double deviation = stream_edges(graph, [&](const EdgeBatch& batch) {
      EXPECT_LE(batch.sources.size(), graph.round_rows() + graph.store().neurons());
      rows += for_each_row(batch.rows, [&](std::size_t row, std::size_t index) {
        EXPECT_EQ(std::pair(batch.sources[index], batch.targets[index]), expected.edges.at(row));
        EXPECT_EQ(batch.neurons[index], neurons.at(row));
      });
    });
    EXPECT_EQ(ranks_.sum(rows), expected.edges.size());
    EXPECT_EQ(graph.edges(), expected.edges.size());
    EXPECT_NEAR(deviation, degree_deviation(expected), 1e-9);
  }

  void expect_compact(const DistributedGraph& graph, const SmallGraph& expected) const {
    const std::size_t neurons = graph.store().neurons();
    std::vector facets(expected.regions.size(), std::string(neurons, '0'));
    decltype(expected.edges) jumps;
    for (const auto& [from, to] : expected.edges) {
      if (const auto changed = differences(expected.regions[from], expected.regions[to]);
          changed.size() == 1) {
        facets[from][changed[0]] = facets[to][changed[0]] = '1';
      } else {
        jumps.emplace_back(from, to);
      }
    }
    std::size_t rows = 0;
    const auto take_jumps = [&](const EdgeBatch& batch) {
      rows += for_each_row(batch.rows, [&](std::size_t row, std::size_t index) {
        EXPECT_EQ(std::pair(batch.sources[index], batch.targets[index]), jumps.at(row));
      });
    };
    const auto take_facets = [&](const RegionBatch& batch) { rows += expect_bits(batch, facets); };
    EXPECT_NEAR(stream_compact(graph, place_jumps(graph), take_jumps, take_facets),
                degree_deviation(expected), 1e-9);
    EXPECT_EQ(ranks_.sum(rows), jumps.size() + facets.size());
  }

  void expect_round_trip(const SmallGraph& known, std::size_t longest_run,
                         std::size_t round_bytes) {
    const DistributedGraph graph = scatter(known, longest_run, round_bytes);
    expect_regions(graph, known);
    expect_edges(graph, known);
    expect_compact(graph, known);
    expect_edges({ranks_, find_hamming_neighbours(graph)}, hamming_graph(known.regions));
  }

  /// The last rank holds the regions 01 and 10, and the first of them lists `neighbours`.
  std::string outcome_of_listing(const Neighbours& neighbours) {
    RegionStore store(2);
    if (ranks_.rank() == ranks_.size() - 1) {
      store.add(signs_from_text("01"), neighbours);
      store.add(signs_from_text("10"), {});
    }
    const DistributedGraph graph(ranks_, std::move(store));
    return outcome_of([&] { stream_edges(graph, [](const EdgeBatch&) {}); });
  }

  World world_;
  const Team& ranks_ = world_.ranks;
  std::mt19937 random_{1};
};

TEST_F(GraphTest, KnownGraphsSurviveScattering) {
  for (const std::string& name : known_graph_names()) {
    SCOPED_TRACE(name);
    const SmallGraph known = known_graph(name).graph;
    expect_round_trip(known, 3, DistributedGraph::default_round_bytes);
    expect_round_trip(known, 200, 1 << 14);
  }
}

TEST_F(GraphTest, PatternsMayHaveThousandsOfBits) {
  const SmallGraph known = known_graph("non-neighbours").graph;
  for (const std::size_t gap : {4, 5, 15, 200}) {
    expect_round_trip(widened(known, gap), 20, 1 << 16);
  }
}

TEST_F(GraphTest, ARoundMayHoldOneRegion) {
  expect_round_trip(known_graph("non-neighbours").graph, 20, 0);
}

TEST_F(GraphTest, OneRegionHasNoEdge) {
  expect_round_trip({{"010"}, {}}, 1, 100);
  expect_round_trip({{""}, {}}, 1, 100);
}

TEST_F(GraphTest, AWrongNeighbourIsAnErrorOnEveryRank) {
  const std::string start =
      "failed: the search contradicts itself: the neighbour of region 0 across neuron ";
  const Word later = signs_from_text("10").front();
  EXPECT_EQ(outcome_of_listing({{}, {later}}), "done");
  EXPECT_EQ(outcome_of_listing({{0}, {}}), start + "0 is no region");
  EXPECT_EQ(outcome_of_listing({{}, {0}}), start + "1 is no region");
  EXPECT_EQ(outcome_of_listing({{}, {later, later}}), start + "0 is listed twice or out of order");
  EXPECT_EQ(outcome_of_listing({{}, signs_from_text("01")}),
            start + "1 is listed twice or out of order");
}

TEST_F(GraphTest, ARegionThatIsFoundTwiceIsAnError) {
  RegionStore store(2);
  store.add(signs_from_text("01"), {});
  EXPECT_THROW(store.add(signs_from_text("01"), {}), Error);
  store.end_run();
  store.add(signs_from_text("01"), {});
  EXPECT_EQ(outcome_of([&] { return DistributedGraph(ranks_, std::move(store)); }),
            "failed: two units of work overlap at the region 01");
}

TEST(NeighbourLog, TakesTheShorterOfMaskAndGaps) {
  Neighbours many;
  for (std::uint32_t neuron = 1; neuron < 1000; neuron += 2) {
    many.flips.push_back(neuron);
  }
  const Neighbours few{{3, 900}, {}};
  NeighbourLog log(1000);
  const SignVector own(words_for(1000));
  log.append(own, many);
  log.append(own, few);
  Neighbours read;
  const std::size_t second = log.read(0, own, read);
  EXPECT_EQ(read.flips, many.flips);
  EXPECT_EQ(second, 2 + 125);
  EXPECT_EQ(log.read(second, own, read), second + 1 + 1 + 2);
  EXPECT_EQ(read.flips, few.flips);
  EXPECT_THROW(log.append(own, {{5, 5}, {}}), Error);
}

TEST(NeighbourLog, TakesTheShorterOfWordsAndDifferingBits) {
  const SignVector own{0, 1, ~Word{0}};
  const Neighbours near{{}, {bit_of(0), 0, ~Word{0}, 0, 3, ~Word{1}}};
  const Neighbours far{{}, {0, 1, 0}};
  NeighbourLog log(3 * word_bits);
  log.append(own, near);
  log.append(own, far);
  Neighbours read;
  const std::size_t second = log.read(0, own, read);
  EXPECT_EQ(read.patterns, near.patterns);
  EXPECT_EQ(second, 3 + 3 + 3);
  EXPECT_EQ(log.read(second, own, read), second + 2 + 3);
  EXPECT_EQ(read.patterns, far.patterns);
}

}  // namespace
}  // namespace dualgraph::testing
