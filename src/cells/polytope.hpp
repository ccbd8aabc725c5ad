// A cell as its vertices, in homogeneous coordinates (t, y). A vertex with t = 0 is a direction in
// which the cell is unbounded. Each vertex has a bit for every facet that it lies on, and those
// bits are exact: no cut is made before the side of each vertex is proved.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "lp/rounded_rows.hpp"

namespace dualgraph {

using FacetSet = std::uint64_t;
/// A neuron, or after those one of the planes of the domain.
using PlaneId = std::uint32_t;
/// Where a vertex's numbers start in a `VertexTable`.
using Place = std::uint32_t;

/// Consecutive planes that are handled together. Those that may cut the cell get a column each.
struct Batch {
  static constexpr std::size_t most_columns = 32;

  PlaneId end = 0;
  std::size_t columns = 0;
  std::array<PlaneId, most_columns> planes{};
  std::array<RoundedRow, most_columns> rows{};
  /// By column: a plane of which its own is known to be a multiple.
  std::array<PlaneId, most_columns> multiple_of{};
  /// No plane comes after the last batch, so its vertices need only their values.
  bool keeps_coordinates = true;
  /// Whether a part that no later plane can cut still gets its vertices' incidences.
  bool keeps_vertices = true;
};

using ColumnSet = std::uint32_t;
/// The columns in which a value may be positive, and in the high half those in which it may be
/// negative. An exact zero is in neither.
using Signs = std::uint64_t;

constexpr Signs positive_in(ColumnSet columns) {
  return columns;
}

constexpr Signs negative_in(ColumnSet columns) {
  return Signs{columns} << Batch::most_columns;
}

constexpr Signs either_in(ColumnSet columns) {
  return positive_in(columns) | negative_in(columns);
}

struct Polytope {
  /// Keeps the contents, and leaves room to read whole vectors.
  void resize(std::size_t vertices) {
    size = vertices;
    if (places.size() < size + simd::lanes) {
      incidences.resize(2 * size + simd::lanes);
      signs.resize(incidences.size());
      places.resize(incidences.size());
    }
  }

  // By vertex. A vector of zeros follows the last.
  std::size_t size = 0;
  simd::Array<FacetSet> incidences;
  simd::Array<Signs> signs;
  std::vector<Place> places;

  FacetSet facets = 0;
  std::size_t batch = 0;   ///< how many batches came before the current one
  std::size_t column = 0;  ///< the next that is to be decided
  /// The columns whose plane may cut the cell, or hold one of its facets.
  ColumnSet open = 0;
  /// Of the other columns, those that are positive inside the cell.
  ColumnSet positive = 0;
  /// If false, no plane that has been met passes through a vertex, except those of its facets
  /// and the implied ones of `Comparisons`.
  bool may_have_contacts = false;
  // These two are kept only for `OriginTies`, and may miss what is true.
  bool holds_origin = false;    ///< in its closure
  FacetSet through_origin = 0;  ///< the facets whose planes pass through it

  /// The number of the vertex that is known to be the origin, or else `size`.
  [[nodiscard]] std::size_t origin() const {
    std::size_t vertex = through_origin != 0 ? 0 : size;
    while (vertex < size && (incidences[vertex] & ~through_origin) != 0) {
      ++vertex;
    }
    return vertex;
  }
};

/// A bounded polytope without its numbers. The ids of the box's faces follow those of the
/// half-spaces: the lower and the upper face of each coordinate in turn.
struct VertexIncidences {
  std::size_t dimension = 0;
  std::span<const FacetSet> vertices;
  FacetSet facets = 0;
  std::span<const PlaneId> plane_of_bit;
  bool may_have_contacts = false;
};

}  // namespace dualgraph
