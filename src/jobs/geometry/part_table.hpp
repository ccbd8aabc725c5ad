// The parts of a graph's regions in which each class wins, with the vertices that they share. They
// are numbered in the order of their regions, and then of their classes.
#pragma once

#include <vector>

#include "graph/distributed_graph.hpp"
#include "graph/shared_vertices.hpp"
#include "region/polytope/face_lattice.hpp"
#include "region/polytope/vertex_name.hpp"
#include "region/polytope/volume.hpp"

namespace dualgraph {

/// Those of this rank, whose regions follow those of the rank before.
class PartTable {
 public:
  /// Volumes are in that metric. Both must outlive this.
  PartTable(const Problem& problem, const Metric& metric);

  /// The part is one that `WinningParts` gave.
  void add(RegionId region, RegionPolytope& part);
  /// Of the last part, which must still be valid.
  [[nodiscard]] FaceLattice& lattice() { return lattice_; }
  /// Adds the vertices of one of its facets to a list, in the order of `FaceLattice::vertices_on`.
  void list_facet(PlaneId facet, RaggedLists& lists) const;
  double measure_facet(RegionPolytope& part, PlaneId facet) {
    return volume_finder_.of_facet(part, lattice_, facet, metric_);
  }

  /// Collective, after the last part.
  void number_vertices(const Team& ranks);

  /// The vertices that this rank's parts are the first to have.
  struct OwnPoints {
    RowRange rows;
    std::vector<double> coordinates;  ///< in all inputs
  };
  [[nodiscard]] OwnPoints own_points() const;

  [[nodiscard]] const SharedVertices& vertices() const { return vertices_; }
  // By part.
  [[nodiscard]] const RaggedLists& vertex_lists() const { return vertex_lists_; }
  [[nodiscard]] const std::vector<RegionId>& regions() const { return regions_; }
  [[nodiscard]] const std::vector<std::int32_t>& classes() const { return classes_; }
  [[nodiscard]] const std::vector<double>& volumes() const { return volumes_; }

 private:
  std::size_t inputs_;
  const Metric& metric_;
  VertexNamer namer_;
  SharedVertices vertices_;
  std::vector<double> points_;  ///< of this rank's vertices, as their first part here gives them
  RaggedLists vertex_lists_;
  std::vector<RegionId> regions_;
  std::vector<std::int32_t> classes_;
  std::vector<double> volumes_;

  FaceLattice lattice_;
  std::vector<std::uint32_t> numbers_;  ///< in `vertices_`, of the last part's vertices
  Volumes volume_finder_;
};

}  // namespace dualgraph
