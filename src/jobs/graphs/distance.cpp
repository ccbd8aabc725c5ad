// Bin and Hamming distances between regions of a graph.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "dualgraph/distance_jobs.hpp"
#include "dualgraph/error.hpp"
#include "graph/bfs.hpp"
#include "jobs/generalization/nearest.hpp"
#include "jobs/graphs/loaded_graph.hpp"
#include "parallel/for_each.hpp"
#include "results/result_writer.hpp"

namespace dualgraph {
namespace {

/// For each start, the distance to its target and that target's number; -1 if there is none.
struct TargetDistances {
  std::vector<std::int32_t> distances;
  std::vector<std::int64_t> targets;
};

struct Distances {
  TargetDistances bin;
  TargetDistances hamming;
  /// In a neighbourhood, `bin` is -1 unless these agree. The upper one is -1 without a path.
  std::optional<std::array<std::vector<std::int32_t>, 2>> bounds;
  std::optional<std::vector<std::vector<RegionId>>> paths;  ///< to the targets of `bin`
};

Advance watch_distances(const LoadedGraph& graph, const RegionList& from) {
  return graph.job().watch({"measured", "bin distances"}, from.ids.size());
}

Distances distances_of_pairs(const LoadedGraph& graph, const RegionList& from, const RegionList& to,
                             const DistanceOptions& options) {
  if (from.ids.size() != to.ids.size()) {
    throw InputError(fmt::format("`pairwise` needs as many starts as targets, not {} and {}",
                                 from.ids.size(), to.ids.size()));
  }
  Distances result;
  for (std::size_t row = 0; row < from.ids.size(); ++row) {
    result.hamming.distances.push_back(
        static_cast<std::int32_t>(hamming_distance(from.pattern(row), to.pattern(row))));
    result.hamming.targets.push_back(static_cast<std::int64_t>(row));
  }
  result.bin.targets = result.hamming.targets;
  if (options.paths) {
    for (const auto& path : result.paths.emplace(
             shortest_paths(graph.adjacency(), from.ids, to.ids, watch_distances(graph, from)))) {
      result.bin.distances.push_back(static_cast<std::int32_t>(path.size()) - 1);
    }
  } else {
    result.bin.distances =
        pair_distances(graph.adjacency(), from.ids, to.ids, watch_distances(graph, from));
  }
  return result;
}

template <class Found>
TargetDistances as_columns(const std::vector<Found>& found) {
  TargetDistances columns;
  for (const auto& [distance, target] : found) {
    columns.distances.push_back(static_cast<std::int32_t>(distance));
    columns.targets.push_back(target);
  }
  return columns;
}

Distances distances_to_nearest(const LoadedGraph& graph, const RegionList& from,
                               const RegionList& to, const DistanceOptions& options) {
  const std::size_t neurons = graph.network().bits();
  Distances result;
  result.bin = as_columns(
      nearest_targets(graph.adjacency(), to.ids, from.ids, watch_distances(graph, from)));
  result.hamming = as_columns(
      nearest_in_hamming(graph.job(), search_without_classes(from.ids.size(), to.ids.size()),
                         bytes_for(neurons), from.packed({0, from.ids.size()}, neurons),
                         to.packed(own_rows(graph.ranks(), to.ids.size()), neurons)));
  if (options.paths) {
    result.paths = paths_to_nearest(graph.adjacency(), to.ids, from.ids,
                                    graph.job().watch({"found", "paths"}, from.ids.size()));
  }
  return result;
}

/// A path that leaves the neighbourhood goes to the rim, out, in again, and on to its target.
void bound_by_rim(const LoadedGraph& graph, const RegionList& from, const RegionList& to,
                  const DistanceOptions& options, Distances& result) {
  const auto to_rim = [&](const RegionList& regions) {
    return as_columns(nearest_targets(graph.adjacency(), graph.rim(), regions.ids,
                                      watch_distances(graph, regions)))
        .distances;
  };
  const std::vector<std::int32_t> leaving = to_rim(from);
  std::vector<std::int32_t> returning = to_rim(to);
  if (!options.pairwise) {
    returning.assign(leaving.size(), returning.empty() ? no_distance : std::ranges::min(returning));
  }
  auto& [lower, upper] = result.bounds.emplace();
  lower = upper = result.bin.distances;
  for (std::size_t row = 0; row < leaving.size(); ++row) {
    const std::int32_t outside = leaving[row] + 2 + returning[row];
    if (leaving[row] != no_distance && returning[row] != no_distance &&
        (upper[row] == no_distance || outside < upper[row])) {
      lower[row] = outside;
      result.bin.distances[row] = no_distance;
      result.bin.targets[row] = -1;
      if (result.paths) {
        (*result.paths)[row].clear();
      }
    }
  }
}

/// Empty if the places are ids.
Points points_in(const Places& places) {
  return places.index() == 0 ? std::get<Points>(places) : Points({}, 1);
}

RegionList regions_at(const LoadedGraph& graph, const Places& places) {
  const auto* points = std::get_if<Points>(&places);
  return points != nullptr ? graph.locate(*points) : graph.look_up(std::get<1>(places));
}

void store_places(Schema& group, const Places& places, const RegionList& regions) {
  group.write("region", regions.ids);
  if (const auto* points = std::get_if<Points>(&places)) {
    group.write("row", points->rows());
  }
}

void store_distances(Schema& root, const Distances& found) {
  root.write("bin", found.bin.distances);
  root.write("bin_target", found.bin.targets);
  root.write("hamming", found.hamming.distances);
  root.write("hamming_target", found.hamming.targets);
  if (found.bounds) {
    root.write("lower", found.bounds->front());
    root.write("upper", found.bounds->back());
  }
  if (found.paths) {
    std::vector<RegionId> steps;
    std::vector<std::uint64_t> offsets{0};
    for (const std::vector<RegionId>& path : *found.paths) {
      steps.insert(steps.end(), path.begin(), path.end());
      offsets.push_back(steps.size());
    }
    root.write("paths/regions", steps);
    root.write("paths/offsets", offsets);
  }
}

}  // namespace

DistanceResult measure_distances(const Graph& graph, const Places& from, const Places& to,
                                 const DistanceOptions& options, const Context& context) {
  return run_job(context, [&](const Job& job) {
    ResultWriter writer(job, options.store,
                        files_of(graph.problem(), points_in(from), points_in(to)));
    const LoadedGraph loaded(job, graph, Rim::allowed);
    const RegionList starts = regions_at(loaded, from);
    const RegionList targets = regions_at(loaded, to);
    Distances found = options.pairwise ? distances_of_pairs(loaded, starts, targets, options)
                                       : distances_to_nearest(loaded, starts, targets, options);
    std::optional<std::uint64_t> only_bounded;
    if (loaded.header().has_rim) {
      bound_by_rim(loaded, starts, targets, options, found);
      only_bounded = targets.ids.empty() ? 0 : std::ranges::count(found.bin.distances, no_distance);
    }
    writer.begin("distance", [&](Schema& root) {
      store_distances(root, found);
      store_places(root, from, starts);
      store_places(root["to"], to, targets);
    });
    return DistanceResult{std::move(found.bin.distances), std::move(found.hamming.distances),
                          targets.ids.size(), only_bounded, writer.commit()};
  });
}

}  // namespace dualgraph
