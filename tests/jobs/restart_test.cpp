#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <thread>

#include "core/growing_array.hpp"
#include "dualgraph/build.hpp"
#include "dualgraph/graph_jobs.hpp"
#include "enumeration/pattern_range.hpp"
#include "parallel/team.hpp"
#include "results/graph_reader.hpp"
#include "support/graphs.hpp"
#include "support/outcome.hpp"
#include "support/scratch_folder.hpp"
#include "support/world.hpp"
#include "system/output_file.hpp"

namespace {

/// If set, it sees the file of each fsync of this program, and returns an errno to fail it with.
std::function<int(const std::filesystem::path&)> on_fsync;

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int fsync(int descriptor) {
  const std::string link = fmt::format("/proc/self/fd/{}", descriptor);
  if (const int failure = on_fsync ? on_fsync(std::filesystem::read_symlink(link)) : 0) {
    errno = failure;
    return -1;
  }
  return static_cast<int>(syscall(SYS_fsync, descriptor));
}

namespace dualgraph::testing {
namespace {

class RestartTest : public ::testing::Test {
 protected:
  RestartTest() {
    std::string name = canonical(own_folder_.path());
    ranks_.broadcast(name);
    folder_ = name;
    options_.network = known_.network_file;
    options_.box = known_.box;
    options_.output = folder_ / "graph.h5";
    options_.limits.checkpoint = saved();
  }
  ~RestartTest() override {
    on_fsync = nullptr;
    wait_for_all();
  }

  void wait_for_all() const {
    ranks_.together([] {});
  }
  [[nodiscard]] std::filesystem::path saved() const { return folder_ / "saved"; }
  [[nodiscard]] BuildSummary finish() const { return build(options_, MPI_COMM_WORLD); }

  /// Whether the job is stopped, by the last rank after that many regions or rounds.
  [[nodiscard]] bool stops_after(int checks, MPI_Comm communicator) const {
    const World world(communicator);
    const Team& ranks = world.ranks;
    BuildOptions options = options_;
    options.limits.should_stop = [&] {
      // Longer than the time between polls, so that every region brings a check.
      std::this_thread::sleep_for(std::chrono::microseconds(300));
      return --checks <= 0 && ranks.rank() + 1 == ranks.size();
    };
    try {
      build(options, communicator);
      return false;
    } catch (const Stopped&) {
      return true;
    }
  }

  void stop_alone_after(int checks) const {
    wait_for_all();
    if (ranks_.is_root()) {
      EXPECT_TRUE(stops_after(checks, MPI_COMM_SELF));
    }
    wait_for_all();
  }

  [[nodiscard]] auto datasets() const {
    const GraphReader reader = open_graph(options_.output);
    auto all = std::pair(reader.patterns({0, reader.header().regions}),
                         reader.pairs({0, reader.header().edges}));
    wait_for_all();
    return all;
  }

