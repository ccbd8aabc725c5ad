// How a job ends when a signal or a failure cuts it short.
#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "cli/program.hpp"
#include "mpi/environment.hpp"
#include "mpi/mpi_team.hpp"
#include "system/output_file.hpp"

namespace dualgraph::testing {
namespace {

class EndingTest : public ProgramTest {
 protected:
  /// Starts a build that searches for a moment and then writes for long, signals it once
  /// `is_time(pid)`, and returns its status as a shell would.
  [[nodiscard]] int status_after(int signal, const std::string& options,
                                 const std::function<bool(pid_t)>& is_time) const {
    const std::string command = fmt::format(
        "cd '{}' && exec '{}' build '{}/tests/data/bench/fashion-196-9-9-10.npz' --box 0:1 "
        "--measures -o g.h5 {} > '{}/out' 2>&1",
        folder_.path().string(), DUALGRAPH_PROGRAM, DUALGRAPH_SOURCE_DIR, options,
        logs_.path().string());
    const pid_t child = fork();
    if (child == 0) {
      const rlimit no_core{};
      setrlimit(RLIMIT_CORE, &no_core);
      std::signal(signal, SIG_DFL);
      execl("/bin/sh", "sh", "-c", command.c_str(), nullptr);
      std::_Exit(127);
    }
    int status = 0;
    for (bool is_sent = false; waitpid(child, &status, WNOHANG) == 0;) {
      is_sent = is_sent || (is_time(child) && kill(child, signal) == 0);
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }

  /// The files that only try the disk stay small.
  [[nodiscard]] bool is_writing() const {
    return std::ranges::any_of(names_in(folder_.path()), [&](const std::string& name) {
      std::error_code gone;
      const std::uintmax_t bytes = file_size(folder_.path() / name, gone);
      return name.ends_with(".part") && !gone && bytes > 1 << 20;
    });
  }
};

TEST_F(EndingTest, ASignalLeavesNoUnfinishedOutput) {
  // Open MPI has a handler of its own for SIGABRT.
  for (const int signal : {SIGPIPE, SIGUSR1, SIGABRT}) {
    EXPECT_EQ(status_after(signal, "", [&](pid_t /*job*/) { return is_writing(); }), 128 + signal);
    EXPECT_EQ(names_in(folder_.path()), Names{"net.npz"});
  }
}

TEST_F(EndingTest, AStopSignalWhileMpiStartsGivesStatus3) {
  for (const int signal : {SIGTERM, SIGINT, SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU}) {
    // The first is true once Open MPI 4 loads its parts. The second serves any other MPI.
    const auto is_starting = [&](pid_t job) {
      return file_contents(fmt::format("/proc/{}/maps", job)).find("/mca_") != std::string::npos ||
             exists(folder_.path() / "saved");
    };
    EXPECT_EQ(status_after(signal, "--checkpoint saved", is_starting), 3) << signal;
    EXPECT_EQ(names_in(folder_.path()), (Names{"net.npz", "saved"}));
    remove_all(folder_.path() / "saved");
  }
}

TEST_F(EndingTest, AResumedJobRemovesTheOutputOfAKilledOne) {
  EXPECT_EQ(
      status_after(SIGKILL, "--checkpoint saved", [&](pid_t /*job*/) { return is_writing(); }),
      128 + SIGKILL);
  EXPECT_TRUE(is_writing());
  const auto is_removed = [&](pid_t /*job*/) { return !is_writing(); };
  EXPECT_EQ(status_after(SIGTERM, "--checkpoint saved", is_removed), 3);
  EXPECT_EQ(names_in(folder_.path()), (Names{"net.npz", "saved"}));
}

/// The next test runs this on two ranks. One fails in MPI, and the other waits for it.
TEST(FailingRank, DISABLED_SendsToNoRank) {
  const MpiEnvironment mpi;
  const MpiTeam ranks(MPI_COMM_WORLD);
  std::string text;
  ranks.together([&] {
    if (!ranks.is_root()) {
      const PendingFile pending("g.h5");
      check_mpi(MPI_Send(nullptr, 0, MPI_BYTE, ranks.size(), 0, ranks.native()));
    }
    ranks.broadcast(text, 1);
  });
}

TEST_F(EndingTest, AFailureInMpiEndsAllRanks) {
  const std::string log = logs_.path() / "out";
  const std::string command = fmt::format(
      "cd '{}' && timeout 60 {} 2 '{}' --gtest_also_run_disabled_tests "
      "--gtest_filter='FailingRank.*' < /dev/null > '{}' 2>&1",
      folder_.path().string(), DUALGRAPH_LAUNCHER,
      std::filesystem::read_symlink("/proc/self/exe").string(), log);
  const int status = std::system(command.c_str());
  EXPECT_EQ(WEXITSTATUS(status), 1);
  EXPECT_PRED_FORMAT2(IsSubstring, "dualgraph: MPI failed: ", file_contents(log));
  EXPECT_EQ(names_in(folder_.path()), Names{"net.npz"});
}

/// Lowers `ulimit -f` for the programs that are started while this lives.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) {
    getrlimit(RLIMIT_FSIZE, &before_);
    const rlimit lowered{bytes, before_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lowered);
  }
  ~FileSizeLimit() { setrlimit(RLIMIT_FSIZE, &before_); }
  FileSizeLimit(const FileSizeLimit&) = delete;
  FileSizeLimit& operator=(const FileSizeLimit&) = delete;

 private:
  rlimit before_{};
};

TEST_F(EndingTest, AStudyWithoutRoomFailsBeforeItsWork) {
  const std::string job = "expressivity -o out.h5 --widths 2,5,1 --boundary exact ";
  const FileSizeLimit limit(200'000);
  // Either would take an hour: the first has no room for its distances, the second for its bars.
  for (const char* size :
       {"--samples 20000 --points 5000", "--samples 4000 --points 20000 --shard 0/20"}) {
    const Ending ending = run(job + size);
    EXPECT_EQ(ending.status, 1);
    EXPECT_PRED_FORMAT2(IsSubstring, "cannot write out.h5: it needs", ending.err);
    EXPECT_EQ(names_in(folder_.path()), Names{"net.npz"});
  }
  // This would not fit if every network had a boundary.
  EXPECT_EQ(run(job + "--samples 200 --points 150 --box 0:0.1 --shard 0/2").status, 0);
}

}  // namespace
}  // namespace dualgraph::testing
