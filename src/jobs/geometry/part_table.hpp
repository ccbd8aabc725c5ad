// The parts of a graph's regions in which each class wins, with the vertices that they share. They
// are numbered in the order of their regions, and then of their classes.
#pragma once

#include <vector>

#include "graph/distributed_graph.hpp"
#include "jobs/geometry/shared_faces.hpp"
#include "region/boundary/classifier.hpp"
#include "region/polytope/volume.hpp"

namespace dualgraph {

/// Holds this rank's parts. Its regions must follow those of the rank before.
class PartTable {
 public:
  /// Volumes are in that metric. All must outlive this.
  PartTable(const Classifier& classifier, const Metric& metric, MemoryBudget* budget = nullptr);

  void add(RegionId region, Outline& part);
  /// Adds the vertices of a facet of the last part to a list, in the order of
  /// `FaceLattice::vertices_on`.
  void list_facet(Outline& part, PlaneId facet, RaggedLists& lists) const;

  /// Collective, after the last part.
  void number_vertices(const Team& ranks) { faces_.number(ranks); }

  [[nodiscard]] const SharedFaces& faces() const { return faces_; }
  [[nodiscard]] const SharedVertices& vertices() const { return faces_.level(0).faces; }
  // By part.
  [[nodiscard]] const RaggedLists& vertex_lists() const { return faces_.level(0).in_cells; }
  [[nodiscard]] std::span<const RegionId> regions() const { return regions_.items(); }
  [[nodiscard]] std::span<const std::int32_t> classes() const { return classes_.items(); }
  [[nodiscard]] std::span<const double> volumes() const { return volumes_.items(); }

 private:
  const Classifier& classifier_;
  const Metric& metric_;
  SharedFaces faces_;
  GrowingArray<RegionId> regions_;
  GrowingArray<std::int32_t> classes_;
  GrowingArray<double> volumes_;
  Volumes volume_finder_;
};

}  // namespace dualgraph
