// The pattern just beyond a facet. Only a unit with a neuron that is zero all over the facet can
// change, and those are decided again, layer by layer. The ties of `Comparisons` are such neurons,
// and a pooling has thousands. So they are looked at only where a change reaches them.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "arrangement/hyperplanes.hpp"

namespace dualgraph {

class PatternBeyond {
 public:
  /// Says whether a neuron is positive beyond the facet, given the bits there that it depends on.
  using IsPositive = std::function<bool(std::size_t neuron, SignView beyond)>;

  /// Both must outlive this.
  PatternBeyond(const Network& network, Hyperplanes& here) : network_(network), here_(here) {}

  /// The hyperplanes must follow `signs`. `on_facet` ascends from the wall, and has all other
  /// neurons that may be zero on the facet. In the first `tracked` layers, it may leave out those
  /// that are implied or exact zeros. The result is valid until the next call.
  SignView find(SignView signs, std::span<const std::size_t> on_facet, std::size_t tracked,
                const IsPositive& is_positive);

 private:
  void list_reached_units(std::size_t layer);
  void decide_window(std::size_t layer, std::size_t unit, const IsPositive& is_positive);
  [[nodiscard]] bool is_on_facet(std::size_t neuron) const;
  bool may_overtake(std::size_t layer, std::size_t neuron, Choice::Operands values);

  const Network& network_;
  Hyperplanes& here_;
  std::size_t tracked_ = 0;
  std::optional<Changes> changes_;
  std::span<const std::size_t> on_facet_;
  SignVector beyond_;
  std::vector<std::size_t> units_;    ///< those of one layer that may change
  std::vector<std::size_t> members_;  ///< those of one window that may win, ascending
};

}  // namespace dualgraph
