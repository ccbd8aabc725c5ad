#include "parallel/advance.hpp"

#include <algorithm>

namespace dualgraph {

Advance watch_stage(Stage stage, std::uint64_t total, std::uint64_t parts) {
  if (!stage.show) {
    return unwatched;
  }
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  return [stage = std::move(stage), total, parts, start, next = start,
          done = std::uint64_t{0}](std::uint64_t steps) mutable {
    done += steps * parts;
    const Clock::time_point now = Clock::now();
    if (now < next) {
      return;
    }
    next = now + show_interval;
    Headway headway{stage.verb, stage.noun, done,
                    std::chrono::duration<double>(now - start).count()};
    if (total != unknown_total) {
      headway.count = std::min(done, total);
      headway.share = static_cast<double>(headway.count) / static_cast<double>(total);
    }
    stage.show(headway);
  };
}

}  // namespace dualgraph
