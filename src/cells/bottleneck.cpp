#include "cells/bottleneck.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace dualgraph {

bool is_bottleneck(const Network& network, std::size_t layer) {
  std::vector<bool> is_behind(network.nodes().size());
  const auto lies_behind = [&](std::size_t node) -> bool { return is_behind[node]; };
  for (std::size_t node = 1; node < is_behind.size(); ++node) {
    is_behind[node] = node == network.layers()[layer].node ||
                      std::ranges::all_of(network.nodes()[node].sources(), lies_behind);
  }
  return std::ranges::all_of(network.layers().subspan(layer + 1), lies_behind, &Layer::source);
}

std::optional<lp::Projection> project_onto_layer(const Network& network, std::size_t layer,
                                                 SignView signs, Hyperplanes& hyperplanes,
                                                 const lp::Constraints& constraints,
                                                 std::size_t first_row) {
  const Layer& neurons = network.layers()[layer];
  const auto& slopes = std::get<Rectifier>(network.nodes()[neurons.node].operation).slopes;
  std::vector<lp::BallRow> functions;
  for (std::size_t neuron = neurons.first_neuron; neuron < neurons.end_neuron(); ++neuron) {
    const bool active = is_active(signs, neuron);
    if (!active && slopes[neuron - neurons.first_neuron] == 0) {
      continue;
    }
    const RoundedRow row = hyperplanes.rounded(neuron);
    if (row.is_exact_zero()) {
      continue;
    }
    if (functions.size() + 2 >= constraints.columns()) {
      return std::nullopt;
    }
    lp::BallRow& function = functions.emplace_back(constraints.columns());
    for (std::size_t column = 0; column < function.size(); ++column) {
      function[column] =
          (constraints.orientation()[column] > 0) == active ? row[column] : -row[column];
    }
  }
  return lp::Projection::onto(std::move(functions), first_row, constraints.stride());
}

}  // namespace dualgraph
