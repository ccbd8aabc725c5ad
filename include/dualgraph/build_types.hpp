// The types that `build` in dualgraph/build.hpp and in dualgraph/graph_jobs.hpp have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace dualgraph {

enum class EdgeMode : std::uint8_t {
  exact,    ///< regions that share a facet
  hamming,  ///< regions whose patterns differ in one bit
  none,
};

enum class Method : std::uint8_t {
  automatic,
  reference,  ///< the published algorithms to the letter, in floating point
};

/// The metric in which lengths, volumes and slopes are measured on a slice.
enum class SliceMetric : std::uint8_t {
  slice,  ///< its own coordinates, in which its points are 0 and the unit vectors
  input,  ///< the Euclidean metric of the network's input
};

/// One of `count` shares of a job, from 0.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;

  bool operator==(const Shard&) const = default;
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
  std::optional<std::uint64_t> edges;      ///< absent with EdgeMode::none, or a Hamming shard
  std::optional<double> mean_degree;       ///< 2E / V; absent for a shard
  std::optional<double> degree_deviation;  ///< absent where the edges were only counted
  std::uint64_t exact_decisions = 0;       ///< those that floating point could not prove
  std::uint64_t resumed_regions = 0;       ///< those that a checkpoint held
  bool spilled = false;                    ///< some rank used scratch files

  int ranks = 1;
  std::uint64_t steals = 0;
  std::uint64_t fewest_regions = 0;  ///< found by one rank
  std::uint64_t most_regions = 0;
  double balance = 1;  ///< the threads' mean time at work in the search, over the longest
  Seconds seconds;
};

}  // namespace dualgraph
