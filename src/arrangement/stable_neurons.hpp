// The neurons that are proved to keep a strict sign on a cell's closure, and so need no linear
// program. In a small box, that is most of them.
#pragma once

#include <vector>

#include "arrangement/hyperplanes.hpp"
#include "enumeration/cell.hpp"

namespace dualgraph {

class StableNeurons {
 public:
  /// Finds those of the whole domain by `LinearBounds`. All three must outlive this.
  StableNeurons(const Network& network, const Chart& chart, Hyperplanes& hyperplanes);

  /// Adds those of a layer whose hyperplanes, as they are now, miss the chart's box.
  void enter_layer(std::size_t layer);

  /// `Side::both` if nothing is proved.
  [[nodiscard]] Side side(std::size_t neuron) const { return in_cell_[neuron]; }

 private:
  void screen_domain(const Network& network);

  std::span<const Layer> layers_;
  const Chart& chart_;
  Hyperplanes& hyperplanes_;
  bool is_bounded_;
  std::vector<Side> in_domain_;
  std::vector<Side> in_cell_;
};

}  // namespace dualgraph
