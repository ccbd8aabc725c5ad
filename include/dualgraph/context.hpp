// The threads or ranks that run a job, and the callbacks through which it reports or is stopped.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace dualgraph {

class Team;

/// How far a stage of a job has come, as in "sampled 120 networks". The texts last for the call.
struct ProgressReport {
  std::string_view verb = {};
  /// Empty for a stage that counts nothing. It is reported once, when it starts.
  std::string_view noun = {};
  std::uint64_t count = 0;
  double seconds = 0;  ///< since the stage began
  double share = 0;    ///< of the stage that is done, from 0 to 1; 0 if that is unknown
  /// Set if `share` is only of this part of the job. The time left is then unknown.
  std::string_view part = {};
};

/// Every job takes one. No answer depends on the threads or ranks, except figures about the run
/// itself.
struct Context {
  /// In each process, up to 1024. With 0, it is the cores that the process may use, or 1 with MPI.
  std::size_t threads = 0;

  // These two are called on rank 0, on the thread that called the job. If one throws, the job
  // ends with an Error that has its message.
  std::function<void(const ProgressReport&)> on_progress = {};
  /// Gets a line for each thing that was assumed or left out.
  std::function<void(const std::string&)> on_note = {};

  /// Called often on any thread of the job, but never on two at once. Once it returns true on one
  /// rank, the job ends on all with ErrorKind::stopped.
  std::function<bool()> should_stop = {};

  /// Recorded in the result, to say how it was made.
  std::string command_line = {};

  /// From `mpi_ranks` in dualgraph/mpi.hpp. Every rank must then call the job with the same
  /// arguments, and gets the same result or the same Error. Without it, no MPI is used.
  std::shared_ptr<const Team> ranks = {};
};

}  // namespace dualgraph
