#include "cli/progress_line.hpp"

#include <gtest/gtest.h>

#include <memory>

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
  }
  EXPECT_EQ(file_contents(log),
            "found 1,005,000 regions, 10,050/s, 25.0% done, 5 min left\n"
            "writing 4,000,000 regions, 50.0% done, 2 s left\n");
}

}  // namespace
}  // namespace dualgraph::testing
