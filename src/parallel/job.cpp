#include "parallel/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "dualgraph/error.hpp"
#include "parallel/stopwatch.hpp"
#include "parallel/threads.hpp"

namespace dualgraph {
namespace {

constexpr std::size_t most_threads = 1024;

int threads_for(const Context& context, const Team& processes) {
  const std::size_t usual = context.ranks ? 1 : std::min<std::size_t>(usable_cores(), most_threads);
  const std::size_t threads = context.threads == 0 ? usual : context.threads;
  const std::uint64_t most = processes.max(threads);
  processes.together([&] {
    if (threads > most_threads) {
      throw InputError(fmt::format("`threads` must be at most {}, not {}", most_threads, threads));
    }
    if (threads != most) {
      throw InputError("`threads` must be the same on every rank");
    }
    if (threads > 1 && !processes.allows_threads()) {
      throw InputError("several `threads` need an MPI that runs with MPI_THREAD_SERIALIZED");
    }
  });
  return static_cast<int>(threads);
}

}  // namespace

void Job::check_stop() const {
  if (!context_.should_stop) {
    return;
  }
  const std::scoped_lock lock(stop_.mutex);
  stop_.is_made = stop_.is_made || context_.should_stop();
  if (stop_.is_made) {
    throw Error(ErrorKind::stopped, "stopped on request");
  }
}

void Job::report(const ProgressReport& progress) const {
  if (reports_ && ranks_.is_root() && context_.on_progress) {
    context_.on_progress(progress);
  }
}

Advance Job::watch(ProgressReport stage, std::uint64_t total, std::uint64_t parts) const {
  return watch(stage, parts, [total](ProgressReport& now) {
    if (total != unknown_total) {
      now.count = std::min(now.count, total);
      now.share = static_cast<double>(now.count) / static_cast<double>(total);
    }
  });
}

Advance Job::watch(ProgressReport stage, std::uint64_t parts,
                   std::function<void(ProgressReport&)> add_share) const {
  return [this, stage, parts, add_share = std::move(add_share), clock = Stopwatch(ranks_),
          next = 0.0](std::uint64_t steps) mutable {
    stage.count += steps * parts;
    stage.seconds = clock.seconds();
    if (stage.seconds < next) {
      return;
    }
    next = stage.seconds + report_interval;
    ProgressReport now = stage;
    add_share(now);
    check_stop();
    report(now);
  };
}

void Job::note(const std::string& line) const {
  ranks_.together([&] { note_at_once(line); });
}

void Job::note_at_once(const std::string& line) const {
  if (reports_ && ranks_.is_root() && context_.on_note && !line.empty()) {
    context_.on_note(line);
  }
}

void Job::announce(std::string_view activity) const {
  ranks_.together([&] {
    check_stop();
    report({activity});
  });
}

void require_positive_time_limit(std::optional<double> seconds) {
  if (seconds && !(*seconds > 0)) {
    throw InputError("`time_limit` must be above 0");
  }
}

void run_on_team(const Context& context, std::optional<int> threads,
                 const std::function<void(const Job&)>& body) {
  const Team& processes = processes_of(context);
  const auto run = [&] {
    Job::StopRequest stop;
    run_on_threads(processes, threads.value_or(threads_for(context, processes)),
                   [&](const Team& ranks) { body(Job(ranks, context, stop)); });
  };
  if (processes.size() > 1) {
    // An exception that is no Error is one process's alone, and the others cannot be told of it.
    run();
    return;
  }
  try {
    run();
  } catch (const std::bad_alloc&) {
    throw Error(ErrorKind::out_of_memory, "out of memory");
  }
}

}  // namespace dualgraph
