#include "search/size_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "arrangement/rounded_maps.hpp"

namespace dualgraph {
namespace {

constexpr std::size_t most_directions = 64;

/// The first layer's slopes along directions in which the domain is unbounded, a row for each
/// neuron. Each direction is one input, or a fixed mixture of many.
RoundedRows first_layer_slopes(const Network& network, const Domain& domain) {
  RoundedMaps maps(network, 1 + most_directions);
  RoundedRows& inputs = maps.rows(0) = RoundedRows(domain.inputs(), 1 + most_directions);
  std::size_t free_inputs = 0;
  for (std::size_t input = 0; input < domain.inputs(); ++input) {
    const auto is_cut = [&](const HalfSpace& half) { return half.normal[input] != 0; };
    if (std::isinf(domain.lower[input]) && std::isinf(domain.upper[input]) &&
        std::ranges::none_of(domain.half_spaces, is_cut)) {
      inputs.data(input)[1 + free_inputs++ % most_directions] =
          2 + std::sin(static_cast<double>(input));
    }
  }
  const Layer& first = network.layers().front();
  for (std::size_t node = 1; node < first.node; ++node) {
    maps.evaluate(node, {});
  }
  return std::move(maps.rows(first.source));
}

/// Any two values of a window may tie.
std::size_t hyperplanes_in(const Network& network, const Layer& layer) {
  std::size_t count = layer.is_many_way ? 0 : layer.width;
  for (std::size_t unit = 0; layer.is_many_way && unit < network.nodes()[layer.node].size();
       ++unit) {
    const std::size_t values = network.choice(layer, unit).members.size();
    count += values * (values - 1) / 2;
  }
  return count;
}

double length_of(const std::vector<double>& row) {
  return std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.0));
}

}  // namespace

double most_cells(std::uint64_t hyperplanes, std::size_t dimension) {
  double cells = 1;
  double binomial = 1;
  for (std::size_t taken = 0; taken < std::min<std::uint64_t>(dimension, hyperplanes); ++taken) {
    binomial *= static_cast<double>(hyperplanes - taken) / static_cast<double>(taken + 1);
    cells += binomial;
  }
  return cells;
}

double most_regions(const Network& network, const Domain& domain) {
  const std::size_t varying = domain.dimension();
  double product = 1;
  for (const Layer& layer : network.layers()) {
    product *= most_cells(hyperplanes_in(network, layer), varying);
  }
  return product;
}

// Gram-Schmidt, row by row, since a convolution has thousands of rows and few are needed.
double least_regions(const Network& network, const Domain& domain) {
  if (network.layers().empty() || network.layers().front().is_extremum) {
    return 1;
  }
  const RoundedRows slopes = first_layer_slopes(network, domain);
  std::vector<std::vector<double>> basis;
  for (std::size_t neuron = 0; neuron < slopes.size() && basis.size() < most_directions; ++neuron) {
    const auto values = slopes.row(neuron).values.subspan(1, most_directions);
    std::vector<double> row(values.begin(), values.end());
    const double length = length_of(row);
    for (const std::vector<double>& unit : basis) {
      const double along = std::inner_product(row.begin(), row.end(), unit.begin(), 0.0);
      std::ranges::transform(row, unit, row.begin(),
                             [&](double entry, double other) { return entry - along * other; });
    }
    if (const double left = length_of(row); left > 1e-3 * length) {
      std::ranges::transform(row, row.begin(), [&](double entry) { return entry / left; });
      basis.push_back(std::move(row));
    }
  }
  return std::ldexp(1.0, static_cast<int>(basis.size()));
}

}  // namespace dualgraph
