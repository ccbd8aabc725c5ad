#include "arrangement/locator.hpp"

#include <algorithm>
#include <cassert>

#include "core/rounded_arithmetic.hpp"
#include "network/decide_layer.hpp"

namespace dualgraph {

RegionLocator::RegionLocator(const Network& network, const Domain& domain,
                             std::span<const double> centre)
    : network_(network), exact_(network, domain, centre), rounded_(network, 1) {
  rounded_.rows(0) = RoundedRows(domain.inputs(), 1);
}

void RegionLocator::locate(std::span<const double> point, std::span<Word> pattern) {
  assert(point.size() == network_.inputs());
  std::ranges::fill(pattern, 0);
  exact_.move_to(point);
  for (std::size_t input = 0; input < point.size(); ++input) {
    // With no input exactly zero, a neuron that comes out so is zero around the point too.
    rounded_.rows(0).set(input, 0, {point[input], error_floor});
  }
  std::size_t node = 1;
  for (const Layer& layer : network_.layers()) {
    for (; node < layer.node; ++node) {
      rounded_.evaluate(node, pattern);
    }
    const RoundedRows& source = rounded_.rows(layer.source);
    decide_layer(
        network_, layer, pattern, [&](std::size_t index) { return source.row(index)[0]; },
        [&](Rounded value, std::size_t neuron) {
          const std::optional<bool> proved = value.is_positive();
          return proved ? *proved : is_positive_exactly(neuron, pattern);
        });
  }
}

std::vector<Rounded> RegionLocator::outputs(SignView pattern) {
  const std::size_t last = network_.nodes().size() - 1;
  for (std::size_t node = network_.layers().empty() ? 1 : network_.layers().back().node;
       node <= last; ++node) {
    rounded_.evaluate(node, pattern);
  }
  std::vector<Rounded> values(network_.outputs());
  for (std::size_t output = 0; output < values.size(); ++output) {
    values[output] = rounded_.rows(last).row(output)[0];
  }
  return values;
}

bool RegionLocator::is_positive_exactly(std::size_t neuron, SignView pattern) {
  for (std::size_t order = 0; order < exact_.orders(); ++order) {
    for (const Integer& coefficient : exact_.polynomial(order, neuron, pattern)) {
      if (sgn(coefficient) != 0) {
        return sgn(coefficient) > 0;
      }
    }
  }
  return false;
}

}  // namespace dualgraph
