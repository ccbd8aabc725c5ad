#pragma once

#include <cstdio>
#include <string>

#include "dualgraph/build.hpp"

namespace dualgraph::cli {

/// On a terminal, one line that is rewritten and finally erased. Elsewhere, plain lines that grow
/// rarer, down to one a minute.
class ProgressLine {
 public:
  explicit ProgressLine(std::FILE* stream);
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void show(const Progress& progress);

 private:
  std::FILE* stream_;
  bool is_terminal_;
  bool needs_erasing_ = false;
  Phase phase_ = Phase::search;
  double last_line_ = 0;  ///< in seconds of the phase
};

}  // namespace dualgraph::cli
