// A Context as one rank sees it while a job runs.
#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "dualgraph/context.hpp"
#include "parallel/team.hpp"

namespace dualgraph {

/// The seconds between two reports of progress.
inline constexpr double report_interval = 0.2;

/// Takes the number of a loop's steps that were done since its last call, which may be 0. A call
/// costs a look at the clock. It throws if the job is to stop, so it belongs inside
/// `Team::together`.
using Advance = std::function<void(std::uint64_t)>;

inline void unwatched(std::uint64_t /*steps*/) {}

/// For a stage whose end cannot be foreseen.
inline constexpr std::uint64_t unknown_total = 0;

class Job {
 public:
  /// The threads of a process share one.
  struct StopRequest {
    std::mutex mutex;
    bool is_made = false;
  };

  Job(const Team& ranks, const Context& context, StopRequest& stop)
      : ranks_(ranks), context_(context), stop_(stop) {}

  [[nodiscard]] const Team& ranks() const { return ranks_; }
  /// The same job for work that this rank does by itself. It reports nothing.
  [[nodiscard]] Job alone() const { return Job(solo_team(), context_, stop_).quiet(); }
  /// The same job, for a step that is too short to report its own progress.
  [[nodiscard]] Job quiet() const {
    Job job = *this;
    job.reports_ = false;
    return job;
  }
  [[nodiscard]] const std::string& command_line() const { return context_.command_line; }

  // These may throw on one rank, so they belong inside `Team::together` or a WorkPool.

  /// Throws an Error of the kind `stopped` once the caller has asked for that.
  void check_stop() const;
  /// Does nothing except on rank 0.
  void report(const ProgressReport& progress) const;
  /// Likewise, for a note from the midst of the work.
  void note_at_once(const std::string& line) const;
  /// Checks for a stop, and reports `stage` with its count, a few times a second. It sends no
  /// messages: where the work falls into equal `parts`, the steps of rank 0 stand for those of all.
  [[nodiscard]] Advance watch(ProgressReport stage, std::uint64_t total,
                              std::uint64_t parts = 1) const;
  /// The same for a stage whose share of the work is told by `add_share`.
  [[nodiscard]] Advance watch(ProgressReport stage, std::uint64_t parts,
                              std::function<void(ProgressReport&)> add_share) const;

  /// Collective. Passes on rank 0's line, unless it is empty.
  void note(const std::string& line) const;
  /// Collective. Checks for a stop, and reports the start of a stage that counts nothing.
  void announce(std::string_view activity) const;

 private:
  const Team& ranks_;
  const Context& context_;
  StopRequest& stop_;
  bool reports_ = true;
};

/// Throws InputError if a time limit is no positive number.
void require_positive_time_limit(std::optional<double> seconds);

/// Runs `body` on every rank of the context's team. `threads` overrides the context's number.
void run_on_team(const Context& context, std::optional<int> threads,
                 const std::function<void(const Job&)>& body);

/// The same, with the result of this process's first thread.
template <class Body>
auto run_job(const Context& context, const Body& body, std::optional<int> threads = {}) {
  std::optional<std::invoke_result_t<Body, const Job&>> result;
  run_on_team(context, threads, [&](const Job& job) {
    auto own = body(job);
    if (job.ranks().is_first_thread()) {
      result.emplace(std::move(own));
    }
  });
  return std::move(*result);
}

/// For work that each process does for itself, such as reading a file.
inline const Team& processes_of(const Context& context) {
  return context.ranks ? *context.ranks : solo_team();
}

}  // namespace dualgraph
