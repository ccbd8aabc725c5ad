#include "cells/bottleneck.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace dualgraph {
namespace {

bool has_no_slope(RoundedRow row) {
  return RoundedRow{row.values.subspan(1), row.errors.subspan(1)}.is_exact_zero();
}

}  // namespace

bool is_bottleneck(const Network& network, std::size_t layer) {
  std::vector<bool> is_behind(network.nodes().size());
  const auto lies_behind = [&](std::size_t node) -> bool { return is_behind[node]; };
  for (std::size_t node = 1; node < is_behind.size(); ++node) {
    is_behind[node] = node == network.layers()[layer].node ||
                      std::ranges::all_of(network.nodes()[node].sources(), lies_behind);
  }
  return std::ranges::all_of(network.layers().subspan(layer + 1), lies_behind, &Layer::source);
}

std::optional<lp::Projection> project_onto_layer(const Network& network, const Layer& layer,
                                                 std::span<const std::optional<bool>> signs,
                                                 Hyperplanes& hyperplanes,
                                                 const lp::Constraints& constraints,
                                                 std::size_t first_row) {
  const auto& slopes = std::get<Rectifier>(network.nodes()[layer.node].operation).slopes;
  std::vector<lp::BallRow> functions;
  for (std::size_t index = 0; index < layer.width; ++index) {
    const RoundedRow row = hyperplanes.rounded(layer.first_neuron + index);
    if ((signs[index] == false && slopes[index] == 0) || has_no_slope(row)) {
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
