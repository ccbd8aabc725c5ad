#include <gtest/gtest.h>
#include <hdf5.h>

#include "dualgraph/build.hpp"
#include "dualgraph/graph_jobs.hpp"
#include "io/hdf5/hdf5.hpp"
#include "jobs/shards/split.hpp"
#include "parallel/team.hpp"
#include "results/graph_reader.hpp"
#include "search/population.hpp"
#include "support/graphs.hpp"
#include "support/outcome.hpp"
#include "support/scratch_folder.hpp"
#include "support/world.hpp"

namespace dualgraph::testing {
namespace {

class ShardTest : public ::testing::Test {
 protected:
  using Files = std::vector<std::filesystem::path>;

  ShardTest() { ranks_.broadcast(folder_); }
  /// Rank 0's folder must outlast the other ranks' reading.
  void TearDown() override {
    ranks_.together([] {});
  }

  SmallGraph choose(const std::string& name) {
    const KnownGraph known = known_graph(name);
    options_.network = known.network_file;
    options_.box = known.box;
    return known.graph;
  }

  std::string built(std::optional<Shard> shard) {
    options_.shard = shard;
    options_.output = folder_ + "/" + std::to_string(files_++) + ".h5";
    summary_ = build(options_, MPI_COMM_WORLD);
    return options_.output;
  }

  /// In descending order.
  Files built_shards(std::size_t count) {
    Files files;
    for (std::size_t index = count; index-- > 0;) {
      files.emplace_back(built(Shard{index, count}));
    }
    return files;
  }

  [[nodiscard]] std::string merged() const { return folder_ + "/merged.h5"; }
  [[nodiscard]] std::string merge(const Files& shards,
                                  std::optional<std::uint64_t> memory = {}) const {
    std::vector<ResultSource> sources;
    std::ranges::transform(shards, std::back_inserter(sources), result_file);
    return outcome_of(
        [&] { dualgraph::merge(sources, {memory, {}, file_store(merged())}, world_.context); });
  }

  void expect_as_direct_run(const Files& shards) {
    ASSERT_EQ(merge(shards), "done");
    const GraphReader direct = open_graph(built(std::nullopt));
    const GraphReader joined = open_graph(merged());
    ASSERT_EQ(joined.header(), direct.header());
    const RowRange regions{0, direct.header().regions};
    const RowRange edges{0, direct.header().edges};
    EXPECT_EQ(joined.patterns(regions), direct.patterns(regions));
    EXPECT_EQ(joined.pairs(edges), direct.pairs(edges));
    EXPECT_EQ(joined.edge_neurons(edges), direct.edge_neurons(edges));
    if (options_.witnesses) {
      EXPECT_EQ(joined.witnesses(regions), direct.witnesses(regions));
    }
  }

  void expect_refused(const Files& shards, const std::string& cause) const {
    EXPECT_EQ(merge(shards), "bad input: " + cause);
    EXPECT_FALSE(std::filesystem::exists(merged()));
  }

  /// A copy of a shard, with one bit changed at the start of one dataset, and without the
  /// attribute that would reveal it.
  [[nodiscard]] std::string damaged(const std::string& shard, const std::string& dataset) const {
    const hdf5::Dataset rows = hdf5::open_to_read(shard).dataset(dataset);
    std::string values;
    const auto keep = [&](const auto& all) {
      values.assign(reinterpret_cast<const char*>(all.data()), std::span(all).size_bytes());
    };
    if (rows.holds_bytes()) {
      keep(rows.read<std::uint8_t>());
    } else if (dataset == "shard/runs") {
      keep(rows.read<std::uint64_t>());
    } else {
      keep(rows.read<double>());
    }
    std::string bytes = file_contents(shard);
    bytes.at(bytes.rfind(values)) ^= 1;
    std::string copy = shard + ".damaged";
    ranks_.together([] {});
    ranks_.together([&] {
      if (ranks_.is_root()) {
        write_file(copy, bytes);
        const hdf5::Handle file(H5Fopen(copy.c_str(), H5F_ACC_RDWR, H5P_DEFAULT));
        H5Adelete_by_name(file.get(), dataset.c_str(), "crc32", H5P_DEFAULT);
      }
    });
    return copy;
  }

