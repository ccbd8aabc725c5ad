// Progress for a step that cannot tell how far it has come.
#pragma once

#include <string_view>
#include <thread>

#include "parallel/advance.hpp"

namespace dualgraph {

/// Shows the activity, as in "reading the graph", a few times a second until the thread is dropped.
/// That thread makes no MPI call.
[[nodiscard]] std::jthread start_heartbeat(std::string_view activity, const ShowHeadway& show);

/// Runs `step`, which must show nothing itself, and returns its result.
template <class Step>
auto with_heartbeat(std::string_view activity, const ShowHeadway& show, const Step& step) {
  const std::jthread heartbeat = start_heartbeat(activity, show);
  return step();
}

}  // namespace dualgraph
