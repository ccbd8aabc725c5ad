// The plain search that the distributed one is checked against.
#pragma once

#include <cstddef>
#include <vector>

#include "support/graphs.hpp"

namespace dualgraph::testing {

using DistanceTable = std::vector<std::vector<int>>;

/// Between all regions; -1 where there is no path.
inline DistanceTable all_distances(const SmallGraph& graph) {
  const std::size_t regions = graph.regions.size();
  std::vector<std::vector<std::size_t>> neighbours(regions);
  for (const auto& [from, to] : graph.edges) {
    neighbours[from].push_back(to);
    neighbours[to].push_back(from);
  }
  DistanceTable table(regions, std::vector(regions, -1));
  for (std::size_t source = 0; source < regions; ++source) {
    std::vector<int>& distances = table[source];
    std::vector queue{source};
    distances[source] = 0;
    for (std::size_t next = 0; next < queue.size(); ++next) {
      for (const std::size_t neighbour : neighbours[queue[next]]) {
        if (distances[neighbour] < 0) {
          distances[neighbour] = distances[queue[next]] + 1;
          queue.push_back(neighbour);
        }
      }
    }
  }
  return table;
}

}  // namespace dualgraph::testing
