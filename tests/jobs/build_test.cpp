#include "dualgraph/build.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "graph/distributed_graph.hpp"
#include "jobs/build/parallel_search.hpp"
#include "jobs/build/visitors.hpp"
#include "region/region.hpp"
#include "results/graph_reader.hpp"
#include "support/graph_facts.hpp"
#include "support/graphs.hpp"
#include "support/outcome.hpp"
#include "support/random_networks.hpp"
#include "support/world.hpp"

namespace dualgraph::testing {
namespace {

namespace fs = std::filesystem;

SmallGraph graph_in(const GraphReader& reader) {
  const std::size_t neurons = reader.network().bits();
  const auto patterns = reader.patterns({0, reader.header().regions});
  const auto pairs = reader.pairs({0, reader.header().edges});
  SmallGraph graph;
  SignVector signs(words_for(neurons));
  for (std::size_t start = 0; start < patterns.size(); start += bytes_for(neurons)) {
    unpack(std::span(patterns).subspan(start, bytes_for(neurons)), signs);
    graph.regions.push_back(to_text(signs, neurons));
  }
  for (std::size_t start = 0; start < pairs.size(); start += 2) {
    graph.edges.emplace_back(pairs[start], pairs[start + 1]);
  }
  return graph;
}

class BuildTest : public ::testing::Test {
 protected:
  BuildTest() {
    std::string name = fs::temp_directory_path() / ("dualgraph-build-" + std::to_string(getpid()));
    ranks_.broadcast(name);
    folder_ = name;
    on_root([&] { fs::create_directory(folder_); });
    options_.output = folder_ / "graph.h5";
  }

  ~BuildTest() override {
    on_root([&] { fs::remove_all(folder_); });
  }

  /// Runs a step on rank 0 while the other ranks wait.
  void on_root(const std::function<void()>& step) const {
    ranks_.together([] {});
    ranks_.together([&] {
      if (ranks_.is_root()) {
        step();
      }
    });
  }

  SmallGraph choose(const std::string& name) {
    const KnownGraph known = known_graph(name);
    options_.network = known.network_file;
    options_.box = known.box;
    return known.graph;
  }

  [[nodiscard]] BuildSummary run() const { return build(options_, MPI_COMM_WORLD); }

  void expect_file(const SmallGraph& expected) const {
    on_root([&] {
      const GraphReader reader = open_graph(options_.output);
      const SmallGraph graph = graph_in(reader);
      EXPECT_EQ(graph.regions, expected.regions);
      EXPECT_EQ(graph.edges, expected.edges);
      EXPECT_EQ(reader.edge_neurons({0, reader.header().edges}), edge_neurons(expected));
      EXPECT_EQ(reader.header().edge_mode, options_.edges);
    });
  }

  static void expect_counts(const BuildSummary& summary, const SmallGraph& expected) {
    EXPECT_EQ(summary.regions, expected.regions.size());
    EXPECT_EQ(summary.edges, expected.edges.size());
    EXPECT_EQ(summary.mean_degree, 2.0 * expected.edges.size() / expected.regions.size());
  }

  void expect_built(const SmallGraph& expected) const {
    const BuildSummary summary = run();
    expect_counts(summary, expected);
    EXPECT_NEAR(summary.degree_deviation.value_or(-1), degree_deviation(expected), 1e-9);
    EXPECT_EQ(summary.ranks, ranks_.size());
    expect_file(expected);
  }

  /// Runs a job that must leave its folder as it was, with an old output in it.
  [[nodiscard]] std::string outcome_beside_old_output() const {
    const fs::path old = folder_ / "graph.h5";
    on_root([&] { std::ofstream(old) << "old"; });
    std::string outcome = outcome_of([&] { return run(); });
    on_root([&] {
      EXPECT_EQ(std::distance(fs::directory_iterator(folder_), {}), 1);
      EXPECT_EQ(fs::file_size(old), 3);
    });
    return outcome;
  }

