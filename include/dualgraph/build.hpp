// The main job: from a network's file to its dual graph.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "dualgraph/error.hpp"
#include "dualgraph/limits.hpp"
#include "dualgraph/problem.hpp"

namespace dualgraph {

enum class EdgeMode : std::uint8_t {
  exact,    ///< regions that share a facet
  hamming,  ///< regions whose patterns differ in one bit
  none,
};

enum class Method : std::uint8_t {
  automatic,
  reference,  ///< the paper's algorithms, in floating point
};

enum class Phase : std::uint8_t { search, write, verify };

struct Progress {
  Phase phase = Phase::search;
  std::uint64_t regions = 0;  ///< found so far, by all ranks
  double seconds = 0;         ///< since the phase began
  double share = 0;           ///< of the phase that is done, from 0 to 1; a guess while searching
};

/// One of `count` shares of a job, from 0.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;

  bool operator==(const Shard&) const = default;
};

struct BuildOptions : ProblemOptions {
  std::filesystem::path output;  ///< not used with `count_only`
  EdgeMode edges = EdgeMode::exact;
  Method method = Method::automatic;
  std::optional<Shard> shard;  ///< find only its regions, for `dualgraph merge`
  bool count_only = false;
  bool witnesses = false;    ///< store a point well inside each region
  bool measures = false;     ///< store each region's size and Jacobian norm
  bool force = false;        ///< start even a job that plainly cannot finish
  std::string command_line;  ///< recorded in the file
  Limits limits;
  /// Called on rank 0, several times a second. If it throws, the job ends on every rank.
  std::function<void(const Progress&)> on_progress;
};

struct BuildSummary {
  /// Wall-clock time on rank 0.
  struct Seconds {
    double setup = 0;    ///< reading and checking the input
    double search = 0;   ///< finding regions and their neighbours
    double resolve = 0;  ///< turning patterns into ids
    double write = 0;
    double total = 0;
  };

  std::size_t inputs = 0;
  std::size_t neurons = 0;
  std::string domain;  ///< one line for people

  std::uint64_t regions = 0;
  std::optional<std::uint64_t> edges;      ///< absent with EdgeMode::none, and a shard's if hamming
  std::optional<double> mean_degree;       ///< 2E / V; absent for a shard
  std::optional<double> degree_deviation;  ///< absent where the edges were only counted
  std::uint64_t exact_decisions = 0;       ///< those that floating point could not prove
  std::uint64_t resumed_regions = 0;       ///< those that a checkpoint held
  bool spilled = false;                    ///< some rank used scratch files

  int ranks = 1;
  std::uint64_t steals = 0;
  std::uint64_t fewest_regions = 0;  ///< found by one rank
  std::uint64_t most_regions = 0;
  double balance = 1;  ///< the ranks' mean time at work in the search, over the longest
  Seconds seconds;
};

/// Every rank of `ranks` calls this with the same options, and gets the same summary or the same
/// exception: InputError for bad input, Stopped, or Error for other failures. The output appears
/// only when it is complete.
BuildSummary build(const BuildOptions& options, MPI_Comm ranks);

}  // namespace dualgraph
