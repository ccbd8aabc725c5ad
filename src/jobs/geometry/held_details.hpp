// What is known of the regions before their file is begun. Its layout depends on which vertices and
// facets they have, so those are found first and held; their coordinates come as it is written.
// Measures and witnesses are held only to spare a second pass through the cells.
#pragma once

#include <vector>

#include "graph/distributed_graph.hpp"
#include "graph/pattern_list.hpp"
#include "graph/shared_vertices.hpp"
#include "jobs/geometry/detail_schema.hpp"
#include "jobs/geometry/measure_row.hpp"
#include "parallel/job.hpp"
#include "region/outline.hpp"
#include "region/polytope/face_namer.hpp"

namespace dualgraph {

class HeldDetails {
 public:
  /// The problem and a budget must outlive this.
  HeldDetails(const Problem& problem, const GraphHeader& header, MemoryBudget* budget = nullptr);

  /// A guess at the memory that the lists take.
  static double bytes_per_region(const Problem& problem, const GraphHeader& header);

  [[nodiscard]] bool has_vertices() const { return has_vertices_; }
  [[nodiscard]] bool has_facets() const { return has_facets_; }

  /// For a search, whose regions get their indices in this order.
  void add(Region& region);
  /// Collective. Adds the regions of this rank that no search has added, and numbers the vertices.
  /// The stretches are those of the patterns, among `regions` in all.
  void complete(const Job& job, PatternList patterns, std::vector<Stretch> stretches,
                std::uint64_t regions);
  void complete(const Job& job, const DistributedGraph& graph);

  // The rest needs `complete` to have been called.
  [[nodiscard]] std::span<const Stretch> stretches() const { return stretches_; }
  /// Empty if that region's measures were not kept from the search.
  [[nodiscard]] std::span<const double> measure_row(std::size_t index) const {
    const std::size_t first = index * measure_row_.size;
    return first < measures_.size() ? measures_.items().subspan(first, measure_row_.size)
                                    : std::span<const double>();
  }
  [[nodiscard]] ListSizes sizes() const {
    return {vertices_.total(), vertex_lists_.total(), facet_lists_.total()};
  }
  [[nodiscard]] const SharedVertices& vertices() const { return vertices_; }
  [[nodiscard]] const RaggedLists& vertex_lists() const { return vertex_lists_; }
  /// Each region's facets, as the ids of their planes.
  [[nodiscard]] const RaggedLists& facet_lists() const { return facet_lists_; }
  /// Appends a vertex of the region, in all inputs.
  void append_point(Region& region, std::uint32_t vertex, std::vector<double>& points);

 private:
  void add_lists(Region& region);
  void add_vertices(Region& region);

  const Problem& problem_;
  MemoryBudget* budget_;
  bool has_vertices_;
  bool has_facets_;
  std::size_t size_ = 0;
  std::vector<Stretch> stretches_;
  MeasureRow measure_row_;
  GrowingArray<double> measures_;
  FaceNamer namer_;
  SharedVertices vertices_;
  RaggedLists vertex_lists_;
  RaggedLists facet_lists_;
  Outline outline_;
  std::vector<PlaneId> planes_;
};

}  // namespace dualgraph
