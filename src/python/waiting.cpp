#include "python/waiting.hpp"

#include <atomic>
#include <cfenv>
#include <chrono>
#include <future>
#include <mutex>
#include <utility>

#include "commands/progress.hpp"
#include "core/wording.hpp"

namespace dualgraph::python {
namespace {

/// What a job has told and Python has not heard yet.
class News {
 public:
  void add_note(const std::string& note) {
    const std::scoped_lock lock(mutex_);
    notes_.push_back(on_one_line(note));
  }

  void set_progress(const ProgressReport& progress) {
    const std::scoped_lock lock(mutex_);
    line_ = commands::describe_progress(progress);
    activity_ = progress.noun.empty() ? progress.verb : "";
    reported_ = Clock::now();
  }

  void tell(const py::object& listener) {
    std::unique_lock lock(mutex_);
    const std::vector<std::string> notes = std::exchange(notes_, {});
    // A stage that counts nothing is reported only once, so its time is kept here.
    const std::chrono::duration<double> time = Clock::now() - reported_;
    const std::string line =
        activity_.empty() ? line_ : commands::describe_progress({activity_, {}, 0, time.count()});
    lock.unlock();
    for (const std::string& note : notes) {
      listener.attr("note")(decoded(note));
    }
    listener.attr("progress")(line);
  }

 private:
  using Clock = std::chrono::steady_clock;

  std::mutex mutex_;
  std::vector<std::string> notes_;
  std::string line_;
  std::string activity_ = "preparing";
  Clock::time_point reported_ = Clock::now();
};

}  // namespace

void wait_for(const commands::Command& command, const py::dict& given, const py::object& listener,
              const std::function<void(const commands::Invocation&)>& job) {
  News news;
  std::atomic<bool> must_stop = false;
  const commands::Arguments arguments = arguments_from(command, given);
  const commands::Invocation run(
      arguments, {.on_progress = [&](const ProgressReport& now) { news.set_progress(now); },
                  .on_note = [&](const std::string& note) { news.add_note(note); },
                  .should_stop = [&] { return must_stop.load(); },
                  .command_line = command.name + " in Python"});
  std::future<void> outcome = std::async(std::launch::async, [&] {
    // The error bounds need subnormal numbers, which `torch.set_flush_denormal` turns off.
    std::fesetenv(FE_DFL_ENV);
    job(run);
  });
  const auto has_ended = [&] {
    constexpr std::chrono::milliseconds interval{50};
    const py::gil_scoped_release without_gil;
    return outcome.wait_for(interval) == std::future_status::ready;
  };
  try {
    for (bool is_over = false; !is_over;) {
      is_over = has_ended();
      if (PyErr_CheckSignals() != 0) {
        throw py::error_already_set();
      }
      news.tell(listener);
    }
  } catch (const std::exception&) {
    must_stop = true;
    const py::gil_scoped_release without_gil;
    outcome.wait();
    throw;
  }
  outcome.get();
}

}  // namespace dualgraph::python
