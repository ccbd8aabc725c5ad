// The nodes of a network as affine functions in more than double precision. Each coefficient is an
// expansion: an unevaluated sum of doubles, its limbs, with a proved bound on the error. A limb
// adds about 44 bits.
//
// The leading limbs are split off the terms of a sum by adding them to a large offset, as in
// ExtractVector of Rump, Ogita and Oishi, "Accurate Floating-Point Summation Part I: Faithful
// Rounding", SIAM Journal on Scientific Computing 31(1), 2008. The last limb is the rounded sum of
// what is left.
#pragma once

#include <vector>

#include "core/sign_vector.hpp"
#include "lp/rounded_rows.hpp"
#include "network/network.hpp"

namespace dualgraph {

class ExpansionMaps {
 public:
  ExpansionMaps(const Network& network, std::size_t columns);

  void set(std::size_t node, const ExactRows& exact, std::size_t limbs);

  /// Computes a node, in at least two limbs, from sources that are up to date and have as many.
  /// `signs` is read for a hidden layer.
  void evaluate(std::size_t node, SignView signs, std::size_t limbs);

  /// Writes the node's coefficients as single doubles.
  void round(std::size_t node, RoundedRows& rounded) const;

 private:
  struct Rows {
    std::size_t limbs = 0;
    /// For each row: each limb of its coefficients, largest first, and then their errors. An error
    /// is at least `error_floor`, unless the coefficient is an exact zero.
    simd::Array<double> numbers;
    std::vector<std::uint8_t> is_nonzero;
    std::vector<std::size_t> nonzero;

    void list_nonzero();
  };

  /// A row of a source, and its weight in a sum.
  struct Operand {
    const double* numbers;
    std::size_t limbs;
    double weight;
    double magnitude;
  };

  class Sum;

  Rows& resize(std::size_t node, std::size_t limbs);
  [[nodiscard]] std::span<double> numbers_of(Rows& rows, std::size_t row) const {
    return std::span(rows.numbers)
        .subspan(row * (rows.limbs + 1) * stride_, (rows.limbs + 1) * stride_);
  }
  void evaluate_affine(const Affine& affine, Rows& result);
  void evaluate_hidden(const Layer& layer, SignView signs, Rows& result);
  /// Writes them from `end` on, and returns the new end.
  Operand* list_operands(const Term& term, std::size_t row, Operand* end) const;
  void set_to_sum(Rows& result, std::size_t row, std::span<const Operand> operands, double bias,
                  double divisor);

  const Network& network_;
  std::size_t columns_;
  std::size_t stride_;
  std::vector<Rows> nodes_;
  std::vector<Operand> operands_;
  simd::Array<double> terms_;  ///< the memory of a `Sum`
};

}  // namespace dualgraph
