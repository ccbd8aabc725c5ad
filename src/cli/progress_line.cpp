#include "cli/progress_line.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cli/wording.hpp"

namespace dualgraph::cli {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

std::string describe_progress(const Progress& progress) {
  constexpr std::array verbs{"found", "writing", "checked"};  // in the order of Phase
  std::string text =
      fmt::format("{} {} regions", verbs.at(static_cast<std::size_t>(progress.phase)),
                  with_commas(progress.regions));
  if (progress.phase != Phase::write && progress.seconds > 0) {
    const double rate = static_cast<double>(progress.regions) / progress.seconds;
    text += fmt::format(", {}/s", with_commas(std::llround(rate)));
  }
  const double share = std::clamp(progress.share, 0.0, 1.0);
  text += fmt::format(", {:.1f}% done", 100 * share);
  if (share > 0) {
    text += fmt::format(", {} left", rough_duration(progress.seconds * (1 - share) / share));
  }
  return text;
}

}  // namespace

ProgressLine::ProgressLine(std::FILE* stream)
    : stream_(stream), is_terminal_(isatty(fileno(stream)) != 0) {}

ProgressLine::~ProgressLine() {
  if (needs_erasing_) {
    std::fputs(erase_line, stream_);
  }
}

void ProgressLine::show(const Progress& progress) {
  if (progress.phase != phase_) {
    phase_ = progress.phase;
    last_line_ = 0;
  }
  if (is_terminal_) {
    std::fputs((erase_line + describe_progress(progress)).c_str(), stream_);
    needs_erasing_ = true;
  } else if (progress.seconds - last_line_ >= std::clamp(last_line_ / 2, 1.0, 60.0)) {
    std::fputs((describe_progress(progress) + "\n").c_str(), stream_);
    last_line_ = progress.seconds;
  }
}

}  // namespace dualgraph::cli
