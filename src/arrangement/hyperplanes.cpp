#include "arrangement/hyperplanes.hpp"

#include <algorithm>

#include "arrangement/precision.hpp"

namespace dualgraph {

Hyperplanes::Hyperplanes(const Network& network, const Chart& chart, int good_bits)
    : network_(network),
      chart_(chart),
      good_bits_(good_bits),
      layers_(network.layers()),
      signs_(words_for(network.bits())),
      rounded_(network, chart.columns()),
      expansions_(network, chart.columns()),
      exact_(network, chart.columns()) {
  for (std::uint32_t layer = 0; layer < layers_.size(); ++layer) {
    layer_of_.resize(layers_[layer].end_neuron(), layer);
  }
  for (const auto& [node, rows] : chart.roots) {
    rounded_.rows(node) = RoundedRows(rows);
  }
}

void Hyperplanes::follow(SignView signs) {
  const std::size_t changed = first_difference(signs, signs_);
  if (changed < layer_of_.size()) {
    const std::size_t unaffected = layer_of_[changed] + 1;
    rounded_layers_ = std::min(rounded_layers_, unaffected);
    exact_layers_ = std::min(exact_layers_, unaffected);
    std::ranges::copy(signs, signs_.begin());
  }
}

void Hyperplanes::choose_precision() {
  limbs_ = limbs_by_layer(network_, chart_, rounded_, good_bits_);
  if (limbs_.front() > 1) {
    for (const auto& [node, rows] : chart_.roots) {
      expansions_.set(node, rows, limbs_.front());
    }
  }
}

void Hyperplanes::compute_rounded(std::size_t layer) {
  if (limbs_.empty()) {
    choose_precision();
  }
  for (; rounded_layers_ <= layer; ++rounded_layers_) {
    const std::size_t limbs = limbs_[rounded_layers_];
    if (limbs == 1) {
      rounded_.evaluate_steps(chart_.steps[rounded_layers_], signs_);
      continue;
    }
    for (const std::size_t node : chart_.steps[rounded_layers_]) {
      expansions_.evaluate(node, signs_, limbs);
      expansions_.round(node, rounded_.rows(node));
    }
  }
}

std::span<const Integer> Hyperplanes::exact(std::size_t neuron) {
  if (exact_layers_ == 0) {
    for (const auto& [node, rows] : chart_.roots) {
      exact_.rows(node) = rows;
    }
  }
  const std::size_t layer = layer_of_[neuron];
  for (; exact_layers_ <= layer; ++exact_layers_) {
    for (const std::size_t node : chart_.steps[exact_layers_]) {
      exact_.evaluate_lazily(node, signs_);
    }
  }
  return exact_.row(layers_[layer].source, neuron - layers_[layer].first_neuron);
}

}  // namespace dualgraph
