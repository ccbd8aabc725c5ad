#include "cells/layer_projection.hpp"

#include <utility>
#include <vector>

namespace dualgraph {

std::optional<lp::Projection> project_onto_layer(const Network& network, const Layer& layer,
                                                 std::span<const std::optional<bool>> signs,
                                                 Hyperplanes& hyperplanes,
                                                 const lp::Constraints& constraints,
                                                 std::size_t first_row) {
  const auto& slopes = std::get<Rectifier>(network.nodes()[layer.node].operation).slopes;
  std::vector<lp::BallRow> functions;
  for (std::size_t index = 0; index < layer.width; ++index) {
    const RoundedRow row = hyperplanes.rounded(layer.first_neuron + index);
    if ((signs[index] == false && slopes[index] == 0) || row.slopes().is_exact_zero()) {
      continue;
    }
    if (!signs[index] || functions.size() + 2 >= constraints.columns()) {
      return std::nullopt;
    }
    const bool active = *signs[index];
    lp::BallRow& function = functions.emplace_back(constraints.columns());
    for (std::size_t column = 0; column < function.size(); ++column) {
      function[column] =
          (constraints.orientation()[column] > 0) == active ? row[column] : -row[column];
    }
  }
  return lp::Projection::onto(std::move(functions), first_row, constraints.stride());
}

}  // namespace dualgraph
