// The neurons at a data point x, moved to x + e (c - x) + e^2 e1 + e^3 e2 + ... for a small enough
// e, where c is the centre of the domain.
#pragma once

#include <span>
#include <vector>

#include "arrangement/exact_maps.hpp"
#include "network/domain.hpp"

namespace dualgraph {

/// Sets the bits of a layer at one point. `value_of(index)` is a value of its source there, and
/// `is_positive(value, neuron)` is told a neuron's value, with the bits as they stand.
template <class ValueOf, class IsPositive>
void decide_layer(const Network& network, const Layer& layer, std::span<Word> pattern,
                  const ValueOf& value_of, const IsPositive& is_positive) {
  for (std::size_t unit = 0, units = network.nodes()[layer.node].size(); unit < units; ++unit) {
    if (!layer.is_extremum) {
      const std::size_t neuron = layer.first_neuron + unit;
      set_active(pattern, neuron, is_positive(value_of(unit), neuron));
      continue;
    }
    const Choice choice = network.choice(layer, unit);
    choice.hold_tournament(
        pattern, 0, [](std::size_t /*member*/) { return true; },
        [&](std::size_t neuron) {
          const auto [minuend, subtrahend] = choice.operands(neuron, choice.winner(pattern));
          return is_positive(value_of(minuend) - value_of(subtrahend), neuron);
        });
  }
}

/// Each neuron as a polynomial in e, in exact arithmetic. The first of the `orders` leaves out the
/// unit vectors if there are many, since few questions need them.
class PerturbedNeurons {
 public:
  /// The network and the domain must outlive this. If that is all of R^d, `centre` is unused.
  PerturbedNeurons(const Network& network, const Domain& domain, std::span<const double> centre);

  /// The points must stay where they are. With an `end`, each polynomial is followed by the
  /// neuron's change on the way there.
  void move_to(std::span<const double> point, std::span<const double> end = {});

  [[nodiscard]] std::size_t orders() const { return orders_.size(); }
  /// A positive multiple, under these signs.
  std::span<const Integer> polynomial(std::size_t order, std::size_t neuron, SignView signs);

 private:
  struct Order {
    std::size_t axes;
    ExactMaps maps;
    bool is_at_point = false;
  };

  [[nodiscard]] ExactRows inputs(std::size_t axes) const;

  const Domain& domain_;
  std::vector<Rational> centre_;  ///< empty for all of R^d
  bool is_too_thin_ = false;
  std::vector<std::size_t> varying_;
  std::vector<Order> orders_;
  std::span<const double> point_;
  std::span<const double> end_;
};

}  // namespace dualgraph
