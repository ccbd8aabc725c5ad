#pragma once

#include <cstdio>
#include <memory>
#include <string>

#include "dualgraph/build.hpp"
#include "parallel/heartbeat.hpp"

namespace dualgraph::cli {

/// On a terminal, one line that is rewritten and finally erased. Elsewhere, plain lines that grow
/// rarer, down to one a minute.
class ProgressLine {
 public:
  explicit ProgressLine(std::FILE* stream, bool is_shown = true);
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  /// Makes room on a terminal for other text.
  void erase();
  void show(const Progress& progress, std::string_view part = {});
  void show_headway(const Headway& progress);
  [[nodiscard]] ShowHeadway watcher() { return std::bind_front(&ProgressLine::show_headway, this); }

  /// Runs `step` with a heartbeat, and leaves the line clear for the notes that may follow.
  template <class Step>
  auto during(std::string_view activity, const Step& step) {
    const auto erase_line = std::mem_fn(&ProgressLine::erase);
    const std::unique_ptr<ProgressLine, decltype(erase_line)> eraser(this, erase_line);
    return with_heartbeat(activity, is_shown_ ? watcher() : nullptr, step);
  }

 private:
  std::FILE* stream_;
  bool is_shown_;
  bool is_terminal_;
  bool needs_erasing_ = false;
  std::string verb_;
  double last_line_ = 0;  ///< in seconds of the stage
};

}  // namespace dualgraph::cli
