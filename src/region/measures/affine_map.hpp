// The network's outputs on a region, accurate however much the weights cancel.
#pragma once

#include <optional>
#include <vector>

#include "arrangement/exact_maps.hpp"
#include "core/sign_vector.hpp"
#include "network/network.hpp"
#include "region/bounding_rows.hpp"

namespace dualgraph {

/// The network on one region: weights x + bias.
struct AffinePiece {
  DenseMap weights;
  std::vector<double> bias;
};

class ExactPieces {
 public:
  /// The network must outlive this.
  explicit ExactPieces(const Network& network) : network_(network), maps_(network) {}

  /// Computed in integers, and rounded once. Fastest when patterns come in file order.
  AffinePiece of(SignView pattern);

 private:
  const Network& network_;
  ExactMaps maps_;
  std::optional<std::size_t> first_input_;  ///< of those that are the columns of `maps_`
};

/// One of a region's neurons or outputs: its constant and then its slopes. Each is proved to be
/// right to `measure_accuracy` of itself and to 1e-9 of the largest. Otherwise there is none.
std::optional<std::span<const double>> accurate_row(BoundingRows& rows, std::size_t neuron);

/// Appends the outputs on a region, as `accurate_row` gives them or else rounded once.
void append_affine_map(BoundingRows& rows, std::vector<double>& weights, std::vector<double>& bias);

}  // namespace dualgraph
