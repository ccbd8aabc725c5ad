// One linear map, applied to rows with error bounds. The bound for W x is |W| (e + g |x|), where e
// bounds the error of x and g that of a sum (Higham, "Accuracy and Stability of Numerical
// Algorithms", SIAM, 2002, section 3.1).
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "core/sign_vector.hpp"
#include "lp/rounded_rows.hpp"
#include "network/linear_map.hpp"

namespace dualgraph {

/// At least the size of a weight, and never so small that its product with a bound could underflow.
inline double magnitude_of(double weight) {
  return weight == 0 ? 0 : std::abs(weight) + error_floor;
}

class RoundedTerm {
 public:
  /// The map must outlive this. `relative_error` is that of the whole sum.
  RoundedTerm(const LinearMap& map, std::size_t columns, double relative_error);

  void add_to(const RoundedRows& source, RoundedRows& sum);
  /// The same in some rows, of a map that is not dense. For a convolution, they must be all the
  /// channels of some pixels.
  void add_to(const RoundedRows& source, std::span<const std::uint32_t> rows, RoundedRows& sum);

  /// The same for a dense map of a ReLU layer, given its pre-activations.
  void add_rectified_to(const RoundedRows& source, SignView signs, std::size_t first_neuron,
                        RoundedRows& sum);

 private:
  [[nodiscard]] std::span<const std::uint32_t> nonzero() const {
    return std::span(nonzero_).first(nonzero_count_);
  }
  void list_nonzero(const RoundedRows& source);
  void pack_operands(const RoundedRows& source);
  void add_dense(const RoundedRows& source, RoundedRows& sum);
  /// Returns the first row that it has left for `add_groups`.
  std::size_t add_triples(RoundedRows& sum) const;
  void add_groups(std::size_t first, RoundedRows& sum) const;
  void add_sparse(const SparseMap& map, const RoundedRows& source, std::size_t row,
                  RoundedRows& sum) const;
  void pack_patch(const Convolution& map, const RoundedRows& source, std::size_t group,
                  std::size_t pixel);
  void add_pixel(const Convolution& map, const RoundedRows& source, std::size_t pixel,
                 RoundedRows& sum);

  const LinearMap* map_;
  std::size_t columns_;
  double relative_error_;
  simd::Array<double> packed_;  ///< the weights in the order in which they are read
  /// The operands of a dense map, or of one pixel, that may not be zero. They lie side by side,
  /// with their errors widened for use in a sum.
  RoundedRows operands_;
  std::vector<std::uint32_t> nonzero_;  ///< their columns among the weights
  std::size_t nonzero_count_ = 0;
};

}  // namespace dualgraph
