#include "core/wording.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace dualgraph {

std::string with_commas(std::uint64_t count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{},{:03}", with_commas(count / 1000), count % 1000);
}

std::string rough_duration(double seconds) {
  constexpr double minute = 60;
  constexpr double hour = 60 * minute;
  constexpr double day = 24 * hour;
  if (seconds < 2 * minute) {
    return fmt::format("{:.0f} s", seconds);
  }
  if (seconds < 2 * hour) {
    return fmt::format("{:.0f} min", seconds / minute);
  }
  if (seconds < 2 * day) {
    return fmt::format("{:.1f} h", seconds / hour);
  }
  return seconds < 365 * day ? fmt::format("{:.0f} days", seconds / day) : "over a year";
}

std::string rough_bytes(double bytes) {
  if (bytes < 999.5e6) {
    return fmt::format("{:.3g} MB", bytes / 1e6);
  }
  return bytes < 999.95e9 ? fmt::format("{:.4g} GB", bytes / 1e9)
                          : fmt::format("{:.4g} TB", bytes / 1e12);
}

std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == 0x7f; }, '?');
  return text;
}

}  // namespace dualgraph
