// Quick guesses at the size of a build, before it and during it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "network/network.hpp"
#include "parallel/work_pool.hpp"
#include "results/graph_header.hpp"
#include "search/population.hpp"

namespace dualgraph {

/// Estimates the number of regions from one population of cells.
double guess_regions(const Problem& problem, const PopulationOptions& options);

/// A number of regions that the graph is estimated to exceed, if that is more than anyone can
/// build. Takes next to no time for a job that can finish.
std::optional<double> hopeless_size(const Problem& problem);

/// Throws InputError, with what to try instead, if there is a `hopeless_size`.
void refuse_if_hopeless(const Problem& problem);

/// Throws Error if the file, even without its edges, is estimated to need over twice the room that
/// there is. It takes no time if the most regions that the network can have would fit.
void refuse_if_too_large(const std::filesystem::path& file, const Problem& problem,
                         const GraphHeader& header);

/// How much of a search is done. The search's own guess halves at each fork, which lopsided trees
/// put far off, so after a while the regions found are compared with an estimate of the total
/// instead.
class ShareGuess {
 public:
  /// `part` is this job's share of the whole graph. `problem` must outlive this.
  ShareGuess(const Problem& problem, double part) : problem_(problem), part_(part) {}

  /// Regions that an earlier run found are no part of this one.
  void leave_out(std::uint64_t regions) { left_out_ = static_cast<double>(regions); }

  /// The share that is done, at most 1, after `ranks` ranks have searched for `seconds`. The more
  /// regions each has found, the larger an estimate it can afford.
  double share(const Tally& done, double seconds, int ranks);
  /// The regions that are expected in this run, once there is an estimate.
  [[nodiscard]] std::optional<double> total() const { return total_; }

 private:
  const Problem& problem_;
  double part_;
  double left_out_ = 0;
  double next_estimate_ = 2;  ///< in seconds
  std::optional<double> total_;
};

}  // namespace dualgraph
