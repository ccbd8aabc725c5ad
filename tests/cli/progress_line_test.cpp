#include "cli/progress_line.hpp"

#include <gtest/gtest.h>

#include <memory>
#include <mutex>
#include <semaphore>

#include "support/scratch_folder.hpp"

namespace dualgraph::testing {
namespace {

TEST(ProgressLine, WritesOccasionalPlainLinesToALog) {
  const ScratchFolder folder;
  const auto log = folder.path() / "log";
  {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(log.c_str(), "w"),
                                                                 std::fclose);
    cli::ProgressLine line(stream.get());
    line.show({Phase::search, 10, 0.2, 0});
    line.show({Phase::search, 1005000, 100, 0.25});
    line.show({Phase::search, 1100000, 110, 0.3});
    line.show({Phase::write, 4000000, 2, 0.5});
    line.show({Phase::search, 600, 3, 0.5}, "the search");
    line.show_headway({"counted", "regions", 3, 30});
    line.show_headway({"reading the graph", {}, 0, 4});
  }
  EXPECT_EQ(file_contents(log),
            "found 1,005,000 regions, 10,050/s, 25.0% done, 5 min left\n"
            "writing 4,000,000 regions, 50.0% done, 2 s left\n"
            "found 600 regions, 200/s, 50.0% of the search, 3 s so far\n"
            "counted 3 regions, 30 s so far\n"
            "reading the graph, 4 s so far\n");
}

TEST(Progress, OneRankStandsForAllUpToTheTotal) {
  for (const auto& [steps, count] : {std::pair{5, 20}, {30, 100}}) {
    Headway last;
    watch_stage({"did", "steps", [&](const Headway& now) { last = now; }}, 100, 4)(steps);
    EXPECT_EQ(last.count, count);
    EXPECT_DOUBLE_EQ(last.share, count / 100.0);
  }
}

TEST(Progress, AHeartbeatGoesOnWhileAStepIsBusy) {
  std::binary_semaphore beat(0);
  std::once_flag first;
  const auto show = [&](const Headway& /*now*/) { std::call_once(first, [&] { beat.release(); }); };
  EXPECT_TRUE(with_heartbeat("waiting", show,
                             [&] { return beat.try_acquire_for(std::chrono::minutes(1)); }));
}

}  // namespace
}  // namespace dualgraph::testing