  World world_;
  const Team& ranks_ = world_.ranks;
  fs::path folder_;
  BuildOptions options_;
};

TEST_F(BuildTest, WritesTheKnownGraphs) {
  for (const std::string& name : known_graph_names()) {
    SCOPED_TRACE(name);
    expect_built(choose(name));
  }
}

TEST_F(BuildTest, StoresTheWitnessOfEachRow) {
  options_.witnesses = true;
  const SmallGraph expected = choose("wide-input-box");
  expect_built(expected);
  on_root([&] {
    const GraphReader reader = open_graph(options_.output);
    Region region(reader.network(), reader.domain());
    for (std::size_t row = 0; row < expected.regions.size(); ++row) {
      region.move_to(signs_from_text(expected.regions[row]));
      EXPECT_EQ(reader.witnesses({row, 1}), region.interior_point());
    }
  });
}

TEST_F(BuildTest, TheReferenceMethodAgrees) {
  options_.method = Method::reference;
  for (const char* name : {"generic-box", "bottleneck", "non-neighbours"}) {
    SCOPED_TRACE(name);
    expect_built(choose(name));
  }
}

TEST_F(BuildTest, HammingEdgesIncludeFalseOnes) {
  const SmallGraph exact = choose("non-neighbours");
  const SmallGraph hamming = hamming_graph(exact.regions);
  EXPECT_NE(hamming.edges, exact.edges);
  options_.edges = EdgeMode::hamming;
  expect_built(hamming);
}

TEST_F(BuildTest, LeavesEdgesOut) {
  const SmallGraph exact = choose("generic-2d");
  options_.edges = EdgeMode::none;
  const BuildSummary summary = run();
  EXPECT_EQ(summary.regions, exact.regions.size());
  EXPECT_FALSE(summary.edges || summary.mean_degree || summary.degree_deviation);
  expect_file({exact.regions, {}});
}

TEST_F(BuildTest, CountsWithoutWriting) {
  const SmallGraph exact = choose("non-neighbours");
  options_.count_only = true;
  const BuildSummary summary = run();
  expect_counts(summary, exact);
  EXPECT_FALSE(summary.degree_deviation);
  options_.edges = EdgeMode::hamming;
  expect_counts(run(), hamming_graph(exact.regions));
  EXPECT_TRUE(fs::is_empty(folder_));
}

TEST_F(BuildTest, OneRegionLeavesTheOtherRanksIdle) {
  const SmallGraph whole = choose("generic-2d");
  options_.box = "0.3:0.300001";
  const BuildSummary summary = run();
  EXPECT_EQ(summary.regions, 1);
  EXPECT_EQ(summary.edges, 0);
  EXPECT_EQ(summary.degree_deviation, 0);
  EXPECT_EQ(summary.fewest_regions, ranks_.size() == 1 ? 1 : 0);
  const SmallGraph graph = graph_in(open_graph(options_.output));
  EXPECT_EQ(graph.regions.size(), 1);
  EXPECT_TRUE(std::ranges::includes(whole.regions, graph.regions));
  EXPECT_TRUE(graph.edges.empty());
}

TEST_F(BuildTest, ReportsProgressOnTheRoot) {
  const SmallGraph exact = choose("generic-2d");
  std::vector<Progress> reports;
  options_.on_progress = [&](const Progress& progress) { reports.push_back(progress); };
  expect_built(exact);
  ASSERT_EQ(reports.empty(), !ranks_.is_root());
  if (ranks_.is_root()) {
    EXPECT_EQ(reports.front().phase, Phase::search);
    EXPECT_EQ(reports.back().phase, Phase::write);
    EXPECT_EQ(reports.back().regions, exact.regions.size());
    EXPECT_EQ(reports.back().share, 1);
  }
}

TEST_F(BuildTest, RefusesBadInputBeforeItSearches) {
  choose("generic-2d");
  options_.on_progress = [](const Progress&) { throw Error("the search began"); };
  options_.box = "1:0";
  EXPECT_TRUE(outcome_beside_old_output().starts_with("bad input: the box is empty"));
  options_.box.reset();
  options_.output = folder_ / "missing" / "graph.h5";
  EXPECT_TRUE(outcome_beside_old_output().starts_with("bad input: "));
}

TEST_F(BuildTest, ANetworkThatOneRankCannotSeeEndsAllRanks) {
  choose("generic-2d");
  if (ranks_.rank() == ranks_.size() - 1) {
    options_.network = folder_ / "missing.npz";
  }
  const std::string outcome = outcome_beside_old_output();
  EXPECT_TRUE(outcome.starts_with("bad input: ")) << outcome;
  EXPECT_NE(outcome.find("missing.npz"), std::string::npos) << outcome;
}

TEST_F(BuildTest, AFailureOfOneRankInAnyPhaseEndsAllRanks) {
  choose("generic-2d");
  for (const Phase phase : {Phase::search, Phase::write}) {
    options_.on_progress = [&](const Progress& progress) {
      if (progress.phase == phase) {
        throw std::bad_alloc();
      }
    };
    EXPECT_EQ(outcome_beside_old_output(), "failed: out of memory");
  }
}

/// Slows down almost to a halt once its rank has found `quota` regions, so that the balance depends
/// on whether work can be taken from it and not on how the ranks are scheduled.
class SlowingBuilder : public GraphBuilder {
 public:
  SlowingBuilder(RegionStore& store, double quota)
      : GraphBuilder(true, &store, nullptr), quota_(quota) {}

