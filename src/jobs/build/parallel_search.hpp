// The search on a whole team, balanced by work stealing.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "parallel/team.hpp"
#include "parallel/work_pool.hpp"
#include "search/search.hpp"

namespace dualgraph {

/// Either may be empty, and either may throw to end the search on all ranks.
struct SearchWatch {
  /// Is called on rank 0, with the number of regions and their share of the job as they grow.
  std::function<void(const Tally&)> show_progress = nullptr;
  /// Is called on each rank that is at work, whenever it has answered the others.
  std::function<void()> on_poll = nullptr;
};

/// What one rank did.
struct SearchEffort {
  std::uint64_t regions = 0;
  std::uint64_t steals = 0;
  std::uint64_t exact_decisions = 0;
  double busy_seconds = 0;
  bool is_stopped = false;  ///< by the visitor of any rank
};

/// What one of `ranks` starts with. The parts of all ranks ascend, and hold the regions of
/// `prefixes`.
std::vector<Prefix> starting_part(RegionSearch& search, std::span<const Prefix> prefixes,
                                  std::size_t rank, std::size_t ranks);

/// Collective, with the same prefixes on every rank. Shows each of their regions to the visitor of
/// exactly one rank, and then merges the visitors. If one says to stop, the others soon stop too.
SearchEffort search_in_parallel(const Job& job, RegionSearch& search,
                                std::span<const Prefix> prefixes, Visitor& visitor,
                                const SearchWatch& watch = {});

}  // namespace dualgraph
