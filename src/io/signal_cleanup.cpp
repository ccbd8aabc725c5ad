#include "io/signal_cleanup.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

namespace dualgraph {
namespace {

// A signal handler can reach nothing but global state.
std::array<std::atomic<const char*>, 16> doomed_paths;

void remove_and_end(int signal) {
  for (const auto& slot : doomed_paths) {
    if (const char* path = slot.load()) {
      unlink(path);
    }
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void replace_doomed(const char* old_path, const char* new_path) {
  for (auto& slot : doomed_paths) {
    const char* expected = old_path;
    if (slot.compare_exchange_strong(expected, new_path)) {
      return;
    }
  }
}

}  // namespace

void remove_on_signal(const char* path) {
  replace_doomed(nullptr, path);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL) {
      std::signal(signal, remove_and_end);
    }
  }
}

void keep_on_signal(const char* path) {
  replace_doomed(path, nullptr);
}

}  // namespace dualgraph
