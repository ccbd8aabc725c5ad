#include "arrangement/perturbed_neurons.hpp"

#include <algorithm>
#include <cmath>

#include "dualgraph/error.hpp"

namespace dualgraph {
namespace {

/// The rounded middle of an interval may lie on its end, or have overflowed.
Rational strictly_between(double lower, double upper, double middle) {
  if (lower < middle && middle < upper) {
    return middle;
  }
  if (std::isfinite(lower)) {
    return std::isfinite(upper) ? Rational((Rational(lower) + upper) / 2) : Rational(lower) + 1;
  }
  return std::isfinite(upper) ? Rational(upper) - 1 : Rational(0);
}

}  // namespace

PerturbedNeurons::PerturbedNeurons(const Network& network, const Domain& domain,
                                   std::span<const double> centre)
    : domain_(domain), varying_(domain.varying_inputs()) {
  // A domain with half-spaces has a centre that is proved to be inside, or else NaN.
  is_too_thin_ = std::ranges::any_of(centre, [](double value) { return std::isnan(value); });
  if (!is_too_thin_ && domain != Domain::unbounded(domain.inputs())) {
    for (std::size_t input = 0; input < domain.inputs(); ++input) {
      centre_.push_back(strictly_between(domain.lower[input], domain.upper[input], centre[input]));
    }
  }
  constexpr std::size_t few_axes = 8;
  if (varying_.size() > few_axes) {
    orders_.push_back({0, ExactMaps(network)});
  }
  orders_.push_back({varying_.size(), ExactMaps(network)});
}

void PerturbedNeurons::move_to(std::span<const double> point, std::span<const double> end) {
  point_ = point;
  end_ = end;
  for (Order& order : orders_) {
    order.is_at_point = false;
  }
}

std::span<const Integer> PerturbedNeurons::polynomial(std::size_t order, std::size_t neuron,
                                                      SignView signs) {
  auto& [axes, maps, is_at_point] = orders_[order];
  if (!is_at_point) {
    maps.set(0, inputs(axes));
    is_at_point = true;
  }
  maps.follow(signs);
  return maps.neuron(neuron);
}

ExactRows PerturbedNeurons::inputs(std::size_t axes) const {
  if (is_too_thin_) {
    throw InputError(
        "a point lies on a boundary, but the domain is too thin to have a centre to move it to");
  }
  const bool has_way = !end_.empty();
  std::vector<Rational> entries;
  entries.reserve(3 * point_.size());
  for (std::size_t input = 0; input < point_.size(); ++input) {
    const Rational start = point_[input];
    const bool is_moved = !centre_.empty() && !domain_.is_fixed(input);
    entries.insert(entries.end(), {start, is_moved ? Rational(centre_[input] - start) : Rational(0),
                                   has_way ? Rational(end_[input] - start) : Rational(0)});
  }
  Fractions exact = Fractions::of(entries);
  const std::size_t columns = 2 + axes + (has_way ? 1 : 0);
  ExactRows rows{{std::vector<Integer>(point_.size() * columns), exact.denominator}, columns};
  for (std::size_t input = 0; input < point_.size(); ++input) {
    std::ranges::move(std::span(exact.numerators).subspan(3 * input, 2), rows.row(input).begin());
    if (has_way) {
      rows.row(input).back() = exact.numerators[3 * input + 2];
    }
  }
  for (std::size_t axis = 0; axis < axes; ++axis) {
    rows.row(varying_[axis])[2 + axis] = 1;
  }
  return rows;
}

}  // namespace dualgraph
