// The cell of a given pattern in few dimensions. It takes the search's own `VertexCell` down the
// path to the pattern, so regions that come in file order cost what they cost the search.
#pragma once

#include <vector>

#include "cells/vertex_cell.hpp"
#include "region/walled_cell.hpp"

namespace dualgraph {

class ReplayedCell final : public WalledCell {
 public:
  /// `VertexCell` must be able to handle the chart. The network must outlive this.
  ReplayedCell(const Network& network, const Domain& domain, Chart chart);

  [[nodiscard]] std::span<const Wall> walls() const override { return cell_.walls(); }
  bool is_facet(std::size_t wall) override { return cell_.is_facet(wall); }
  Crossing& crossing() override { return cell_.crossing(); }
  [[nodiscard]] std::optional<VertexIncidences> incidences() const override {
    return cell_.incidences();
  }

  /// Throws Error if the pattern is no region.
  void enter_region(SignView pattern);

 private:
  void enter_window(const Choice& choice, SignView pattern);
  void descend(std::size_t neuron, std::size_t next_layer, SignView pattern);

  const Network& network_;
  std::span<const Layer> layers_;
  std::size_t neurons_;
  VertexCell cell_;
  SignVector signs_;
  bool is_in_region_ = false;
};

}  // namespace dualgraph
