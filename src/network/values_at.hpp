// The outputs at one point, in any kind of number: rationals to be exact, or floats to see what
// other programs will compute.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/overloaded.hpp"
#include "network/network.hpp"

namespace dualgraph {

template <class Number>
std::vector<Number> outputs_at(const Network& network, std::vector<Number> point) {
  using Numbers = std::vector<Number>;
  std::vector<Numbers> nodes;
  const auto affine_values = [&](const Affine& affine) {
    Numbers sums(affine.bias.size());
    for (const Term& term : affine.terms) {
      const std::span weights = weights_of(term.map);
      for_each_entry(term.map, [&](std::size_t row, std::size_t column, std::size_t index) {
        if (const Number& value = nodes[term.source][column]; value != 0) {
          sums[row] += Number(weights[index]) * value;
        }
      });
    }
    for (std::size_t row = 0; row < sums.size(); ++row) {
      sums[row] += Number(affine.bias[row]);
      sums[row] /= Number(affine.divisors.empty() ? 1 : affine.divisors[row]);
    }
    return sums;
  };
  const auto rectified_values = [&](const Rectifier& rectifier) {
    Numbers values = nodes[rectifier.source];
    for (std::size_t unit = 0; unit < values.size(); ++unit) {
      values[unit] *= Number(values[unit] > 0 ? 1 : rectifier.slopes[unit]);
    }
    return values;
  };
  const auto extreme_values = [&](const Extremum& extremum) {
    Numbers values;
    const auto value_of = [&](std::size_t member) { return nodes[extremum.source][member]; };
    for (std::size_t unit = 1; unit < extremum.window_starts.size(); ++unit) {
      const auto [least, most] = std::ranges::minmax(std::span(extremum.members)
                                                         .first(extremum.window_starts[unit])
                                                         .subspan(extremum.window_starts[unit - 1]),
                                                     {}, value_of);
      values.push_back(value_of(extremum.kind == Extremum::Kind::min ? least : most));
    }
    return values;
  };
  for (const Node& node : network.nodes()) {
    nodes.push_back(std::visit(Overloaded{[&](const Input&) { return std::move(point); },
                                          affine_values, rectified_values, extreme_values},
                               node.operation));
  }
  return std::move(nodes.back());
}

}  // namespace dualgraph
