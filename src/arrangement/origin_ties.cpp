#include "arrangement/origin_ties.hpp"

#include <algorithm>

#include "network/decide_layer.hpp"

namespace dualgraph {

bool OriginTies::can_serve(const Network& network, const Chart& chart) {
  const auto holds_zero = [](const Coordinate& coordinate) { return coordinate.range.lower < 0; };
  return has_many_way_layer(network) && chart.dimension() > 1 && chart.half_spaces.size() == 0 &&
         std::ranges::all_of(std::span(chart.coordinates).subspan(1), holds_zero);
}

OriginTies::OriginTies(const Network& network, const Chart& chart)
    : network_(network), values_(network), signs_(words_for(network.bits())), zeros_(signs_) {
  for (const auto& [node, rows] : chart.roots) {
    ExactRows constants{{{}, rows.denominator}, 1};
    constants.numerators.reserve(rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      constants.numerators.push_back(rows.row(row)[0]);
    }
    values_.set(node, std::move(constants));
  }
  std::span<const Layer> layers = network.layers();
  while (!layers.back().is_many_way) {
    layers = layers.first(layers.size() - 1);
  }
  for (const Layer& layer : layers) {
    decide_layer(
        network, layer, signs_,
        [&](std::size_t index) -> const Integer& { return values_.row(layer.source, index)[0]; },
        [](const Integer& value, std::size_t /*neuron*/) { return value > 0; });
    values_.follow(signs_);
    for (std::size_t unit = 0; layer.is_many_way && unit < network.nodes()[layer.node].size();
         ++unit) {
      compare(layer, unit, signs_);
    }
  }
}

void OriginTies::follow(const Layer& layer, SignView signs) {
  for_each_difference(signs, signs_, layer.first_neuron, layer.end_neuron(),
                      [&](std::size_t neuron) {
                        flip(signs_, neuron);
                        compare(layer, network_.unit_of(neuron), signs);
                      });
}

void OriginTies::compare(const Layer& layer, std::size_t unit, SignView signs) {
  const Choice choice = network_.choice(layer, unit);
  const std::size_t winner = choice.winner(signs);
  for (std::size_t neuron = choice.first_neuron; neuron < choice.end_neuron(); ++neuron) {
    const auto [left, right] = choice.operands(neuron, winner);
    set_active(zeros_, neuron,
               values_.row(layer.source, left)[0] == values_.row(layer.source, right)[0]);
  }
}

}  // namespace dualgraph
