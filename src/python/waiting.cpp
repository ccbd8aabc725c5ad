#include "python/waiting.hpp"

#include <atomic>
#include <cfenv>
#include <chrono>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

#include "commands/progress.hpp"
#include "core/wording.hpp"

namespace dualgraph::python {
namespace {

/// The notes and the progress of a job that have not yet been passed to Python.
class Messages {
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

  void pass_to(const py::object& listener) {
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

/// What the job's thread shares with the one that waits for it.
struct Shared {
  explicit Shared(commands::Arguments its_arguments) : arguments(std::move(its_arguments)) {}

  commands::Arguments arguments;
  Messages messages;
  std::atomic<bool> must_stop = false;
};

std::future<void> start(const std::shared_ptr<Shared>& shared, const std::string& command,
                        std::function<void(const commands::Invocation&)> job) {
  std::packaged_task task([shared, command, job = std::move(job)] {
    // The error bounds need subnormal numbers, which `torch.set_flush_denormal` turns off.
    std::fesetenv(FE_DFL_ENV);
    job({shared->arguments,
         {.on_progress = [&](const ProgressReport& now) { shared->messages.set_progress(now); },
          .on_note = [&](const std::string& note) { shared->messages.add_note(note); },
          .should_stop = [&] { return shared->must_stop.load(); },
          .command_line = command + " in Python"}});
  });
  std::future<void> outcome = task.get_future();
  std::thread(std::move(task)).detach();
  return outcome;
}

bool ends_within(const std::future<void>& outcome, std::chrono::milliseconds time) {
  const py::gil_scoped_release without_gil;
  return outcome.wait_for(time) == std::future_status::ready;
}

}  // namespace

void wait_for(const commands::Command& command, const py::dict& given, const py::object& listener,
              std::function<void(const commands::Invocation&)> job) {
  using namespace std::chrono_literals;
  const auto shared = std::make_shared<Shared>(arguments_from(command, given));
  std::future<void> outcome = start(shared, command.name, std::move(job));
  try {
    for (bool is_over = false; !is_over;) {
      is_over = ends_within(outcome, 50ms);
      if (PyErr_CheckSignals() != 0) {
        throw py::error_already_set();
      }
      shared->messages.pass_to(listener);
    }
  } catch (const std::exception&) {
    shared->must_stop = true;
    // Python may be about to exit, and a checkpoint should be saved before it does.
    if (!ends_within(outcome, shared->arguments.has("checkpoint") ? 60s : 1s)) {
      listener.attr("note")("the job ends in the background, after the step that it is in");
    }
    throw;
  }
  outcome.get();
}

}  // namespace dualgraph::python
