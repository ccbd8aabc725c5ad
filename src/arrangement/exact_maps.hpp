// The nodes of a network as exact affine functions of some coordinates.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/sign_vector.hpp"
#include "lp/exact_rows.hpp"
#include "network/network.hpp"

namespace dualgraph {

class ExactMaps {
 public:
  explicit ExactMaps(const Network& network, std::size_t columns = 1);

  /// Also sets the number of columns.
  void set_inputs(ExactRows inputs);

  /// Computes a node from its sources, which must be up to date. `signs` is read for a rectifier.
  void evaluate(std::size_t node, SignView signs);

  /// The same, but an affine node gets only its denominator now, and each row when `row` or a later
  /// node asks for it. Its sources must not change until then.
  void evaluate_lazily(std::size_t node, SignView signs);
  std::span<const Integer> row(std::size_t node, std::size_t index);

  [[nodiscard]] ExactRows& rows(std::size_t node) { return nodes_[node].rows; }

 private:
  struct ExactTerm {
    Fractions weights;
    Integer source_denominator;
    Integer factor;  ///< brings the products to the denominator of the sum
    std::vector<std::vector<std::size_t>> nonzero_columns;  ///< by row of the source
  };

  /// A node's weights are converted on first use: most runs need few of them, or none.
  struct State {
    ExactRows rows;
    std::vector<bool> is_pending;  ///< by row; empty unless the node is affine
    std::vector<ExactTerm> terms;
    std::optional<Fractions> bias;
    Integer bias_factor;
    std::optional<Fractions> factors;  ///< slopes, or the inverses of divisors
  };

  void complete(std::size_t node);
  void begin_affine(const Affine& affine, State& state);
  void find_denominator(const Affine& affine, State& state);
  void compute_row(const Affine& affine, State& state, std::size_t index);
  void add_term(const Term& term, const ExactTerm& exact, std::size_t index,
                std::span<Integer> sum);
  void evaluate_rectifier(const Rectifier& rectifier, State& state, std::size_t first_neuron,
                          SignView signs);

  const Network& network_;
  std::vector<State> nodes_;
  Integer scaled_;  ///< kept for its memory
};

}  // namespace dualgraph
