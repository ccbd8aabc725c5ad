// Shortest paths. Every call is collective: all ranks pass the same lists and get the same answers,
// whatever their number. If a graph that should be connected is not, it throws InputError.
// `advance` counts the answers of all ranks.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "graph/adjacency.hpp"
#include "parallel/job.hpp"

namespace dualgraph {

/// The distance to an empty set, or to one that cannot be reached.
inline constexpr std::int32_t no_distance = -1;

/// A region, and the number of a set of regions.
struct RegionAndSet {
  RegionId region = 0;
  std::uint64_t set = 0;
};

/// For each question, the distance from its region to the nearest member of its set. One search
/// serves 64 sets, and ends with the last answer.
std::vector<std::int32_t> distances_to_sets(const Adjacency& graph,
                                            std::span<const RegionAndSet> members,
                                            std::span<const RegionAndSet> questions,
                                            const Advance& advance = unwatched);

/// For each of this rank's regions, to the nearest source of any rank. `advance` counts those that
/// this rank has reached.
std::vector<std::int32_t> distances_from(const Adjacency& graph, std::span<const Slot> own_sources,
                                         const Advance& advance = unwatched);

/// For each of `regions`, to the nearest for which `is_goal` holds. That is asked on the owner's
/// rank, and only of regions on the way, which `advance` counts.
std::vector<std::int32_t> distances_to_goal(const Adjacency& graph,
                                            std::span<const RegionId> regions,
                                            const std::function<bool(Slot)>& is_goal,
                                            const Advance& advance = unwatched);

struct NearestTarget {
  std::int32_t distance = no_distance;
  std::int64_t index = -1;  ///< the lowest of the nearest targets
};

/// For each of `regions`, from one search.
std::vector<NearestTarget> nearest_targets(const Adjacency& graph,
                                           std::span<const RegionId> targets,
                                           std::span<const RegionId> regions,
                                           const Advance& advance = unwatched);

/// The distance from each of `from` to the same row of `to`. One search serves 64 distinct `to`.
std::vector<std::int32_t> pair_distances(const Adjacency& graph, std::span<const RegionId> from,
                                         std::span<const RegionId> to,
                                         const Advance& advance = unwatched);

/// Likewise, with both ends. Of the shortest paths, each is the one with the lowest ids first.
std::vector<std::vector<RegionId>> shortest_paths(const Adjacency& graph,
                                                  std::span<const RegionId> from,
                                                  std::span<const RegionId> to,
                                                  const Advance& advance = unwatched);

/// Likewise, from each of `regions` to its nearest target, from one search. Empty without targets.
std::vector<std::vector<RegionId>> paths_to_nearest(const Adjacency& graph,
                                                    std::span<const RegionId> targets,
                                                    std::span<const RegionId> regions,
                                                    const Advance& advance = unwatched);

}  // namespace dualgraph
