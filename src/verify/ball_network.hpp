#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "core/sign_vector.hpp"
#include "network/domain.hpp"
#include "network/network.hpp"
#include "verify/balls.hpp"
#include "verify/integer_network.hpp"

namespace dualgraph::verification {

Balls enclose(const Forms& forms);

/// Encloses the affine functions that the neurons are under a pattern. It keeps the layers that one
/// pattern shares with the one before.
class BallNetwork {
 public:
  /// `network` must outlive this.
  BallNetwork(const Network& network, std::vector<HalfSpace> half_spaces);
  // A copy would point into the original.
  BallNetwork(const BallNetwork&) = delete;
  BallNetwork(BallNetwork&&) = default;

  /// Takes a form for each input. The first hidden layer's pre-activations follow from those, but
  /// their zeros are exact only if they are given.
  void start(Balls inputs, std::optional<Balls> first_layer = {});

  /// Each neuron's pre-activation and then each half-space's slack, valid until the next call.
  std::span<const double* const> run(SignView pattern);

 private:
  struct Step {
    Balls computed;                     ///< for an extremum, its neurons
    std::vector<const double*> values;  ///< null for a zero
  };

  void apply(const Affine& affine, Step& step);
  void apply(const Layer& layer, SignView pattern);
  void choose(const Layer& layer, SignView pattern);
  void point_at_rows(std::size_t node);

  const Network& network_;
  std::vector<HalfSpace> half_spaces_;
  std::vector<Step> steps_;  ///< by node, up to the last hidden layer
  std::size_t given_node_ = 0;
  Balls constants_;  ///< 0, 1 and the slacks
  std::vector<const double*> forms_;
  SignVector latest_;  ///< empty before the first run
  std::vector<Summand> summands_;
};

}  // namespace dualgraph::verification