  Next leaf(Region& region) override {
    if (--quota_ < 0) {
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    return GraphBuilder::leaf(region);
  }

 private:
  double quota_;
};

/// The first layer misses the unit square, and the second cuts it into `side` by `side` regions.
Network grid_behind_one_prefix(int side) {
  Rows lines;
  for (int line = 1; line < side; ++line) {
    const double offset = -1 - static_cast<double>(line) / side;
    lines.push_back({1, 0, offset});
    lines.push_back({0, 1, offset});
  }
  return relu_network({{{1, 0, 1}, {0, 1, 1}}, lines});
}

TEST(ParallelSearch, StealingEvensOutALopsidedNetwork) {
  const World world;
  const Team& ranks = world.ranks;
  constexpr int side = 32;
  const Network network = grid_behind_one_prefix(side);
  const Domain square = Domain::cube(2, 0, 1);
  const auto search = make_search(network, square);

  const std::vector<Prefix> prefixes = search->starting_prefixes();
  // The first cut takes off one column, so the last rank starts with most of the work.
  const double fair_share = static_cast<double>(side * side) / ranks.size();
  RegionStore store(network.bits());
  SlowingBuilder slowing(store, 1.2 * fair_share);
  const SearchEffort effort = search_in_parallel(world.job, *search, prefixes, slowing);
  EXPECT_LE(effort.regions, 1.6 * fair_share);
  EXPECT_EQ(ranks.sum(effort.steals) > 0, ranks.size() > 1);

  const DistributedGraph graph(ranks, std::move(store));
  EXPECT_EQ(graph.regions(), side * side);
  EXPECT_EQ(graph.edges(), 2 * side * (side - 1));
}

TEST(ParallelSearch, StartingPartsHoldEachRegionOnceAndInOrder) {
  struct Lister : Visitor {
    Next leaf(Region& region) override {
      regions.push_back(to_text(region.pattern(), region.decided()));
      return Next::proceed;
    }
    std::vector<std::string> regions;
  };
  const Network network = generic_network({4, 5, 4}, 1);
  const Domain everywhere = Domain::unbounded(4);
  const auto search = make_search(network, everywhere);
  const Prefix root = Prefix::root(network.bits());
  Lister whole;
  search->run(root, whole);
  for (const std::size_t length : {0, 3}) {
    const std::vector<Prefix> prefixes = search->refine(root, length, 8).value();
    for (const std::size_t ranks :
         {std::size_t{1}, std::size_t{3}, std::size_t{8}, 2 * whole.regions.size()}) {
      Lister parts;
      double share = 0;
      for (std::size_t rank = 0; rank < ranks; ++rank) {
        const std::vector<Prefix> own = starting_part(*search, prefixes, rank, ranks);
        EXPECT_TRUE(ranks > 8 || !own.empty());
        EXPECT_LE(own.size(), (prefixes.size() + ranks - 1) / ranks);
        for (const Prefix& prefix : own) {
          search->run(prefix, parts);
          share += prefix.share;
        }
      }
      EXPECT_EQ(parts.regions, whole.regions);
      EXPECT_DOUBLE_EQ(share, 1);
    }
  }
}

/// Either prunes all but the first column of the grid, or stops at its first region.
struct PruningOrStopping : GraphCounter {
  [[nodiscard]] Needs needs() const override { return {.inner_cells = true}; }
  Next enter(CellView& cell) override {
    return prunes && cell.decided() > 2 && is_active(cell.pattern(), 2) ? Next::prune
                                                                        : Next::proceed;
  }
  Next leaf(Region& region) override {
    GraphCounter::leaf(region);
    return prunes || region.pattern().front() != bit_of(0) + bit_of(1) ? Next::proceed : Next::stop;
  }
  bool prunes = false;
};

TEST(ParallelSearch, StopsAllRanksAndThenPrunesAndMerges) {
  const World world;
  const Team& ranks = world.ranks;
  constexpr int side = 16;
  const Network network = grid_behind_one_prefix(side);
  const Domain square = Domain::cube(2, 0, 1);
  const auto search = make_search(network, square);
  const std::vector<Prefix> prefixes = search->starting_prefixes();
  PruningOrStopping stopping;
  EXPECT_TRUE(search_in_parallel(world.job, *search, prefixes, stopping).is_stopped);
  EXPECT_TRUE(ranks.size() > 1 || stopping.counts().regions == 1);

  PruningOrStopping pruning;
  pruning.prunes = true;
  EXPECT_FALSE(search_in_parallel(world.job, *search, prefixes, pruning).is_stopped);
  EXPECT_EQ(pruning.counts().regions, side);
}

TEST(ParallelSearch, CanBeStoppedBeforeItHasShownARegion) {
  const World world;
  const Network network = generic_network({13, 14}, 1);
  const Domain everywhere = Domain::unbounded(13);
  const auto search = make_search(network, everywhere);
  const std::vector<Prefix> prefixes = search->starting_prefixes();
  GraphCounter counter;
  const SearchWatch watch{.on_poll = [] { throw Error("out of time"); }};
  EXPECT_THROW(search_in_parallel(world.job, *search, prefixes, counter, watch), Error);
  EXPECT_EQ(counter.counts().regions, 0);
}

}  // namespace
}  // namespace dualgraph::testing
