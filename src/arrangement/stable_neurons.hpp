// The neurons that are proved to keep a strict sign on a cell's closure, and so need no linear
// program. In a small box, that is most of them.
#pragma once

#include <vector>

#include "arrangement/hyperplanes.hpp"
#include "enumeration/cell.hpp"

namespace dualgraph {

/// The strict sign that a function has all over a chart's box, or `Side::both` if none is proved.
Side side_on_box(const Chart& chart, RoundedRow function);

class StableNeurons {
 public:
  /// Finds those of the whole domain by `LinearBounds`. All three must outlive this.
  StableNeurons(const Network& network, const Chart& chart, Hyperplanes& hyperplanes);

  /// Adds those of a layer whose hyperplanes, as they are now, miss the chart's box.
  void enter_layer(std::size_t layer);
  /// In a many-way layer, that is done for each winner of a window.
  void enter_window(const Choice& choice) { screen_cell(choice.first_neuron, choice.end_neuron()); }

  /// `Side::both` if nothing is proved.
  [[nodiscard]] Side side(std::size_t neuron) const { return in_cell_[neuron]; }

 private:
  void screen_domain(const Network& network);
  void screen_cell(std::size_t first, std::size_t end);

  std::span<const Layer> layers_;
  const Chart& chart_;
  Hyperplanes& hyperplanes_;
  bool is_bounded_;
  std::vector<Side> in_domain_;
  std::vector<Side> in_cell_;
};

}  // namespace dualgraph
