#pragma once

#include <span>

#include "network/network.hpp"

namespace dualgraph {

/// Sets the bits of a layer at one point. `value_of(index)` is a value of its source there, and
/// `is_positive(value, neuron)` is told a neuron's value, with the bits as they stand.
template <class ValueOf, class IsPositive>
void decide_layer(const Network& network, const Layer& layer, std::span<Word> pattern,
                  const ValueOf& value_of, const IsPositive& is_positive) {
  for (std::size_t unit = 0, units = network.nodes()[layer.node].size(); unit < units; ++unit) {
    if (!layer.is_extremum) {
      const std::size_t neuron = layer.first_neuron + unit;
      set_active(pattern, neuron, is_positive(value_of(unit), neuron));
      continue;
    }
    const Choice choice = network.choice(layer, unit);
    choice.hold_tournament(
        pattern, 0, [](std::size_t /*member*/) { return true; },
        [&](std::size_t neuron) {
          const auto [minuend, subtrahend] = choice.operands(neuron, choice.winner(pattern));
          return is_positive(value_of(minuend) - value_of(subtrahend), neuron);
        });
  }
}

}  // namespace dualgraph
