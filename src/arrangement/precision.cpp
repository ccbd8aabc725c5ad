#include "arrangement/precision.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "network/decide_layer.hpp"

namespace dualgraph {
namespace {

/// Fewer layers than this never lose enough to be worth measuring.
constexpr std::ptrdiff_t fewest_deep_layers = 5;
/// A layer's own rounding leaves about this many, and each further double adds as many.
constexpr double bits_per_limb = 44;
/// More would lie below `error_floor`.
constexpr double most_limbs = 11;

/// A row's value at a point of the unit cube that lies on no special plane.
double value_at_probe(RoundedRow row) {
  double value = row.values[0];
  for (std::size_t column = 1; column < row.values.size(); ++column) {
    value += row.values[column] * std::fmod(static_cast<double>(column) * std::numbers::phi, 1);
  }
  return value;
}

/// The median over the rows of log2(error / size), if any row has one.
std::optional<double> typical_error_bits(const RoundedRows& rows) {
  std::vector<double> bits;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    double size = 0;
    double error = 0;
    for (std::size_t column = 0; column < rows.stride(); ++column) {
      size += std::abs(rows.row(index).values[column]);
      error += rows.row(index).errors[column];
    }
    if (std::isnormal(error / size)) {
      bits.push_back(std::log2(error / size));
    }
  }
  std::ranges::sort(bits);
  return bits.empty() ? std::nullopt : std::optional(bits[bits.size() / 2]);
}

/// By layer, for plain doubles in the cell of the probe.
std::vector<double> measure_error_bits(const Network& network, const Chart& chart,
                                       RoundedMaps& maps) {
  std::vector<double> bits;
  SignVector signs(words_for(network.bits()));
  for (const Layer& layer : network.layers()) {
    for (const std::size_t node : chart.steps[bits.size()]) {
      maps.evaluate(node, signs);
    }
    const RoundedRows& rows = maps.rows(layer.source);
    decide_layer(
        network, layer, signs, [&](std::size_t index) { return value_at_probe(rows.row(index)); },
        [](double value, std::size_t /*neuron*/) { return value > 0; });
    bits.push_back(typical_error_bits(rows).value_or(bits.empty() ? -50 : bits.back()));
  }
  return bits;
}

}  // namespace

bool is_deep(const Network& network) {
  // A layer that only follows another, as in a clip or a pooling, adds no sums.
  const auto has_sums = [&](const Layer& layer) {
    return std::holds_alternative<Affine>(network.nodes()[layer.source].operation);
  };
  return std::ranges::count_if(network.layers(), has_sums) >= fewest_deep_layers;
}

std::vector<std::size_t> limbs_by_layer(const Network& network, const Chart& chart,
                                        RoundedMaps& maps, int good_bits) {
  std::vector<std::size_t> limbs(network.layers().size(), 1);
  if (!is_deep(network)) {
    return limbs;
  }
  const std::vector<double> bits = measure_error_bits(network, chart, maps);
  double highest = bits.back();
  double growth = 0;
  for (std::size_t layer = limbs.size() - 1; layer > 0; --layer) {
    highest = std::max(highest, bits[layer]);
    growth = std::max(growth, highest - bits[layer]);
    const double needed = std::ceil((growth + good_bits) / bits_per_limb);
    limbs[layer] = static_cast<std::size_t>(std::min(needed, most_limbs));
  }
  limbs[0] = limbs[1];  // The first layer is a root, which is only rounded.
  return limbs;
}

}  // namespace dualgraph
