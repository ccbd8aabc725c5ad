#include "parallel/heartbeat.hpp"

#include <chrono>
#include <condition_variable>
#include <mutex>

namespace dualgraph {

std::jthread start_heartbeat(std::string_view activity, const ShowHeadway& show) {
  if (!show) {
    return {};
  }
  return std::jthread([activity, show](const std::stop_token& stop) {
    const auto start = std::chrono::steady_clock::now();
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    while (!sleeper.wait_for(lock, stop, show_interval, [&] { return stop.stop_requested(); })) {
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      show({activity, {}, 0, time.count()});
    }
  });
}

}  // namespace dualgraph
