// The jobs that need no whole graph, and so suit large networks. Options have the meaning that the
// manual gives for the commands `explore`, `path` and `region`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dualgraph/context.hpp"
#include "dualgraph/graph.hpp"
#include "dualgraph/points.hpp"

namespace dualgraph {

struct ExploreOptions {
  std::uint64_t radius = 0;  ///< the most edges from one of the points
  std::uint64_t max_regions = 100'000;
  bool witnesses = false;
  bool measures = false;
  Store store = {};
  // As in GraphOptions.
  bool geometry = false;
  bool half_spaces = false;
  SliceMetric metric = SliceMetric::slice;
};

struct ExploreResult {
  std::uint64_t regions = 0;
  std::uint64_t edges = 0;
  std::uint64_t rim = 0;     ///< the regions that may lack a neighbour
  std::uint64_t radius = 0;  ///< no region this near is missing; less than asked if it was capped
  Datasets datasets;         ///< for a Graph
};

/// The regions within the radius of the points, and all edges among them.
ExploreResult explore(const Problem& problem, const Points& around, const ExploreOptions& options,
                      const Context& context);

struct PathOptions {
  std::size_t budget = 2000;  ///< regions whose neighbours may be listed for one pair
  /// Also use the budget to rule out facets that neurons share. The default for a small network.
  std::optional<bool> prove = {};
  Store store = {};
};

struct PathResult {
  /// Bounds on the bin distance of each pair.
  std::vector<std::int32_t> lower;
  std::vector<std::int32_t> upper;
  std::vector<std::int32_t> hamming;
  std::uint64_t shortest = 0;                ///< the paths that are proved to be shortest
  std::uint64_t shortest_unless_shared = 0;  ///< shortest unless neurons share a facet
  std::uint64_t unproven = 0;
  Datasets datasets;
};

/// Joins row i of `from` to row i of `to`.
PathResult find_paths(const Problem& problem, const Points& from, const Points& to,
                      const PathOptions& options, const Context& context);

struct RegionOptions {
  Store store = {};
  SliceMetric metric = SliceMetric::slice;  ///< of the measures
};

/// Lengths and volumes are within the inputs that are not fixed, and may be infinite.
struct RegionResult {
  std::string sign_vector;
  AffineMap map;
  std::vector<HalfSpace> facets;  ///< none of which can be left out
  bool is_bounded = true;
  double inradius = 0;
  std::optional<double> volume;  ///< in few dimensions
  double jacobian_norm = 0;      ///< the Frobenius norm
  Datasets datasets;
  double spectral_norm = 0;  ///< the Jacobian's largest singular value
};

/// The region of one point, or one region of a graph.
RegionResult describe_region(const Problem& problem, const Points& at, const RegionOptions& options,
                             const Context& context);
RegionResult describe_region(const Graph& graph, std::uint64_t id, const RegionOptions& options,
                             const Context& context);

}  // namespace dualgraph
