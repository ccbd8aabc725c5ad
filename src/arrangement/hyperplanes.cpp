#include "arrangement/hyperplanes.hpp"

#include <algorithm>
#include <utility>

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
      exact_(network),
      comparisons_(network, rounded_,
                   [this](std::size_t neuron) { return is_zero(exact(neuron)); }) {
  for (std::uint32_t layer = 0; layer < layers_.size(); ++layer) {
    layer_of_.resize(layers_[layer].end_neuron(), layer);
    compared_end_ = layers_[layer].is_extremum ? layer + 1 : compared_end_;
  }
  load_roots();
}

void Hyperplanes::load_roots() {
  for (const auto& [node, rows] : chart_.roots) {
    rounded_.rows(node) = RoundedRows(rows);
    rounded_.note_new_rows(node);
  }
  load_expansions();
  has_exact_roots_ = false;
  rounded_layers_ = compared_layers_ = 0;
}

void Hyperplanes::follow(SignView signs) {
  const std::size_t changed = first_difference(signs, signs_);
  if (changed < layer_of_.size()) {
    const std::size_t layer = layer_of_[changed];
    rounded_layers_ = std::min(rounded_layers_, layer + 1);
    compared_layers_ = std::min(compared_layers_, layers_[layer].is_many_way ? layer : layer + 1);
    exact_follows_ = false;
    std::ranges::copy(signs, signs_.begin());
  }
}

void Hyperplanes::load_expansions() {
  if (!limbs_.empty() && limbs_.front() > 1) {
    for (const auto& [node, rows] : chart_.roots) {
      expansions_.set(node, rows, limbs_.front());
    }
  }
}

void Hyperplanes::compute_steps(std::size_t layer) {
  if (limbs_[layer] == 1) {
    rounded_.evaluate_steps(chart_.steps[layer], signs_);
    return;
  }
  for (const std::size_t node : chart_.steps[layer]) {
    expansions_.evaluate(node, signs_, limbs_[layer]);
    expansions_.round(node, rounded_.rows(node));
    rounded_.note_new_rows(node);
  }
}

void Hyperplanes::compute_rounded(std::size_t layer) {
  if (limbs_.empty()) {
    limbs_ = limbs_by_layer(network_, chart_, rounded_, good_bits_);
    load_expansions();
  }
  for (; compared_layers_ <= layer; ++compared_layers_) {
    if (compared_layers_ == rounded_layers_) {
      compute_steps(rounded_layers_++);
    }
    if (layers_[compared_layers_].is_extremum) {
      comparisons_.update(layers_[compared_layers_], signs_);
    }
  }
}

ExactMaps& Hyperplanes::exact_maps() {
  if (!std::exchange(has_exact_roots_, true)) {
    for (const auto& [node, rows] : chart_.roots) {
      exact_.set(node, rows);
    }
  }
  if (!std::exchange(exact_follows_, true)) {
    exact_.follow(signs_);
  }
  return exact_;
}

}  // namespace dualgraph
