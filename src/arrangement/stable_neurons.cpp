#include "arrangement/stable_neurons.hpp"

#include <cassert>
#include <cmath>

#include "arrangement/linear_bounds.hpp"

namespace dualgraph {
namespace {

// Each term is lowest at one end of its coordinate, and highest at the other. The floor outweighs
// any underflow.
DUALGRAPH_KERNEL lp::Bounds range_over_box(const Chart& chart, RoundedRow function) {
  assert(chart.lower_corner.size() == function.values.size());
  simd::Doubles lows{};
  simd::Doubles highs{};
  simd::Doubles sizes{};
  simd::Doubles errors{};
  for (std::size_t at = 0; at < function.values.size(); at += simd::lanes) {
    const simd::Doubles slopes = simd::load(&function.values[at]);
    const simd::Doubles doubts = simd::load(&function.errors[at]);
    const simd::Doubles lower = simd::load(&chart.lower_corner[at]);
    const simd::Doubles upper =
        simd::without((slopes == 0) & (doubts == 0), simd::load(&chart.upper_corner[at]));
    const simd::Doubles reach = simd::max(-lower, upper);
    lows += simd::min(slopes * lower, slopes * upper);
    highs += simd::max(slopes * lower, slopes * upper);
    sizes += simd::abs(slopes) * reach;
    errors += doubts * reach;
  }
  const double size = simd::sum(sizes + errors);
  if (!std::isfinite(size)) {
    return {-lp::infinity, lp::infinity};
  }
  const double error = simd::sum(errors) + sum_error(2 * chart.columns()) * size + error_floor;
  return {simd::sum(lows) - error, simd::sum(highs) + error};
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
  LinearBounds bounds(network);
  // Bounds widen from layer to layer, so this stops after a layer in which they prove nothing.
  bool has_proved = true;
  for (const Layer& layer : layers_) {
    if (!has_proved || !is_cheap_to_relax(layer, chart_)) {
      return;
    }
    if (&layer == layers_.data()) {
      bounds.start(chart_);
    }
    bounds.relax_through(layer.node);
    has_proved = layer.is_many_way;
    for (std::size_t neuron = layer.first_neuron; neuron < layer.end_neuron(); ++neuron) {
      in_domain_[neuron] = strict_side(bounds.ranges()[neuron]);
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