  World world_;
  const Team& ranks_ = world_.ranks;
  ScratchFolder scratch_;
  std::string folder_ = scratch_.path();
  std::size_t files_ = 0;
  BuildOptions options_;
  BuildSummary summary_;
};

TEST_F(ShardTest, MergesDegenerateGraphs) {
  for (const char* name : {"copied-negated-dead", "ternary", "zero-bias", "non-neighbours"}) {
    SCOPED_TRACE(name);
    choose(name);
    expect_as_direct_run(built_shards(2));
  }
}

TEST_F(ShardTest, MergesEveryEdgeModeWithWitnesses) {
  choose("non-neighbours");
  options_.witnesses = true;
  for (const EdgeMode mode : {EdgeMode::exact, EdgeMode::hamming, EdgeMode::none}) {
    options_.edges = mode;
    expect_as_direct_run(built_shards(2));
  }
}

TEST_F(ShardTest, ShardsMayBeEmpty) {
  choose("generic-2d");
  options_.box = "0.3:0.300001";
  options_.witnesses = true;
  expect_as_direct_run(built_shards(3));
  EXPECT_EQ(summary_.regions, 1);
}

TEST_F(ShardTest, CountsAddUp) {
  const SmallGraph whole = choose("ternary");
  options_.count_only = true;
  std::uint64_t regions = 0;
  std::uint64_t edges = 0;
  for (std::size_t index = 0; index < 3; ++index) {
    built(Shard{index, 3});
    regions += summary_.regions;
    edges += summary_.edges.value_or(0);
    EXPECT_FALSE(summary_.mean_degree);
  }
  EXPECT_EQ(regions, whole.regions.size());
  EXPECT_EQ(edges, whole.edges.size());
}

TEST_F(ShardTest, AShardIsARightPartOfAGraph) {
  choose("non-neighbours");
  const Graph shard = read_graph(built(Shard{1, 2}), world_.context);
  const VerifyResult summary = verify(shard, {}, world_.context);
  EXPECT_FALSE(shard.is_complete());
  EXPECT_EQ(shard.shard(), (Shard{1, 2}));
  EXPECT_EQ(summary.checked_regions, summary_.regions);
}

TEST_F(ShardTest, NamesMissingAndRepeatedShards) {
  choose("non-neighbours");
  const std::string one = built(Shard{1, 7});
  const std::string five = built(Shard{5, 7});
  expect_refused({five, one}, "5 of 7 shards are missing: 0,2-4,6");
  expect_refused({one, five, one}, "shard 1/7 is given twice: " + one + " and " + one);
  EXPECT_EQ(outcome_of([&] { return built(Shard{7, 7}); }),
            "bad input: there is no shard 7/7: they count from 0 to 6");
}

TEST_F(ShardTest, MergeRefusesTooLittleMemory) {
  choose("non-neighbours");
  EXPECT_TRUE(merge(built_shards(1), 1 << 20).starts_with("bad input: `memory` is too small"));
}

TEST_F(ShardTest, NamesAShardOfAnotherJob) {
  choose("non-neighbours");
  const BuildOptions usual = options_;
  const std::string first = built(Shard{0, 2});
  const auto expect_other = [&](const std::string& what, Shard shard = {1, 2}) {
    const std::string other = built(shard);
    expect_refused({first, other}, other + ": has another " + what + " than " + first);
    options_ = usual;
  };
  expect_other("number of shards", {1, 3});
  choose("generic-2d");
  expect_other("network");
  options_.box = "0:0.125";
  expect_other("domain");
  options_.edges = EdgeMode::none;
  expect_other("edge mode");
  options_.witnesses = true;
  expect_other("setting of `witnesses`");
  options_.method = Method::reference;
  expect_other("method");
  const std::string whole = built(std::nullopt);
  expect_refused({first, whole}, whole + ": is a graph, but not a shard");
}

TEST_F(ShardTest, NamesADamagedShard) {
  choose("copied-negated-dead");
  options_.witnesses = true;
  const Files shards = built_shards(2);
  // Without the datasets' own checksums, those of the runs are left.
  const auto expect_damage = [&](const std::string& dataset, const std::string& fault) {
    const std::string copy = damaged(shards[1], dataset);
    expect_refused({shards[0], copy}, copy + ": is unfinished or damaged: /" + dataset + fault);
  };
  for (const char* dataset : {"regions/nsv", "regions/witness", "shard/flips", "shard/jumps"}) {
    expect_damage(dataset, " fails its checksum");
  }
  expect_damage("shard/runs", " does not account for its rows");
}

TEST(ShardSplit, ReachesBehindASingleFirstLayerCell) {
  constexpr std::size_t side = 100;
  constexpr std::size_t shards = 4;
  Rows lines;
  for (std::size_t line = 1; line < side; ++line) {
    lines.push_back({1, 0, -1 - static_cast<double>(line) / side});
    lines.push_back({0, 1, -1 - static_cast<double>(line) / side});
  }
  const Network network = relu_network({{{1, 0, 1}, {0, 1, 1}}, lines});
  const Domain square = Domain::cube(2, 0, 1);
  for (std::size_t index = 0; index < shards; ++index) {
    const std::vector<Prefix> prefixes =
        split_for_shard(*make_search(network, square), network, {index, shards}).prefixes;
    EXPECT_GE(prefixes.size(), 256);
    EXPECT_LE(prefixes.size(), 512);
    EXPECT_LT(prefixes.front().length, network.bits());
  }
}

TEST(Split, TakesStagesOnlyWhereOneWouldBeSlow) {
  const Network network = read_network(data_file("everyday/cube-784-24-24-10.npz"));
  const auto has_stages = [&](const Domain& domain, std::size_t shards) {
    return split_for_shard(*make_search(network, domain), network, {0, shards}).has_stages;
  };
  const Domain small = Domain::cube(784, 0.499, 0.501);
  EXPECT_FALSE(has_stages(small, 8));
  EXPECT_TRUE(has_stages(small, 16));
  EXPECT_FALSE(has_stages(Domain::unbounded(784), 16));
}

TEST(Split, DealsEachRegionToOneOfManyShardsAndEvenly) {
  if (World().ranks.size() > 1) {
    GTEST_SKIP() << "the split does not use the ranks";
  }
  const Network network = read_network(data_file("bench/fashion-196-9-9-10.npz"));
  const Domain domain = Domain::unbounded(network.inputs());
  const auto search = make_search(network, domain);
  const auto regions_in = [&](std::span<const Prefix> prefixes) {
    const std::vector<Prefix> found = *refine_all(*search, prefixes, network.bits(), 1 << 20);
    std::vector<SignVector> regions(found.size());
    std::ranges::transform(found, regions.begin(), &Prefix::signs);
    return regions;
  };
  const std::vector<SignVector> all = regions_in(std::vector{Prefix::root(network.bits())});
  constexpr std::size_t shards = 67;
  std::vector<SignVector> dealt;
  for (std::size_t index = 0; index < shards; ++index) {
    const auto own = regions_in(split_for_shard(*search, network, {index, shards}).prefixes);
    EXPECT_NEAR(static_cast<double>(own.size() * shards) / static_cast<double>(all.size()), 1, 0.3);
    dealt.insert(dealt.end(), own.begin(), own.end());
  }
  std::ranges::sort(dealt);
  EXPECT_EQ(dealt, all);
}

}  // namespace
}  // namespace dualgraph::testing
