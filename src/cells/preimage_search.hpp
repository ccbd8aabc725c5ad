// A quick proof that a point is well inside a zonotope.
//
// It looks for a preimage x by moving along an approximate right inverse P of G and clipping to the
// box in turn, which is gradient ascent on the dual of a least-norm problem. After a step along P
// the equation holds up to rounding, and the exact right inverse P (G P)^-1 would mend that by less
// than a margin that is known in advance. So an x that is this far inside the box is a proof.
// Single precision is enough for that, and keeps both matrices in the first-level cache.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cells/zonotope.hpp"

namespace dualgraph {

class PreimageSearch {
 public:
  /// Only `inside` is proved, and then with the zonotope's clearance.
  enum class Location : std::uint8_t { inside, near_border, outside };

  explicit PreimageSearch(const Zonotope& zonotope);

  /// The matrix of an ellipsoid that has about the shape of the zonotope.
  [[nodiscard]] std::span<const double> shape() const { return shape_; }
  Location search(std::span<const double> point);
  /// After `search`: by input, how far it would have moved if there were no box.
  [[nodiscard]] std::span<const float> unclipped_inputs() const { return unclipped_; }

 private:
  Location find_step();
  void advance(int step);
  void find_image();

  std::size_t dimension_;
  std::size_t stride_;
  simd::Array<float> generators_;  ///< G, by rows
  simd::Array<float> inverse_;     ///< P, by columns
  simd::Array<float> lengths_;     ///< of the generators, in the norm of the ellipsoid
  std::vector<double> shape_;
  float margin_ = 0;

  std::vector<float> target_;
  std::vector<float> image_;  ///< of `inputs_`
  simd::Array<float> inputs_;
  simd::Array<float> unclipped_;
  simd::Array<float> step_;
  simd::Array<float> last_move_;
  float gauge_ = 0;            ///< a guess from below at how far out the target is; 1 is the border
  bool must_restart_ = false;  ///< the last search moved and failed, so the next starts afresh
};

}  // namespace dualgraph
