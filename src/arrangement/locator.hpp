// The region of a data point x: the one at x + e (c - x) + e^2 e1 + e^3 e2 + ... for a small enough
// e, where c is the centre of the domain. On a boundary the plain forward pass may give a pattern
// that is no region, and images lie on the faces of their box all the time. See Edelsbrunner and
// Mucke, "Simulation of simplicity", ACM Transactions on Graphics 9, 1990.
#pragma once

#include <span>

#include "arrangement/perturbed_neurons.hpp"
#include "arrangement/rounded_maps.hpp"

namespace dualgraph {

class RegionLocator {
 public:
  /// The network and the domain must outlive this. If the domain is all of R^d, `centre` is unused.
  RegionLocator(const Network& network, const Domain& domain, std::span<const double> centre);

  /// The result is exact. The point must be finite and in the domain.
  void locate(std::span<const double> point, std::span<Word> pattern);
  /// Encloses the outputs at the point that was located last, whose pattern this must be.
  std::vector<Rounded> outputs(SignView pattern);

 private:
  bool is_positive_exactly(std::size_t neuron, SignView pattern);

  const Network& network_;
  PerturbedNeurons exact_;
  RoundedMaps rounded_;
};

}  // namespace dualgraph