  World world_;
  const Team& ranks_ = world_.ranks;
  KnownGraph known_ = known_graph("generic-2d");
  ScratchFolder own_folder_;
  std::filesystem::path folder_;
  BuildOptions options_;
};

TEST_F(RestartTest, ResumesAtOtherRankCounts) {
  for (const EdgeMode mode : {EdgeMode::exact, EdgeMode::hamming, EdgeMode::none}) {
    options_.edges = mode;
    const BuildSummary direct = finish();
    const auto expected = datasets();
    stop_alone_after(3);
    EXPECT_TRUE(stops_after(2, MPI_COMM_WORLD));
    const BuildSummary resumed = finish();
    EXPECT_GT(resumed.resumed_regions, 3);
    EXPECT_EQ(resumed.regions, known_.graph.regions.size());
    EXPECT_EQ(resumed.degree_deviation, direct.degree_deviation);
    EXPECT_EQ(datasets(), expected);
  }
}

TEST_F(RestartTest, CountsEachRegionOnce) {
  options_.count_only = true;
  stop_alone_after(3);
  stop_alone_after(4);
  const BuildSummary summary = finish();
  EXPECT_EQ(summary.resumed_regions, 7);
  EXPECT_EQ(summary.regions, known_.graph.regions.size());
  EXPECT_EQ(summary.edges, known_.graph.edges.size());
}

TEST_F(RestartTest, DoesNotSearchAgainAfterAStopWhileWriting) {
  stop_alone_after(static_cast<int>(known_.graph.regions.size()) + 2);
  EXPECT_EQ(names_in(folder_), Names{"saved"});
  options_.limits.seconds = 1e-9;
  EXPECT_EQ(finish().resumed_regions, known_.graph.regions.size());
}

TEST_F(RestartTest, RedoesDamagedPartsAndIgnoresRepeatedOnes) {
  options_.limits.checkpoint.reset();
  std::ignore = finish();
  const auto expected = datasets();
  options_.limits.checkpoint = saved();
  options_.limits.checkpoint_interval = 1e-9;
  for (const std::size_t from_end : {1, 12, 40, 300}) {
    stop_alone_after(8);
    if (ranks_.is_root()) {
      std::string name = *names_in(saved()).begin();
      std::string bytes = file_contents(saved() / name);
      write_file(saved() / name, bytes.substr(0, bytes.size() - from_end));
      bytes[bytes.size() - from_end] ^= 1;
      name[30] = name[30] == '0' ? '1' : '0';
      write_file(saved() / name, bytes);
    }
    const std::uint64_t resumed = finish().resumed_regions;
    EXPECT_TRUE(resumed > 0 && resumed < 8) << resumed;
    EXPECT_EQ(datasets(), expected);
  }
}

TEST_F(RestartTest, RefusesAnotherJob) {
  stop_alone_after(3);
  std::vector<BuildOptions> others(6, options_);
  others[0].network = known_graph("wide-input-box").network_file;
  others[1].box = "-0.25:0.125";
  others[2].method = Method::reference;
  others[3].edges = EdgeMode::hamming;
  others[4].count_only = true;
  others[5].shard = Shard{0, 2};
  for (const BuildOptions& other : others) {
    EXPECT_THROW(build(other, MPI_COMM_WORLD), InputError);
  }
  EXPECT_EQ(finish().resumed_regions, 3);
}

TEST_F(RestartTest, RemovesOnlyItsOwnFiles) {
  stop_alone_after(3);
  std::optional<PendingFile> running;
  if (ranks_.is_root()) {
    write_file(saved() / "my.checkpoint", "mine");
    running.emplace(options_.output);
  }
  std::ignore = finish();
  if (ranks_.is_root()) {
    EXPECT_EQ(names_in(saved()), Names{"my.checkpoint"});
    EXPECT_EQ(names_in(folder_), (Names{"saved", "graph.h5", running->path().filename()}));
  }
}

TEST_F(RestartTest, SyncsTheOutputAndItsFolderWhileTheLogsAreThere) {
  std::vector<std::filesystem::path> synced;
  on_fsync = [&](const std::filesystem::path& file) {
    const auto is_log = [](const std::string& name) { return name.ends_with(".checkpoint"); };
    if (exists(options_.output) && std::ranges::count_if(names_in(saved()), is_log) > 0) {
      synced.push_back(file);
    }
    return 0;
  };
  std::ignore = finish();
  std::vector expected{options_.output, folder_};
  expected.resize(ranks_.is_root() ? 2 : 1);
  EXPECT_EQ(synced, expected);
}

TEST_F(RestartTest, KeepsTheLogsIfOneRankCannotSyncTheOutput) {
  on_fsync = [&](const std::filesystem::path& file) {
    return file == options_.output && ranks_.rank() + 1 == ranks_.size() ? EIO : 0;
  };
  EXPECT_TRUE(outcome_of([&] { std::ignore = finish(); }).ends_with("Input/output error"));
  on_fsync = nullptr;
  EXPECT_EQ(finish().resumed_regions, known_.graph.regions.size());
}

TEST_F(RestartTest, DoesNotWaitForTheDiskWithoutACheckpoint) {
  options_.limits.checkpoint.reset();
  int syncs = 0;
  on_fsync = [&](const std::filesystem::path& /*file*/) {
    ++syncs;
    return 0;
  };
  std::ignore = finish();
  EXPECT_EQ(syncs, 0);
}

TEST_F(RestartTest, AMergeWaitsForTheDisk) {
  options_.shard = Shard();
  std::ignore = finish();
  std::vector<std::filesystem::path> synced;
  on_fsync = [&](const std::filesystem::path& file) {
    synced.push_back(file);
    return 0;
  };
  merge({result_file(options_.output)}, {.store = file_store(folder_ / "merged.h5")},
        world_.context);
  std::vector expected{folder_ / "merged.h5", folder_};
  expected.resize(ranks_.is_root() ? 2 : 1);
  EXPECT_EQ(synced, expected);
}

TEST_F(RestartTest, RefusesASecondJobAndHarmsNothingOfTheFirst) {
  const BuildOptions second = options_;
  std::set<Phase> phases;
  options_.on_progress = [&](const Progress& progress) {
    if (phases.insert(progress.phase).second) {
      const auto before = std::pair(names_in(folder_), names_in(saved()));
      EXPECT_EQ(outcome_of([&] { build(second, MPI_COMM_SELF); }),
                "bad input: cannot use the checkpoint " + saved().string() +
                    ": another job is running on it");
      EXPECT_EQ(std::pair(names_in(folder_), names_in(saved())), before);
    }
  };
  EXPECT_EQ(finish().regions, known_.graph.regions.size());
  EXPECT_EQ(phases.size(), ranks_.is_root() ? 2 : 0);
}

TEST_F(RestartTest, RefusesAnOutputInTheWayOfTheCheckpoint) {
  if (ranks_.is_root()) {
    create_directory_symlink(".", folder_ / "here");
    create_symlink("new", folder_ / "link");
  }
  wait_for_all();
  for (const auto& [output, checkpoint] :
       {std::pair{"new", "new"},
        {"new", "new/"},
        {"new", "new/deeper"},
        {"new", "new/../other"},
        {"here/new", "./new"},
        {"link", "here/new"},
        {"dualgraph-checkpoint.lock", "."},
        {"00000000-00000000-00000000-0000000000000000.checkpoint", "here"}}) {
    options_.output = folder_ / output;
    options_.limits.checkpoint = folder_ / checkpoint;
    const std::string outcome = outcome_of([&] { std::ignore = finish(); });
    EXPECT_TRUE(outcome.starts_with("bad input: cannot use the checkpoint")) << outcome;
    EXPECT_EQ(names_in(folder_), (Names{"here", "link"}));
    wait_for_all();
  }
  options_.output = folder_ / "graph.h5";
  EXPECT_EQ(finish().regions, known_.graph.regions.size());
}

TEST(PatternRangeTest, LeavesExactlyThePatternsOutside) {
  // The last bits straddle two words.
  const std::string start(62, '1');
  const auto pattern = [&](const std::string& bits) { return signs_from_text(start + bits); };
  const std::vector<PatternRange> done{
      {range_of(pattern("0001"), 66).begin, range_of(pattern("0100"), 66).end},
      range_of(pattern("1100"), 64)};
  std::vector<std::string> left;
  for (const Prefix& prefix : prefixes_outside(done, std::vector{Prefix{pattern("0000"), 62}})) {
    left.push_back(to_text(prefix.signs, prefix.length).substr(62));
  }
  EXPECT_EQ(left, (std::vector<std::string>{"0000", "0101", "011", "10"}));
}

TEST(SpillTest, KeepsAnArrayThatOutgrowsItsBudget) {
  const ScratchFolder folder;
  MemoryBudget budget(10000, folder.path());
  GrowingArray<std::uint64_t> array(&budget);
  std::vector<std::uint64_t> expected;
  for (std::uint64_t item = 0; item < 300000; ++item) {
    array.extend(1)[0] = expected.emplace_back(item * item);
  }
  budget.drop_pages();
  EXPECT_TRUE(budget.has_spilled());
  EXPECT_TRUE(std::ranges::equal(array.items(), expected));
  EXPECT_EQ(names_in(folder.path()), Names{});
}

}  // namespace
}  // namespace dualgraph::testing
