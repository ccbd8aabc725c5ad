// Proposes a point of a box at which some affine functions take given values. This is the method of
// alternating projections, onto the flat of those values and into the box.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/simd.hpp"

namespace dualgraph::verification {

class Preimage {
 public:
  /// Each coordinate lies between 0 and its top, which is at least 1. The functions are
  /// independent, and each is a constant and then its coefficients.
  Preimage(std::span<const double* const> functions, std::span<const double> tops);

  /// Returns nothing if it finds none. The search starts from the latest point that it found.
  std::span<const double> find(std::span<const double> values);

 private:
  std::size_t dimension_;
  std::vector<double> constants_;
  simd::Array<double> latest_;
  simd::Array<double> tops_;
  simd::Array<double> gradients_;  ///< a padded row for each function
  simd::Array<double> inverse_;    ///< likewise: the step that raises only that function, by 1

  simd::Array<double> point_;
  std::vector<double> targets_;
  std::vector<double> steps_;
};

}  // namespace dualgraph::verification
