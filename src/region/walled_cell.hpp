// What `Region` asks of a cell, whichever way that cell was made.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "arrangement/crossing.hpp"
#include "cells/polytope.hpp"

namespace dualgraph {

/// A cell as its walls, which are the neurons that cut it on the way down from the whole domain.
/// It is a `LocalCell`, a `RegionCell`, a `ReplayedCell` or the cell of a running search.
class WalledCell {
 public:
  virtual ~WalledCell() = default;

  [[nodiscard]] virtual std::span<const Wall> walls() const = 0;
  virtual bool is_facet(std::size_t wall) = 0;
  virtual Crossing& crossing() = 0;
  /// Which facets meet in each of its vertices, if it has that at hand.
  [[nodiscard]] virtual std::optional<VertexIncidences> incidences() const { return std::nullopt; }
  /// Appends its vertices in the chart of `crossing`, if it is bounded and has them at hand.
  virtual bool list_vertices(std::vector<Rounded>& /*coordinates*/) const { return false; }

  /// The pattern beyond a wall, if that is a facet. `signs` is the cell's own pattern.
  SignVector neighbour_across(std::size_t wall, SignView signs);
};

/// A `LocalCell`, or the cell of a running search.
class CellWithRidges : public WalledCell {
 public:
  /// Whether two facets share a face of one dimension less, inside the domain. `walls` has those
  /// two, and every other wall that is zero wherever both are. It is so if the cell would have an
  /// interior with all these reversed.
  virtual bool meet_in_ridge(std::span<const std::size_t> walls) = 0;
};

/// Throws the Error for a pattern in which this neuron cannot have its sign.
[[noreturn]] void refuse_pattern(std::size_t neuron);

}  // namespace dualgraph
