// The nodes of a network as affine functions of a chart's coordinates, in doubles, with a proved
// bound on the error of each coefficient.
#pragma once

#include <optional>
#include <vector>

#include "arrangement/changes.hpp"
#include "arrangement/rounded_term.hpp"
#include "core/sign_vector.hpp"
#include "network/network.hpp"

namespace dualgraph {

class RoundedMaps {
 public:
  RoundedMaps(const Network& network, std::size_t columns);

  /// Computes a node from its sources, which must be up to date. `signs` is read for a hidden
  /// layer.
  void evaluate(std::size_t node, SignView signs);

  /// The same for one unit of a layer that has been evaluated before.
  void evaluate_unit(const Layer& layer, std::size_t unit, SignView signs);

  /// The same for some nodes in order, but faster: a dense map reads the active rows of a ReLU
  /// layer's source, a layer that nothing else reads gets no rows, and only the rows that a change
  /// has reached are computed again.
  void evaluate_steps(std::span<const std::size_t> steps, SignView signs);
  /// Tells `evaluate_steps` that the caller has written the rows of a node.
  void note_new_rows(std::size_t node) {
    if (changes_) {
      changes_->change_all(node);
    }
  }
  /// Only for a network that has an extremum or a convolution.
  Changes& changes() { return *changes_; }

  [[nodiscard]] RoundedRows& rows(std::size_t node) { return nodes_[node].rows; }

 private:
  struct State {
    RoundedRows rows;
    RoundedRows bias;
    std::vector<RoundedTerm> terms;
    const Layer* layer = nullptr;  ///< of a hidden layer
    bool is_relu = false;
    bool needs_rows = true;
  };

  State& prepared(std::size_t node);
  [[nodiscard]] bool can_read_through(const Term& term) const;
  /// Reads through ReLU layers if there are signs.
  void evaluate_affine(std::size_t node, SignView signs);
  void update_affine(std::size_t node, std::span<const std::uint32_t> changed);

  const Network& network_;
  std::size_t columns_;
  std::vector<State> nodes_;
  std::optional<Changes> changes_;  ///< absent if every change reaches all later layers
};

}  // namespace dualgraph
