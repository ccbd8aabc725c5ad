#include "arrangement/bottlenecks.hpp"

#include <algorithm>
#include <ranges>

namespace dualgraph {

std::vector<Bottleneck> find_bottlenecks(const Network& network) {
  const std::span<const Layer> layers = network.layers();
  std::vector<Bottleneck> found(layers.size());
  std::size_t node = layers.empty() ? 0 : layers.back().node;
  std::size_t earliest_source = node;
  bool has_later_biases = false;
  for (std::size_t layer = layers.size(); layer-- > 0;) {
    for (; node > layers[layer].node; --node) {
      has_later_biases = has_later_biases || has_bias(network.nodes()[node]);
      for (const std::size_t source : network.nodes()[node].sources()) {
        earliest_source = std::min(earliest_source, source);
      }
    }
    found[layer] = {earliest_source >= node && !layers[layer].is_extremum, has_later_biases};
  }
  return found;
}

bool vanishes_at_origin(const Network& network, const Chart& chart) {
  for (const ExactRows& rows : chart.roots | std::views::values) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (sgn(rows.row(row)[0]) != 0) {
        return false;
      }
    }
  }
  return std::ranges::none_of(chart.steps | std::views::join,
                              [&](std::size_t node) { return has_bias(network.nodes()[node]); });
}

}  // namespace dualgraph
