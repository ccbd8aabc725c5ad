// The graph as the rows of its file, in rounds of bounded size. Each round gives every rank one
// batch, which may be empty. What takes the batches must throw on all ranks or on none.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "core/row_range.hpp"
#include "graph/distributed_graph.hpp"

namespace dualgraph {

/// The ranges of a batch ascend, and their contents follow each other.
struct RegionBatch {
  std::vector<RowRange> rows;
  std::vector<std::uint8_t> patterns;  ///< packed
};

struct EdgeBatch {
  std::vector<RowRange> rows;
  std::vector<RegionId> sources;
  std::vector<RegionId> targets;
  std::vector<std::int32_t> neurons;  ///< the lowest whose bit differs
  std::uint64_t covered = 0;          ///< the edges of its round, including any that it leaves out

  [[nodiscard]] std::size_t size() const { return sources.size(); }
  void add(RegionId source, RegionId target, std::int32_t neuron) {
    sources.push_back(source);
    targets.push_back(target);
    neurons.push_back(neuron);
  }
  void clear() {
    rows.clear();
    sources.clear();
    targets.clear();
    neurons.clear();
  }
};

/// The standard deviation, from the sum of the squared degrees.
double deviation_of_degrees(std::uint64_t regions, std::uint64_t edges, std::uint64_t squares);

/// Where the jumps, which are the edges that flip several bits, lie in a list of them all.
struct JumpRows {
  std::uint64_t own = 0;
  std::uint64_t total = 0;
  std::vector<std::uint64_t> first_of_runs;  ///< for this rank's runs, in the order of their ids
};

/// Collective.
JumpRows place_jumps(const DistributedGraph& graph);

/// Collective. Rounds are shorter if `take` spends `extra_bytes` on each row.
void stream_regions(const DistributedGraph& graph,
                    const std::function<void(const RegionBatch&)>& take,
                    std::size_t extra_bytes = 0);

/// Collective. Returns the standard deviation of the degree. Throws Error if a neighbour is not a
/// later region, or is listed twice.
double stream_edges(const DistributedGraph& graph,
                    const std::function<void(const EdgeBatch&)>& take);

/// Collective. Likewise for the compact form: `take_jumps` gets a batch in each round of the edges,
/// and `take_facets` then gets each region's facets in the place of its pattern.
double stream_compact(const DistributedGraph& graph, const JumpRows& jumps,
                      const std::function<void(const EdgeBatch&)>& take_jumps,
                      const std::function<void(const RegionBatch&)>& take_facets);

}  // namespace dualgraph
