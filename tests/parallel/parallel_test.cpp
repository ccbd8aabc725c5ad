#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <functional>
#include <numeric>
#include <thread>

#include "mpi/mpi_team.hpp"
#include "parallel/for_each.hpp"
#include "parallel/threads.hpp"
#include "parallel/work_pool.hpp"
#include "support/outcome.hpp"

namespace dualgraph {
namespace {

using testing::outcome_of;

struct TeamShape {
  int threads;
  /// A small piece cuts items in two, as the limit of 2 GiB can.
  std::size_t piece_bytes;
};

/// Runs a test on threads in each rank, or in this process alone if there is no launcher.
class TeamTest : public ::testing::TestWithParam<TeamShape> {
 protected:
  TeamTest() {
    int is_launched = 0;
    MPI_Initialized(&is_launched);
    if (is_launched != 0) {
      context_.ranks = std::make_shared<MpiTeam>(MPI_COMM_WORLD, GetParam().piece_bytes);
    }
  }

  void on_team(const std::function<void(const Job&, const Team&)>& body) const {
    run_on_team(context_, GetParam().threads, [&](const Job& job) { body(job, job.ranks()); });
  }

  Context context_;
};
INSTANTIATE_TEST_SUITE_P(Shapes, TeamTest,
                         ::testing::Values(TeamShape{1, MpiTeam::default_piece_bytes},
                                           TeamShape{1, 7}, TeamShape{2, 7},
                                           TeamShape{3, MpiTeam::default_piece_bytes}));

/// Adds a parcel whose length, which may be 0, and contents depend on both ranks.
void add_parcel(Parcels<int>& parcels, int from, int to) {
  const int count = (2 * from + to + 3) % 5;
  for (int item = 0; item < count; ++item) {
    parcels.items.push_back(10000 * from + 100 * to + item);
  }
  parcels.counts.push_back(count);
}

TEST_P(TeamTest, ExchangesParcels) {
  on_team([](const Job& /*job*/, const Team& ranks) {
    Parcels<int> sent;
    Parcels<int> expected;
    for (int other = 0; other < ranks.size(); ++other) {
      add_parcel(sent, ranks.rank(), other);
      add_parcel(expected, other, ranks.rank());
    }
    Parcels<int> received{std::vector(99, -1), {}};
    ranks.exchange(sent, received);
    EXPECT_EQ(received.items, expected.items);
    EXPECT_EQ(received.counts, expected.counts);
  });
}

TEST_P(TeamTest, Concatenates) {
  on_team([](const Job& /*job*/, const Team& ranks) {
    Parcels<int> own;
    add_parcel(own, ranks.rank(), 0);
    Parcels<int> expected;
    for (int other = 0; other < ranks.size(); ++other) {
      add_parcel(expected, other, 0);
    }
    const Parcels<int> all = ranks.concatenate<int>(own.items);
    EXPECT_EQ(all.items, expected.items);
    EXPECT_EQ(all.counts, expected.counts);
  });
}

TEST_P(TeamTest, ReducesBeyond32Bits) {
  on_team([](const Job& /*job*/, const Team& ranks) {
    const std::uint64_t large = std::uint64_t{1} << 40;
    EXPECT_EQ(ranks.sum(large), large * ranks.size());
    EXPECT_EQ(ranks.max(large + ranks.rank()), large + ranks.size() - 1);
  });
}

TEST_P(TeamTest, SharesTheFailureOfOneRank) {
  on_team([](const Job& /*job*/, const Team& ranks) {
    const auto after_throwing = [&](const auto& exception) {
      return outcome_of([&] {
        ranks.together([&] {
          if (ranks.rank() == ranks.size() - 1) {
            throw exception;  // NOLINT(misc-throw-by-value-catch-by-reference)
          }
        });
      });
    };
    EXPECT_EQ(after_throwing(InputError("the box is empty")), "bad input: the box is empty");
    EXPECT_EQ(after_throwing(Error("the disk is full")), "failed: the disk is full");
    EXPECT_EQ(after_throwing(std::bad_alloc()), "failed: out of memory");
    EXPECT_EQ(after_throwing(std::logic_error("a bug")), "failed: a bug");
    EXPECT_EQ(ranks.together([&] { return ranks.rank(); }), ranks.rank());
  });
}

TEST_P(TeamTest, PrefersTheFailureOfTheLowestRank) {
  on_team([](const Job& /*job*/, const Team& ranks) {
    const auto fail = [&] { throw Error(std::to_string(ranks.rank())); };
    EXPECT_EQ(outcome_of([&] { ranks.together(fail); }), "failed: 0");
  });
}

TEST_P(TeamTest, KeepsTheKindOfAFailure) {
  on_team([](const Job& /*job*/, const Team& ranks) {
    try {
      ranks.together([&] {
        if (ranks.rank() == ranks.size() - 1) {
          throw Error(ErrorKind::wrong_graph, "stopped on request");
        }
      });
      ADD_FAILURE();
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::wrong_graph);
    }
  });
}

TEST_P(TeamTest, OneRankThatIsAskedToStopEndsAll) {
  const Team& processes = processes_of(context_);
  context_.should_stop = [&] { return processes.rank() == processes.size() - 1; };
  on_team([](const Job& job, const Team& /*ranks*/) {
    EXPECT_EQ(outcome_of([&] {
                for_each_stolen(job, {0, std::uint64_t{1} << 50}, {}, [](std::uint64_t) {});
              }),
              "failed: stopped on request");
  });
}

TEST(Threads, AStrayExceptionReleasesTheOthersWhereverTheyWait) {
  const auto fail_beside = [](const std::function<void(const Team&)>& wait) {
    run_on_threads(solo_team(), 4, [&](const Team& ranks) {
      const auto mailbox = ranks.open_mailbox();
      if (ranks.rank() == 2) {
        throw std::logic_error("stray");
      }
      wait(ranks);
      while (!mailbox->receive()) {
      }
    });
  };
  EXPECT_THROW(fail_beside([](const Team& ranks) { std::ignore = ranks.sum(1); }),
               std::logic_error);
  EXPECT_THROW(fail_beside([](const Team& ranks) {
                 std::ignore = ranks.together([&] { return ranks.sum(1); });
               }),
               std::logic_error);
  EXPECT_THROW(fail_beside([](const Team& /*ranks*/) {}), std::logic_error);
}

TEST(Progress, OneRankStandsForAllUpToTheTotal) {
  for (const auto& [steps, count] : {std::pair{5, 20}, {30, 100}}) {
    ProgressReport last;
    run_on_team({.on_progress = [&](const ProgressReport& now) { last = now; }}, 1,
                [own = steps](const Job& job) { job.watch({"did", "steps"}, 100, 4)(own); });
    EXPECT_EQ(last.count, count);
    EXPECT_DOUBLE_EQ(last.share, count / 100.0);
  }
}

struct Interval {
  int begin = 0;
  int end = 0;
};

Bytes unit_of(Interval interval) {
  const auto bytes = std::as_bytes(std::span(&interval, 1));
  return {bytes.begin(), bytes.end()};
}

/// Visits the numbers of an interval, and gives away the upper half of those that are left.
struct Counter : Worker {
  explicit Counter(const Job& job) : pool(job) {}

