#include "cli/signals.hpp"

#include <atomic>
#include <csignal>

namespace dualgraph::cli {
namespace {

// A signal handler can reach nothing but global state.
std::atomic<bool> has_had_stop_signal = false;

void ask_for_stop(int /*signal*/) {
  has_had_stop_signal = true;
}

}  // namespace

void set_up_signals(bool has_checkpoint) {
  // A file that meets `ulimit -f` is then an error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  if (!has_checkpoint) {
    return;
  }
  struct sigaction stop = {};
  stop.sa_handler = ask_for_stop;
  stop.sa_flags = SA_RESTART;
  for (const int signal : {SIGTERM, SIGINT, SIGUSR1, SIGUSR2, SIGXCPU}) {
    sigaction(signal, &stop, nullptr);
  }
  // Under nohup, a job goes on.
  struct sigaction hang_up = {};
  if (sigaction(SIGHUP, nullptr, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) {
    sigaction(SIGHUP, &stop, nullptr);
  }
}

bool is_stop_asked() {
  return has_had_stop_signal;
}

}  // namespace dualgraph::cli
