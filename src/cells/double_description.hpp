// Cuts a polytope by a plane: one step of the double description method. See Fukuda and Prodon,
// "Double description method revisited", Combinatorics and Computer Science, LNCS 1120, 1996.
#pragma once

#include <vector>

#include "cells/vertex_table.hpp"

namespace dualgraph {

/// How a polytope lies to the plane of its current column.
struct Position {
  /// The facets that have a vertex on the negative side, and on the positive side. They are the
  /// facets that the part on that side inherits.
  std::array<FacetSet, 2> facets{};
  bool has_zeros = false;
  bool is_in_doubt = false;  ///< if so, the rest means nothing

  static Position of(const Polytope& polytope);
  [[nodiscard]] bool reaches(bool is_positive) const { return facets[is_positive ? 1 : 0] != 0; }
};

class DoubleDescription {
 public:
  /// The table must outlive this.
  DoubleDescription(VertexTable& table, std::size_t dimension)
      : table_(table), dimension_(dimension) {}

  /// Works out `open` and `positive` in these columns, from the signs of the vertices.
  void summarise(Polytope& polytope, ColumnSet columns) const;

  /// The plane must reach both sides. The new facet gets the bit `facet`. Parts that no later plane
  /// can cut get their facets, and vertices only if the batch keeps those.
  void cut(const Polytope& polytope, const Batch& batch, const Position& position, FacetSet facet,
           std::array<Polytope, 2>& parts);

 private:
  static void sort_vertices(const Polytope& polytope, std::array<Polytope, 2>& parts);
  void find_edges(const Polytope& polytope, const std::array<Polytope, 2>& parts, FacetSet facet);
  [[nodiscard]] std::uint64_t neighbours_among(std::span<const FacetSet> others, FacetSet own,
                                               const Polytope& polytope) const;

  VertexTable& table_;
  std::size_t dimension_;
  // The edges that cross the plane, and the facets of their points on it.
  std::size_t crossings_ = 0;
  std::array<std::vector<Place>, 2> ends_;
  std::vector<FacetSet> incidences_;
  std::vector<std::uint64_t> neighbours_;
};

}  // namespace dualgraph
