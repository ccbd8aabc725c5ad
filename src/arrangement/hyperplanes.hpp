// The network hyperplane arrangement: each neuron as an affine function of a chart's coordinates,
// given the signs of the layers before it. A layer is computed when it is first asked for, and kept
// until an earlier sign changes. The early layers of a deep network are computed in higher
// precision, so that the error bounds of the rounded functions stay small at any depth.
#pragma once

#include <cassert>
#include <cstdint>
#include <vector>

#include "arrangement/chart.hpp"
#include "arrangement/exact_maps.hpp"
#include "arrangement/expansion_maps.hpp"
#include "arrangement/rounded_maps.hpp"

namespace dualgraph {

class Hyperplanes {
 public:
  /// Both must outlive this. The rounded rows keep about `good_bits`, however deep they are.
  Hyperplanes(const Network& network, const Chart& chart, int good_bits = 21);

  /// Sets the signs. A layer depends only on those of the layers before it.
  void follow(SignView signs);

  [[nodiscard]] const RoundedRows& rounded_layer(std::size_t layer) {
    if (layer >= rounded_layers_) {
      compute_rounded(layer);
    }
    return rounded_.rows(layers_[layer].source);
  }

  [[nodiscard]] RoundedRow rounded(std::size_t neuron) {
    const std::size_t layer = layer_of_[neuron];
    return rounded_layer(layer).row(neuron - layers_[layer].first_neuron);
  }

  /// One of the chart's roots.
  [[nodiscard]] const RoundedRows& rounded_root(std::size_t node) { return rounded_.rows(node); }

  /// A positive multiple of the neuron's function.
  [[nodiscard]] std::span<const Integer> exact(std::size_t neuron);
  /// That multiple, once `exact` has given the function.
  [[nodiscard]] const Integer& denominator(std::size_t neuron) {
    assert(layer_of_[neuron] < exact_layers_);
    return exact_.rows(layers_[layer_of_[neuron]].source).denominator;
  }

  [[nodiscard]] std::size_t layer_of(std::size_t neuron) const { return layer_of_[neuron]; }

 private:
  void choose_precision();
  void compute_rounded(std::size_t layer);

  const Network& network_;
  const Chart& chart_;
  int good_bits_;
  std::span<const Layer> layers_;
  std::vector<std::uint32_t> layer_of_;
  SignVector signs_;
  RoundedMaps rounded_;
  ExpansionMaps expansions_;
  std::vector<std::size_t> limbs_;  ///< by layer: its precision, where 1 is plain doubles
  ExactMaps exact_;
  std::size_t rounded_layers_ = 0;  ///< how many are up to date
  std::size_t exact_layers_ = 0;
};

}  // namespace dualgraph
