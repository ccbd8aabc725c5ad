#pragma once

#include <span>
#include <vector>

#include "core/sign_vector.hpp"
#include "network/network.hpp"

namespace dualgraph {

/// The network on one region: weights x + bias, in doubles.
struct AffinePiece {
  DenseMap weights;
  std::vector<double> bias;

  /// Frobenius's.
  [[nodiscard]] double jacobian_norm() const;
};

/// By one backward pass, so its cost does not grow with the inputs. A max pooling takes the first
/// of its largest values at `point`, which no other network needs.
AffinePiece affine_piece(const Network& network, SignView pattern,
                         std::span<const double> point = {});

}  // namespace dualgraph
