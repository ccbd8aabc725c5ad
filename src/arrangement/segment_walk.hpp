// The regions along the segment between two data points, both moved as in perturbed_neurons.hpp.
// That puts the segment in general position, so each step crosses a facet. A step costs at most one
// forward pass, however many inputs there are.
#pragma once

#include <vector>

#include "arrangement/pattern_beyond.hpp"
#include "arrangement/perturbed_neurons.hpp"

namespace dualgraph {

class SegmentWalk {
 public:
  struct End {
    std::span<const double> point;
    SignView pattern;  ///< as RegionLocator finds it
  };

  /// The network and the domain must outlive this.
  SegmentWalk(const Network& network, const Domain& domain, std::span<const double> centre);

  /// The regions in the order in which the segment meets them, those of both ends included.
  std::vector<SignVector> regions_between(End from, End to);

 private:
  void list_doubted();
  void keep_first_exit();
  /// The sign of a neuron under these signs, where `exit_` is zero.
  int sign_at_exit(std::size_t neuron, SignView signs);
  int sign_of_slope(std::size_t neuron, SignView signs);

  const Network& network_;
  PerturbedNeurons exact_;
  /// A function's value at the start, and its change on the way to the end. Nothing is moved here.
  Chart chart_;
  Hyperplanes lines_;
  PatternBeyond beyond_;
  SignVector pattern_;
  /// The neurons that may be zero where the segment leaves the region, ascending.
  std::vector<std::size_t> doubted_;
  std::size_t exit_ = 0;
  std::vector<std::vector<Integer>> exit_polynomials_;  ///< by order, once they are needed
};

}  // namespace dualgraph
