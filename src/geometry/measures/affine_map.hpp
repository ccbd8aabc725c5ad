// The network's outputs on a region, accurate however much the weights cancel.
#pragma once

#include <vector>

#include "core/sign_vector.hpp"
#include "network/network.hpp"

namespace dualgraph {

/// The network on one region: weights x + bias.
struct AffinePiece {
  DenseMap weights;
  std::vector<double> bias;
};

/// Computed in integers, and rounded once.
AffinePiece exact_affine_piece(const Network& network, SignView pattern);

class JacobianNorm {
 public:
  /// The network must outlive this.
  explicit JacobianNorm(const Network& network);

  /// Frobenius's, to `measure_accuracy`.
  [[nodiscard]] double of(SignView pattern) const;

 private:
  const Network& network_;
  /// The same with every factor made positive, and its outputs summed. An entry of the Jacobian is
  /// a sum over paths, so its error is at most `rounding_` times this network's (Higham, "Accuracy
  /// and Stability of Numerical Algorithms", section 3.5).
  Network magnitudes_;
  double rounding_ = 0;
};

}  // namespace dualgraph
