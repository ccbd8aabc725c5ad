#pragma once

#include <cstdio>
#include <string>

#include "dualgraph/build.hpp"
#include "parallel/for_each.hpp"

namespace dualgraph::cli {

/// On a terminal, one line that is rewritten and finally erased. Elsewhere, plain lines that grow
/// rarer, down to one a minute.
class ProgressLine {
 public:
  explicit ProgressLine(std::FILE* stream, bool is_shown = true);
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(const Progress& progress);
  void show_headway(const Headway& progress);
  [[nodiscard]] ShowHeadway watcher() { return std::bind_front(&ProgressLine::show_headway, this); }

 private:
  std::FILE* stream_;
  bool is_shown_;
  bool is_terminal_;
  bool needs_erasing_ = false;
  std::string verb_;
  double last_line_ = 0;  ///< in seconds of the stage
};

}  // namespace dualgraph::cli
