// The vertices and the measures of a decision boundary's pieces, and of the parts between them.
#pragma once

#include <optional>
#include <vector>

#include "jobs/geometry/part_table.hpp"
#include "region/boundary/winning_parts.hpp"
#include "results/result_writer.hpp"

namespace dualgraph {

class BoundaryShapes {
 public:
  /// The domain must be one that `has_volumes`. Only if it `has_vertices` are there vertices and
  /// parts. The problem must outlive this.
  BoundaryShapes(const Team& ranks, const Problem& problem, SliceMetric metric);

  /// In the order of this rank's regions. With vertices, `parts` must have entered the region.
  void add(RegionId id, Region& region, const RegionDecisions& decisions, WinningParts& parts);
  /// Collective, after the last region. Returns the measure of all ranks' pieces.
  double finish();

  void lay_out(Schema& root) const;
  /// Collective.
  void write(ResultWriter& writer) const;

 private:
  void write_lists(ResultWriter& writer, const std::string& group, const RaggedLists& lists,
                   std::uint64_t all_lists) const;

  const Team& ranks_;
  const Problem& problem_;
  SliceMetric choice_;
  Metric metric_;
  std::optional<PartTable> parts_;
  RaggedLists piece_vertices_;
  std::vector<double> measures_;
  std::uint64_t all_pieces_ = 0;
  std::uint64_t all_parts_ = 0;
};

}  // namespace dualgraph
