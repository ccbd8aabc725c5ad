#include "arrangement/stable_neurons.hpp"

#include "arrangement/linear_bounds.hpp"

namespace dualgraph {
namespace {

Side strict_side(lp::Bounds range) {
  if (range.lower > 0) {
    return Side::active;
  }
  return range.upper < 0 ? Side::inactive : Side::both;
}

/// Whether relaxing a layer takes at most some hundredths of a second.
bool is_cheap_to_relax(const Layer& layer, const Chart& chart) {
  constexpr std::size_t most_work = std::size_t{1} << 25;
  return layer.end_neuron() + chart.columns() <= most_work / layer.width / layer.end_neuron();
}

}  // namespace

Side side_on_box(const Chart& chart, RoundedRow function) {
  return strict_side(range_over_box(chart, function));
}

StableNeurons::StableNeurons(const Network& network, const Chart& chart, Hyperplanes& hyperplanes)
    : layers_(network.layers()),
      chart_(chart),
      hyperplanes_(hyperplanes),
      is_bounded_(chart.is_bounded()),
      in_domain_(network.bits(), Side::both) {
  if (is_bounded_) {
    screen_domain(network);
  }
  in_cell_ = in_domain_;
}

void StableNeurons::screen_domain(const Network& network) {
  LinearBounds bounds(network, chart_, hyperplanes_);
  // Bounds widen from layer to layer, so one that proves nothing is the last.
  bool has_proved = true;
  for (const Layer& layer : layers_) {
    if (!has_proved || !is_cheap_to_relax(layer, chart_)) {
      return;
    }
    has_proved = layer.is_many_way;
    for (std::size_t neuron = layer.first_neuron; neuron < layer.end_neuron(); ++neuron) {
      in_domain_[neuron] = strict_side(bounds.range(neuron));
      has_proved = has_proved || in_domain_[neuron] != Side::both;
    }
  }
}

void StableNeurons::enter_layer(std::size_t layer) {
  if (!layers_[layer].is_many_way) {
    screen_cell(layers_[layer].first_neuron, layers_[layer].end_neuron());
  }
}

void StableNeurons::screen_cell(std::size_t first, std::size_t end) {
  for (std::size_t neuron = first; is_bounded_ && neuron < end; ++neuron) {
    in_cell_[neuron] = in_domain_[neuron] != Side::both
                           ? in_domain_[neuron]
                           : side_on_box(chart_, hyperplanes_.rounded(neuron));
  }
}

}  // namespace dualgraph
