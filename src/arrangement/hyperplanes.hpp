// The network hyperplane arrangement: each neuron as an affine function of a chart's coordinates,
// given the signs of the layers before it. A layer is computed when it is first asked for, and kept
// until an earlier sign changes. The early layers of a deep network are computed in higher
// precision, so that the error bounds of the rounded functions stay small at any depth.
#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "arrangement/chart.hpp"
#include "arrangement/comparisons.hpp"
#include "arrangement/exact_maps.hpp"
#include "arrangement/expansion_maps.hpp"
#include "arrangement/rounded_maps.hpp"

namespace dualgraph {

class Hyperplanes {
 public:
  /// Both must outlive this. The rounded rows keep about `good_bits`, however deep they are.
  Hyperplanes(const Network& network, const Chart& chart, int good_bits = 21);
  Hyperplanes(const Hyperplanes&) = delete;
  Hyperplanes& operator=(const Hyperplanes&) = delete;

  /// Sets the signs. A neuron depends only on those of the layers before it, and of its own window.
  void follow(SignView signs);
  /// Starts afresh, after the chart's roots have been replaced.
  void load_roots();

  /// A row for each neuron.
  [[nodiscard]] const RoundedRows& rounded_layer(std::size_t layer) {
    const RoundedRows& source = rounded_source(layer);
    return layers_[layer].is_extremum ? comparisons_.rows(layers_[layer]) : source;
  }

  /// A row for each value of the layer's source.
  [[nodiscard]] const RoundedRows& rounded_source(std::size_t layer) {
    if (layer >= compared_layers_) {
      compute_rounded(layer);
    }
    return rounded_.rows(layers_[layer].source);
  }

  /// The comparisons, brought up to date as far as this layer.
  [[nodiscard]] const Comparisons& comparisons(std::size_t layer) {
    std::ignore = rounded_source(layer);
    return comparisons_;
  }

  /// The comparisons of all layers, or null for a network without extrema.
  [[nodiscard]] const Comparisons* all_comparisons() {
    return compared_end_ > 0 ? &comparisons(compared_end_ - 1) : nullptr;
  }
  /// The layer after the last extremum.
  [[nodiscard]] std::size_t compared_end() const { return compared_end_; }

  /// Whether a neuron is active, if it is a tie that the signs of earlier layers settle.
  [[nodiscard]] std::optional<bool> implied_sign(std::size_t neuron) {
    const std::size_t layer = layer_of_[neuron];
    return layers_[layer].is_extremum && is_active(comparisons(layer).implied(), neuron)
               ? std::optional(is_active(comparisons_.implied_signs(), neuron))
               : std::nullopt;
  }

  [[nodiscard]] RoundedRow rounded(std::size_t neuron) {
    const std::size_t layer = layer_of_[neuron];
    return rounded_layer(layer).row(neuron - layers_[layer].first_neuron);
  }

  /// One of the chart's roots.
  [[nodiscard]] const RoundedRows& rounded_root(std::size_t node) { return rounded_.rows(node); }

  /// A positive multiple of the neuron's function.
  [[nodiscard]] std::span<const Integer> exact(std::size_t neuron) {
    return exact_maps().neuron(neuron);
  }
  /// The factor by which `exact` is larger than the neuron's function.
  [[nodiscard]] const Integer& denominator(std::size_t neuron) {
    return exact_maps().denominator(layers_[layer_of_[neuron]].source);
  }

  [[nodiscard]] std::size_t layer_of(std::size_t neuron) const { return layer_of_[neuron]; }

 private:
  ExactMaps& exact_maps();
  void load_expansions();
  void compute_steps(std::size_t layer);
  void compute_rounded(std::size_t layer);

  const Network& network_;
  const Chart& chart_;
  int good_bits_;
  std::span<const Layer> layers_;
  std::vector<std::uint32_t> layer_of_;
  std::size_t compared_end_ = 0;
  SignVector signs_;
  RoundedMaps rounded_;
  ExpansionMaps expansions_;
  std::vector<std::size_t> limbs_;  ///< by layer: its precision, where 1 is plain doubles
  ExactMaps exact_;
  bool has_exact_roots_ = false;
  bool exact_follows_ = false;
  Comparisons comparisons_;
  std::size_t rounded_layers_ = 0;   ///< how many have their sources up to date
  std::size_t compared_layers_ = 0;  ///< how many have their neurons so too
};

}  // namespace dualgraph
