#include "arrangement/locator.hpp"

#include <algorithm>
#include <cassert>

namespace dualgraph {

RegionLocator::RegionLocator(const Network& network, const Domain& domain,
                             std::span<const double> centre)
    : network_(network), perturbation_(domain, centre), rounded_(network, 1), exact_(network) {
  rounded_.rows(0) = RoundedRows(domain.inputs(), 1);
}

void RegionLocator::locate(std::span<const double> point, std::span<Word> pattern) {
  assert(point.size() == network_.inputs());
  std::ranges::fill(pattern, 0);
  // Each attempt takes in more powers of e, and most points need none.
  if (!locate_rounded(point, pattern) && !locate_exactly(point, 0, pattern)) {
    locate_exactly(point, perturbation_.axes(), pattern);
  }
}

bool RegionLocator::locate_rounded(std::span<const double> point, std::span<Word> pattern) {
  RoundedRows& inputs = rounded_.rows(0);
  for (std::size_t input = 0; input < point.size(); ++input) {
    // With no input exactly zero, a neuron that comes out so is zero around the point too.
    inputs.set(input, 0, {point[input], error_floor});
  }
  return pass_forward(network_, rounded_, pattern, 0,
                      [](RoundedRow row, std::size_t /*neuron*/) { return row[0].is_positive(); });
}

bool RegionLocator::locate_exactly(std::span<const double> point, std::size_t axes,
                                   std::span<Word> pattern) {
  exact_.set_inputs(perturbation_.of(point, axes));
  return pass_forward(
      network_, exact_, pattern, 0,
      [&](std::span<const Integer> row, std::size_t /*neuron*/) -> std::optional<bool> {
        for (const Integer& coefficient : row) {
          if (sgn(coefficient) != 0) {
            return sgn(coefficient) > 0;
          }
        }
        return axes == perturbation_.axes() ? std::optional(false) : std::nullopt;
      });
}

}  // namespace dualgraph