  void run(const Bytes& unit) override {
    std::memcpy(static_cast<void*>(&rest), unit.data(), sizeof rest);
    while (rest.begin < rest.end) {
      visited.push_back(rest.begin++);
      after_visit();
      pool.poll();
    }
  }

  std::optional<Bytes> give_away() override {
    if (rest.begin == rest.end) {
      return std::nullopt;
    }
    const Interval upper{std::midpoint(rest.begin, rest.end), rest.end};
    rest.end = upper.begin;
    return unit_of(upper);
  }

  [[nodiscard]] Tally tally() const override { return {visited.size(), 0}; }
  void show_progress(const Tally& total) override { on_progress(total); }

  void poll_until(const std::function<bool()>& condition) {
    while (!condition()) {
      pool.poll();
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
  }

  WorkPool pool;
  Interval rest;
  std::vector<int> visited;
  std::function<void()> after_visit = [] {};
  std::function<void(const Tally&)> on_progress = [](const Tally&) {};
};

void run_one_each(const Team& ranks, Counter& counter) {
  counter.pool.run(counter, {unit_of({ranks.rank(), ranks.rank() + 1})});
}

void expect_each_once(const Team& ranks, const Counter& counter, int count) {
  std::vector<int> all = ranks.concatenate<int>(counter.visited).items;
  std::ranges::sort(all);
  std::vector<int> expected(count);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(all, expected);
}

TEST_P(TeamTest, WorkPoolEndsOnlyWhenEverythingIsDoneOnce) {
  on_team([](const Job& job, const Team& ranks) {
    for (int count = 0; count < 60; ++count) {
      Counter counter(job);
      counter.after_visit = [&] {
        std::this_thread::sleep_for(std::chrono::microseconds(counter.visited.back() * 37 % 300));
      };
      std::deque<Bytes> units;
      if (count % ranks.size() == ranks.rank()) {
        units = {unit_of({0, count / 3}), unit_of({0, 0}), unit_of({count / 3, count})};
      }
      counter.pool.run(counter, units);
      expect_each_once(ranks, counter, count);
    }
  });
}

TEST_P(TeamTest, WorkPoolIdleRanksTakeAllThatAStuckRankCanSpare) {
  on_team([](const Job& job, const Team& ranks) {
    Counter counter(job);
    if (ranks.size() == 1) {
      return;  // It needs a thief.
    }
    counter.after_visit = [&] {
      counter.poll_until(
          [&] { return counter.visited.back() != 0 || counter.rest.begin == counter.rest.end; });
    };
    counter.pool.run(counter,
                     ranks.is_root() ? std::deque{unit_of({0, 1025})} : std::deque<Bytes>{});
    expect_each_once(ranks, counter, 1025);
    EXPECT_GE(ranks.sum(counter.pool.steals()), 11);
  });
}

TEST_P(TeamTest, WorkPoolProgressOfAllRanksReachesTheRoot) {
  on_team([](const Job& job, const Team& ranks) {
    Counter counter(job);
    std::uint64_t shown = 0;
    counter.on_progress = [&](const Tally& total) { shown = total.count; };
    counter.after_visit = [&] {
      counter.poll_until([&] { return !ranks.is_root() || std::cmp_equal(shown, ranks.size()); });
    };
    run_one_each(ranks, counter);
    EXPECT_EQ(shown, ranks.is_root() ? ranks.size() : 0);
  });
}

TEST_P(TeamTest, WorkPoolAFailureStopsRanksThatWouldNeverFinish) {
  on_team([](const Job& job, const Team& ranks) {
    Counter counter(job);
    counter.after_visit = [&] {
      if (ranks.rank() == ranks.size() - 1) {
        throw InputError("the last rank gave up");
      }
      counter.poll_until([] { return false; });
    };
    EXPECT_EQ(outcome_of([&] { run_one_each(ranks, counter); }),
              "bad input: the last rank gave up");
  });
}

/// With this many ranks, some hear from rank 0 only through another.
TEST(WorkPool, ProgressAndStopsPassThroughOtherRanks) {
  constexpr int threads = 50;
  std::atomic<std::uint64_t> shown = 0;
  run_on_team({}, threads, [&](const Job& job) {
    Counter counter(job);
    counter.on_progress = [&](const Tally& total) { shown = total.count; };
    counter.after_visit = [&] {
      counter.poll_until([&] { return job.ranks().rank() == threads - 1 && shown >= threads; });
      throw Error("all have reported");
    };
    EXPECT_EQ(outcome_of([&] { run_one_each(job.ranks(), counter); }), "failed: all have reported");
  });
  EXPECT_EQ(shown, threads);
}

TEST_P(TeamTest, WorkPoolAnIdleRootCanCancelTheJob) {
  on_team([](const Job& job, const Team& ranks) {
    Counter counter(job);
    counter.on_progress = [](const Tally&) { throw Error("cancelled"); };
    counter.after_visit = [&] { counter.poll_until([] { return false; }); };
    std::deque<Bytes> units;
    if (ranks.rank() == ranks.size() - 1) {
      units = {unit_of({0, 100})};
    }
    EXPECT_EQ(outcome_of([&] { counter.pool.run(counter, units); }), "failed: cancelled");
  });
}

}  // namespace
}  // namespace dualgraph
