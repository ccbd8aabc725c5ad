// Estimates the number of regions from a population of cells (sequential Monte Carlo). The
// population is refined by a few neurons at a time and thinned back at random, and the product of
// its growth factors is an unbiased estimate. Single random descents (D. E. Knuth, "Estimating the
// Efficiency of Backtrack Programs", Mathematics of Computation 29, 1975) miss the few heavy
// subtrees of a wide, deep network, whereas a population drifts into them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "search/search.hpp"

namespace dualgraph {

struct PopulationOptions {
  std::size_t size = 0;
  std::uint64_t seed = 0;
  /// It stops as soon as the estimate is above this.
  double enough = std::numeric_limits<double>::infinity();
  /// If it is set, this is called for each cell that has been refined.
  std::function<void()> on_cell = nullptr;
};

struct Population {
  double regions = 1;
  std::vector<Prefix> sample;  ///< uniform among the regions, unless it stopped early
};

/// `RegionSearch::refine` for each of the cells in turn, with `most` for all together.
std::optional<std::vector<Prefix>> refine_all(RegionSearch& search, std::span<const Prefix> cells,
                                              std::size_t length, std::size_t most,
                                              const std::function<void()>& on_cell = nullptr);

Population grow_population(RegionSearch& search, std::size_t neurons,
                           const PopulationOptions& options);

}  // namespace dualgraph
