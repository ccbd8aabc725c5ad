// Which vertices and which facets the regions have. A file's layout depends on their numbers, so
// they are found and held before it is begun. Their coordinates are computed as it is written.
#pragma once

#include <vector>

#include "graph/pattern_list.hpp"
#include "graph/shared_vertices.hpp"
#include "jobs/geometry/detail_schema.hpp"
#include "parallel/job.hpp"
#include "region/polytope/vertex_name.hpp"
#include "region/region.hpp"

namespace dualgraph {

class RegionLists {
 public:
  /// The problem and a budget must outlive this.
  RegionLists(const Problem& problem, const GraphHeader& header, MemoryBudget* budget = nullptr);

  /// A guess at the memory that they take.
  static double bytes_per_region(const Problem& problem, const GraphHeader& header);

  [[nodiscard]] bool has_vertices() const { return has_vertices_; }
  [[nodiscard]] bool has_facets() const { return has_facets_; }

  /// Regions get their indices in the order in which they are added.
  void add(Region& region);
  /// Collective. Adds those of this rank's patterns that a search has not, and numbers the
  /// vertices. The stretches are those of the patterns, among `regions` in all.
  void complete(const Job& job, PatternList patterns, const std::vector<Stretch>& stretches,
                std::uint64_t regions);

  // The rest is for after that.
  [[nodiscard]] ListSizes sizes() const {
    return {vertices_.total(), vertex_lists_.total(), facet_lists_.total()};
  }
  [[nodiscard]] const SharedVertices& vertices() const { return vertices_; }
  [[nodiscard]] const RaggedLists& vertex_lists() const { return vertex_lists_; }
  /// Of planes.
  [[nodiscard]] const RaggedLists& facet_lists() const { return facet_lists_; }
  /// Appends a vertex of the region, in all inputs.
  void append_point(Region& region, std::uint32_t vertex, std::vector<double>& points);

 private:
  void add_vertices(Region& region);

  const Problem& problem_;
  MemoryBudget* budget_;
  bool has_vertices_;
  bool has_facets_;
  std::size_t size_ = 0;
  VertexNamer namer_;
  SharedVertices vertices_;
  RaggedLists vertex_lists_;
  RaggedLists facet_lists_;
  std::optional<RegionPolytope> with_contacts_;
  FaceLattice lattice_;
  std::vector<PlaneId> planes_;
};

}  // namespace dualgraph
