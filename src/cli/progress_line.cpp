#include "cli/progress_line.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <functional>
#include <utility>

#include "commands/progress.hpp"
#include "core/wording.hpp"

namespace dualgraph::cli {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

}  // namespace

ProgressLine::ProgressLine(std::FILE* stream, bool is_shown)
    : stream_(stream), is_shown_(is_shown), is_terminal_(isatty(fileno(stream)) != 0) {}

ProgressLine::~ProgressLine() {
  repeater_ = {};
  erase();
}

void ProgressLine::erase() {
  if (std::exchange(needs_erasing_, false)) {
    std::fputs(erase_line, stream_);
  }
}

void ProgressLine::note(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  erase();
  fmt::print(stream_, "dualgraph: note: {}\n", on_one_line(text));
}

void ProgressLine::show(const ProgressReport& progress) {
  if (!is_shown_) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  draw(progress);
  activity_start_.reset();
  if (progress.noun.empty()) {
    activity_start_ = std::chrono::steady_clock::now();
    if (!repeater_.joinable()) {
      repeater_ = std::jthread(std::bind_front(&ProgressLine::repeat_activity, this));
    }
  }
}

void ProgressLine::repeat_activity(const std::stop_token& stop) {
  constexpr std::chrono::milliseconds interval{200};
  std::unique_lock lock(mutex_);
  std::condition_variable_any sleeper;
  while (!sleeper.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) {
    if (activity_start_) {
      const std::chrono::duration<double> time =
          std::chrono::steady_clock::now() - *activity_start_;
      draw({std::string(verb_), {}, 0, time.count()});
    }
  }
}

void ProgressLine::draw(const ProgressReport& progress) {
  if (progress.verb != verb_ || progress.seconds < last_line_) {
    verb_ = progress.verb;
    last_line_ = 0;
  }
  if (is_terminal_) {
    std::fputs((erase_line + commands::describe_progress(progress)).c_str(), stream_);
    needs_erasing_ = true;
  } else if (progress.seconds - last_line_ >= std::clamp(last_line_ / 2, 1.0, 60.0)) {
    std::fputs((commands::describe_progress(progress) + "\n").c_str(), stream_);
    last_line_ = progress.seconds;
  }
}

}  // namespace dualgraph::cli
