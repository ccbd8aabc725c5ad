// The time, memory and disk space that a graph of some size takes, apart from its search.
#pragma once

#include "dualgraph/graph_jobs.hpp"
#include "jobs/build/graph_schema.hpp"

namespace dualgraph {

/// The time to look up an edge's far end, and to write it to a plain file as well.
inline constexpr double seconds_per_look_up = 20e-9;
inline constexpr double seconds_per_edge = 40e-9;

class CostModel {
 public:
  /// The problem must outlive this.
  CostModel(const Problem& problem, const EstimateOptions& options);

  /// What the build is to store, without the counts.
  [[nodiscard]] const GraphHeader& header() const { return header_; }

  // Each takes the size of the graph with exact edges.
  [[nodiscard]] double edges(GraphSize size) const;
  [[nodiscard]] double seconds_after_search(GraphSize size) const;
  [[nodiscard]] double file_bytes(GraphSize size) const;
  [[nodiscard]] double build_memory(GraphSize size) const;
  [[nodiscard]] double analysis_memory(GraphSize size) const;

 private:
  [[nodiscard]] GraphSize stored(GraphSize size) const;

  const Problem& problem_;
  GraphHeader header_;
  double pattern_bytes_;  ///< in memory
  double packed_bytes_;   ///< in a file
};

/// Sets the result's `ranks` and `shards` from its other figures.
void choose_ranks_and_shards(EstimateResult& result);

}  // namespace dualgraph
