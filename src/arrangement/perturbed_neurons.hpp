// The neurons at a data point x, moved to x + e (c - x) + e^2 e1 + e^3 e2 + ... for a small enough
// e, where c is the centre of the domain.
#pragma once

#include <span>
#include <vector>

#include "arrangement/exact_maps.hpp"
#include "network/domain.hpp"

namespace dualgraph {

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
