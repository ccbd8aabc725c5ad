// Once the signs of the earlier layers are fixed, each neuron's pre-activation is an affine
// function of the input. That is the network hyperplane arrangement, Definition 5.1 of "Building
// the Dual Graph of the Activation Regions in a Deep Neural Network: What It Means for
// Generalization" (anonymous manuscript under review).
//
// The coordinates are the inputs that are not fixed, moved so that the box holds the origin. An
// interval shorter than 1 is stretched to that length, to keep the tolerance small beside it.
#pragma once

#include <cstddef>
#include <vector>

#include "core/sign_vector.hpp"
#include "network/domain.hpp"
#include "network/network.hpp"
#include "reference/polyhedron.hpp"

namespace dualgraph::reference {

class Arrangement {
 public:
  /// Throws InputError if the domain has no interior.
  Arrangement(const Network& network, const Domain& domain);

  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] const Polyhedron& domain() const { return domain_; }

  /// Computes the hyperplanes of a layer. Earlier layers must have been entered with these `signs`.
  void enter_layer(std::size_t layer, SignView signs);
  /// Computes those of one window again, for the winner in `signs`.
  void enter_window(const Choice& choice, SignView signs);

  /// Normalised, and positive where the neuron is active.
  [[nodiscard]] const Hyperplane& hyperplane(std::size_t neuron) const {
    return hyperplanes_[neuron];
  }

 private:
  using Functions = std::vector<Hyperplane>;

  void choose_coordinates(const Domain& domain);
  [[nodiscard]] Functions apply(const Affine& affine) const;
  [[nodiscard]] Functions pass_on(const Layer& layer, SignView signs) const;

  const Network& network_;
  Polyhedron domain_;
  std::vector<Functions> values_;  ///< the elements of each node
  std::vector<Hyperplane> hyperplanes_;
};

}  // namespace dualgraph::reference
