// The nodes of a network as exact affine functions of some coordinates. A row is computed when it
// is first asked for, from just the rows that it needs: in a convolution, those are few.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/sign_vector.hpp"
#include "lp/exact_rows.hpp"
#include "network/network.hpp"

namespace dualgraph {

class ExactMaps {
 public:
  explicit ExactMaps(const Network& network);

  /// Gives a node its rows. All such nodes must have the same columns, and every row that is asked
  /// for must follow from them.
  void set(std::size_t node, ExactRows rows);
  /// Sets the signs, which are all inactive at first. Rows that do not depend on a change stay
  /// valid.
  void follow(SignView signs);

  /// Numerators over the node's denominator.
  std::span<const Integer> row(std::size_t node, std::size_t index);
  const Integer& denominator(std::size_t node) { return prepared(node).rows.denominator; }
  ExactRows& rows(std::size_t node);
  /// A neuron's function, over the denominator of its layer's source.
  std::span<const Integer> neuron(std::size_t neuron);

 private:
  struct ExactTerm {
    Fractions weights;
    Integer source_denominator;
    Integer factor;  ///< brings the products to the denominator of the sum
  };

  /// A node's weights are converted on first use: most runs need few of them, or none.
  struct State {
    ExactRows rows;
    bool is_given = false;
    bool is_determined = false;  ///< by the nodes that are given
    std::vector<std::uint8_t> is_done;
    std::vector<std::vector<std::uint32_t>> nonzero_columns;  ///< by row
    std::vector<ExactTerm> terms;
    std::optional<Fractions> bias;
    Integer bias_factor;
    std::optional<Fractions> factors;               ///< slopes, or the inverses of divisors
    std::vector<std::vector<Integer>> comparisons;  ///< of an extremum, by neuron
  };

  State& prepared(std::size_t node);
  void prepare(std::size_t node);
  void prepare_affine(const Affine& affine, State& state);
  void find_denominator(const Affine& affine, State& state);
  void finish_row(std::size_t node, std::size_t index) {
    if (nodes_[node].is_done[index] == 0) {
      compute_row(node, index);
    }
  }
  void compute_row(std::size_t node, std::size_t index);
  void compute_affine(const Affine& affine, State& state, std::size_t index);
  void compute_hidden(const Layer& layer, State& state, std::size_t unit);
  void add_multiple(std::span<Integer> sum, const Integer& factor, std::size_t node,
                    std::size_t index) const;

  const Network& network_;
  std::vector<State> nodes_;
  SignVector signs_;
  std::size_t columns_ = 1;
  std::size_t prepared_ = 0;  ///< how many nodes have their denominators, and no stale rows
  Integer scaled_;            ///< kept to save allocations
};

}  // namespace dualgraph
