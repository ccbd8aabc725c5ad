#include "reference/arrangement.hpp"

#include <algorithm>
#include <cmath>

#include "dualgraph/error.hpp"

namespace dualgraph::reference {
namespace {

/// A sum of affine functions. A coefficient that cancels down to rounding noise becomes zero, or a
/// neuron that is constant on a cell would get a hyperplane in a random place.
class FunctionSum {
 public:
  FunctionSum(std::size_t dimension, double constant)
      : sum_{Point(dimension), constant}, magnitude_{Point(dimension), std::abs(constant)} {}

  void add(double weight, const Hyperplane& function) {
    for (std::size_t axis = 0; axis < function.normal.size(); ++axis) {
      sum_.normal[axis] += weight * function.normal[axis];
      magnitude_.normal[axis] += std::abs(weight * function.normal[axis]);
    }
    sum_.offset += weight * function.offset;
    magnitude_.offset += std::abs(weight * function.offset);
  }

  [[nodiscard]] Hyperplane divided_by(double divisor) const {
    const auto finish = [&](double sum, double magnitude) {
      constexpr double noise = 1e-13;
      if (!std::isfinite(magnitude / divisor)) {
        throw Error("a product of weights overflows: this network is beyond the reference method");
      }
      return std::abs(sum) <= noise * magnitude ? 0 : sum / divisor;
    };
    Hyperplane result{Point(sum_.normal.size()), finish(sum_.offset, magnitude_.offset)};
    std::ranges::transform(sum_.normal, magnitude_.normal, result.normal.begin(), finish);
    return result;
  }

 private:
  Hyperplane sum_;
  Hyperplane magnitude_;
};

}  // namespace

Arrangement::Arrangement(const Network& network, const Domain& domain)
    : network_(network), values_(network.nodes().size()), hyperplanes_(network.bits()) {
  check_domain(domain, network.inputs());
  choose_coordinates(domain);
  bool is_empty = false;
  for (const HalfSpace& half : domain.half_spaces) {
    FunctionSum slack(domain_.dimension(), half.offset);
    for (std::size_t input = 0; input < domain.inputs(); ++input) {
      slack.add(-half.normal[input], values_.front()[input]);
    }
    const Hyperplane constraint = slack.divided_by(1).normalised();
    if (constraint.is_constant()) {
      is_empty = is_empty || constraint.offset < 0;
    } else {
      domain_.constraints.push_back(constraint);
    }
  }
  if (is_empty || !interior_point(domain_)) {
    throw InputError("the domain has no interior");
  }
}

void Arrangement::choose_coordinates(const Domain& domain) {
  Functions& inputs = values_.front();
  for (std::size_t input = 0; input < domain.inputs(); ++input) {
    const double lower = domain.lower[input];
    const double upper = domain.upper[input];
    const double origin = std::clamp(0.0, lower, upper);
    inputs.push_back({Point(domain_.dimension()), origin});
    if (!domain.is_fixed(input)) {
      const double unit = std::min(upper - lower, 1.0);
      inputs.back().normal.push_back(unit);
      domain_.lower.push_back((lower - origin) / unit);
      domain_.upper.push_back((upper - origin) / unit);
    }
  }
  for (Hyperplane& input : inputs) {
    input.normal.resize(domain_.dimension());
  }
}

void Arrangement::enter_layer(std::size_t layer, SignView signs) {
  std::size_t node = 0;
  if (layer > 0) {
    const Layer& previous = network_.layers()[layer - 1];
    node = previous.node;
    values_[node] = pass_on(previous, signs);
  }
  const Layer& entered = network_.layers()[layer];
  while (++node < entered.node) {
    values_[node] = apply(std::get<Affine>(network_.nodes()[node].operation));
  }
  for (std::size_t unit = 0; unit < network_.nodes()[entered.node].size(); ++unit) {
    if (entered.is_extremum) {
      enter_window(network_.choice(entered, unit), signs);
    } else {
      hyperplanes_[entered.first_neuron + unit] = values_[entered.source][unit].normalised();
    }
  }
}

void Arrangement::enter_window(const Choice& choice, SignView signs) {
  for (std::size_t neuron = choice.first_neuron; neuron < choice.end_neuron(); ++neuron) {
    const Functions& source = values_[network_.layers()[network_.layer_of(neuron)].source];
    const auto [minuend, subtrahend] = choice.operands(neuron, choice.winner(signs));
    FunctionSum difference(domain_.dimension(), 0);
    difference.add(1, source[minuend]);
    difference.add(-1, source[subtrahend]);
    hyperplanes_[neuron] = difference.divided_by(1).normalised();
  }
}

Arrangement::Functions Arrangement::apply(const Affine& affine) const {
  Functions results;
  for (std::size_t row = 0; row < affine.bias.size(); ++row) {
    FunctionSum sum(domain_.dimension(), affine.bias[row]);
    for (const Term& term : affine.terms) {
      const std::span<const double> weights = weights_of(term.map);
      const auto add_entry = [&](std::size_t column, std::size_t weight) {
        sum.add(weights[weight], values_[term.source][column]);
      };
      std::visit([&](const auto& map) { for_each_in_row(map, row, add_entry); }, term.map);
    }
    results.push_back(sum.divided_by(affine.divisors.empty() ? 1 : affine.divisors[row]));
  }
  return results;
}

Arrangement::Functions Arrangement::pass_on(const Layer& layer, SignView signs) const {
  Functions results(network_.nodes()[layer.node].size());
  for (std::size_t unit = 0; unit < results.size(); ++unit) {
    const auto [source, slope] = passed_on(network_, layer, unit, signs);
    results[unit] = values_[layer.source][source];
    for (double& coefficient : results[unit].normal) {
      coefficient *= slope;
    }
    results[unit].offset *= slope;
  }
  return results;
}

}  // namespace dualgraph::reference
