#include "commands/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/wording.hpp"

namespace dualgraph::commands {

std::string describe_progress(const ProgressReport& progress) {
  std::string text(progress.verb);
  if (!progress.noun.empty()) {
    text += fmt::format(" {} {}", with_commas(progress.count), progress.noun);
  }
  const double rate =
      progress.seconds > 0 ? static_cast<double>(progress.count) / progress.seconds : 0;
  if (progress.verb != "writing" && rate >= 1) {
    text += fmt::format(", {}/s", with_commas(std::llround(rate)));
  }
  const double share = std::min(progress.share, 1.0);
  if (share > 0 && progress.part.empty()) {
    return text + fmt::format(", {:.1f}% done, {} left", 100 * share,
                              rough_duration(progress.seconds * (1 - share) / share));
  }
  if (share > 0) {
    text += fmt::format(", {:.1f}% of {}", 100 * share, progress.part);
  }
  // Where the end cannot be told, the time so far shows that the job is alive.
  return text + fmt::format(", {} so far", rough_duration(progress.seconds));
}

}  // namespace dualgraph::commands
