// The cell of one whole pattern, made without a linear program. Its walls are the neurons that may
// bound it: not those that keep their sign all over the box, and only the first of those that share
// a hyperplane. So it can say at once what would lie beyond each, and its memory is linear in the
// neurons. Facets are then found by `lp::Redundancy`, which suits thousands of walls.
#pragma once

#include <optional>
#include <vector>

#include "cells/polyhedron.hpp"
#include "lp/redundancy.hpp"
#include "region/walled_cell.hpp"

namespace dualgraph {

class RegionCell final : public WalledCell {
 public:
  /// The network must outlive this.
  RegionCell(const Network& network, Chart chart);

  /// If the pattern is no region, this or the first question about a facet throws Error.
  void enter_region(SignView pattern);

  [[nodiscard]] std::span<const Wall> walls() const override { return walls_; }
  bool is_facet(std::size_t wall) override;
  Crossing& crossing() override { return crossing_; }
  /// Whether the finite face of the box on one side of an axis is a facet, if that is quick to
  /// prove.
  std::optional<bool> is_box_facet(std::size_t axis, bool is_upper);

 private:
  /// The neuron's side, if it is the same all over the domain.
  Side side_of(std::size_t neuron);
  void drop_repeated_walls();
  bool repeats(Wall later, Wall earlier);
  lp::Redundancy& redundancy();
  bool is_ruled_out(std::size_t wall, std::span<const std::size_t> blamed);

  const Network& network_;
  Polyhedron polyhedron_;
  Hyperplanes& hyperplanes_ = polyhedron_.hyperplanes();
  Crossing crossing_;
  SignVector signs_;  ///< empty until a region is entered
  std::vector<Wall> walls_;
  std::optional<lp::Redundancy> redundancy_;
};

}  // namespace dualgraph
