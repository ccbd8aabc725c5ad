#include "geometry/point_pass.hpp"

#include <algorithm>
#include <cmath>

#include "dualgraph/error.hpp"

namespace dualgraph {

Perturbation::Perturbation(const Domain& domain, std::span<const double> centre)
    : domain_(domain), varying_(domain.varying_inputs()) {
  if (domain != Domain::unbounded(domain.inputs())) {
    centre_.assign(centre.begin(), centre.end());
  }
}

ExactRows Perturbation::of(std::span<const double> point, std::size_t axes,
                           std::size_t spare) const {
  if (!std::ranges::all_of(centre_, [](double value) { return std::isfinite(value); })) {
    throw InputError(
        "a point lies on a boundary, but the domain is too thin to have a centre to move it to");
  }
  std::vector<Rational> leading;
  for (std::size_t input = 0; input < point.size(); ++input) {
    leading.emplace_back(point[input]);
    leading.emplace_back(centre_.empty() || domain_.is_fixed(input)
                             ? Rational(0)
                             : Rational(centre_[input] - Rational(point[input])));
  }
  const Fractions exact = Fractions::of(leading);
  const std::size_t columns = 2 + axes + spare;
  ExactRows rows{{std::vector<Integer>(point.size() * columns), exact.denominator}, columns};
  for (std::size_t input = 0; input < point.size(); ++input) {
    std::ranges::copy(std::span(exact.numerators).subspan(2 * input, 2), rows.row(input).begin());
  }
  for (std::size_t axis = 0; axis < axes; ++axis) {
    rows.row(varying_[axis])[2 + axis] = 1;
  }
  return rows;
}

}  // namespace dualgraph
