// The patterns of a stored graph. Each rank keeps those of its own block.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graph/blocks.hpp"
#include "graph/distributed_graph.hpp"
#include "network/point_checks.hpp"
#include "parallel/job.hpp"
#include "results/graph_reader.hpp"

namespace dualgraph {

/// Regions with their patterns, the same on every rank.
struct RegionList {
  std::vector<RegionId> ids;
  std::vector<Word> patterns;  ///< words_for(neurons) for each

  [[nodiscard]] SignView pattern(std::size_t row) const {
    const std::size_t words = patterns.size() / ids.size();
    return SignView(patterns).subspan(row * words, words);
  }
  /// The patterns of some rows, packed as in a graph file.
  [[nodiscard]] std::vector<std::uint8_t> packed(RowRange rows, std::size_t neurons) const;
};

/// What is collective here throws on all ranks or none.
class LoadedRegions {
 public:
  /// Collective. Throws InputError for a damaged file. The job and the reader must outlive this.
  LoadedRegions(const Job& job, const GraphReader& reader);

  [[nodiscard]] const Job& job() const { return job_; }
  [[nodiscard]] const Team& ranks() const { return job_.ranks(); }
  [[nodiscard]] const GraphReader& reader() const { return reader_; }
  [[nodiscard]] const Problem& problem() const { return reader_.problem(); }
  [[nodiscard]] const GraphHeader& header() const { return reader_.header(); }
  [[nodiscard]] const Network& network() const { return reader_.network(); }
  [[nodiscard]] const Domain& domain() const { return reader_.domain(); }
  [[nodiscard]] const Blocks& blocks() const { return blocks_; }
  /// This rank's store holds the patterns of its block, and no neighbours.
  [[nodiscard]] const DistributedGraph& regions() const { return regions_; }
  /// By slot.
  [[nodiscard]] PatternList own_patterns() const { return regions_.store().patterns(); }

  /// Watches a stage in which each rank takes one step for each of its regions.
  [[nodiscard]] Advance watch_regions(const ProgressReport& stage) const {
    return job_.watch(stage, header().regions, ranks().size());
  }

  /// Collective. The region of every point, by the exact rule for boundaries. Throws InputError if
  /// a point lies outside the domain.
  [[nodiscard]] RegionList locate(const Points& data) const;
  /// Collective, with the same ids on every rank. Throws InputError if one names no region.
  [[nodiscard]] RegionList look_up(std::vector<RegionId> ids) const;
  /// Collective, with ids of each rank's own choice. Their patterns lie back to back.
  [[nodiscard]] std::vector<Word> patterns_of(std::span<const RegionId> ids) const;

 private:
  const Job& job_;
  const GraphReader& reader_;
  Blocks blocks_;
  DistributedGraph regions_;
};

}  // namespace dualgraph
