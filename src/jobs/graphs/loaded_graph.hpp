// A whole graph with exact edges, ready to be searched. Each rank keeps its own block.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "dualgraph/graph.hpp"
#include "graph/adjacency.hpp"
#include "jobs/graphs/loaded_regions.hpp"

namespace dualgraph {

/// Whether a job accepts a neighbourhood. It must then allow for the missing edges of the rim.
enum class Rim : std::uint8_t { refused, allowed };

/// Collective. Throws InputError for a part of a graph, or edges that are not exact.
const GraphReader& whole_graph(const Job& job, const Graph& graph, Rim rim = Rim::refused);

class LoadedGraph : public LoadedRegions {
 public:
  /// Collective. Throws InputError for a damaged file, and as `whole_graph` does. The job and the
  /// graph must outlive this.
  LoadedGraph(const Job& job, const Graph& graph, Rim rim = Rim::refused);

  /// The regions that may lack a neighbour.
  [[nodiscard]] std::span<const RegionId> rim() const { return rim_; }
  [[nodiscard]] const Adjacency& adjacency() const { return adjacency_; }

  /// Collective. Calls `visit` with the patterns at the two ends of each edge, on one rank.
  void for_each_edge(const ProgressReport& stage,
                     const std::function<void(SignView, SignView)>& visit) const;

 private:
  Adjacency adjacency_;
  std::vector<RegionId> rim_;
};

}  // namespace dualgraph
