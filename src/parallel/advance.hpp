// Progress for loops that are not shared out by stealing. It sends no messages.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>

#include "parallel/for_each.hpp"

namespace dualgraph {

inline constexpr std::chrono::milliseconds show_interval{200};

/// Is told how many more steps are done, which may be none. A call costs a look at the clock.
using Advance = std::function<void(std::uint64_t)>;

inline void unwatched(std::uint64_t /*steps*/) {}

/// For a stage whose end cannot be foreseen.
inline constexpr std::uint64_t unknown_total = 0;

/// Shows the stage a few times a second. Where the work falls into equal `parts`, one for each
/// rank, the steps of rank 0 stand for those of all.
Advance watch_stage(Stage stage, std::uint64_t total, std::uint64_t parts = 1);

}  // namespace dualgraph
