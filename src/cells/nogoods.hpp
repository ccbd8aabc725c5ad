// A refutation needs only a few of a cell's walls, and holds again in every cell that has those.
// Such sets of sides that exclude each other are the nogoods of constraint solving. See Dechter,
// "Enhancement schemes for constraint processing", Artificial Intelligence 41, 1990.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

namespace dualgraph {

/// A cell, as an enclosing cell and a set of sides of neurons that narrow it.
struct Assumptions {
  static constexpr std::size_t most_neurons = 32;

  std::uint64_t context = 0;  ///< identifies the enclosing cell
  std::uint64_t sides = 0;

  /// The neurons of one context must lie within a range of `most_neurons`.
  static std::uint64_t side(std::size_t neuron, bool active) {
    return std::uint64_t{active ? 2U : 1U} << 2 * (neuron % most_neurons);
  }
  static std::uint64_t both_sides(std::size_t neuron) {
    return side(neuron, false) | side(neuron, true);
  }
};

/// The latest nogoods that include a side of one neuron.
class Nogoods {
 public:
  void add(Assumptions nogood) {
    count_ = nogood.context == context_ ? count_ : 0;
    context_ = nogood.context;
    nogoods_[count_++ % nogoods_.size()] = nogood.sides;
  }

  void clear() { count_ = 0; }

  /// The sides of the neuron that are known to miss the closure of the cell.
  [[nodiscard]] std::uint64_t refuted_sides(std::size_t neuron, Assumptions cell) const {
    const std::uint64_t own = Assumptions::both_sides(neuron);
    const std::size_t count = cell.context == context_ ? std::min(count_, nogoods_.size()) : 0;
    std::uint64_t refuted = 0;
    for (std::size_t index = 0; index < count; ++index) {
      refuted |= (nogoods_[index] & ~(cell.sides | own)) == 0 ? nogoods_[index] : 0;
    }
    return refuted & own;
  }

 private:
  std::uint64_t context_ = 0;
  std::size_t count_ = 0;
  std::array<std::uint64_t, 16> nogoods_{};
};

}  // namespace dualgraph
