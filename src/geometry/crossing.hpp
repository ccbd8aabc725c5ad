// The neighbour across a facet: the pattern at (a point inside the facet) + epsilon * (the outward
// normal). Only neurons that are zero all over the facet can change. On the far side each of them
// is a multiple of the facet's own function, and the sign of that multiple, found layer by layer,
// is its bit.
//
// The lowest neuron that changes is the one that cut a cell along the facet. A later one that
// vanishes there cannot have cut, nor missed the cell's closure, so only such neurons are tested.
#pragma once

#include <cstdint>
#include <optional>

#include "geometry/cell.hpp"
#include "geometry/hyperplanes.hpp"

namespace dualgraph {

enum class Arithmetic : std::uint8_t { rounded_first, exact_only };

class Crossing {
 public:
  Crossing(const Network& network, const Chart& chart, Hyperplanes& hyperplanes,
           Arithmetic arithmetic = Arithmetic::rounded_first);

  /// To be told of each neuron on the path: true if it does not cut, and may be zero somewhere on
  /// the cell's closure.
  void set_touching(std::size_t neuron, bool touching) { set_active(touching_, neuron, touching); }

  /// Adds the neighbour across the facet along which `neuron`, inactive in `signs`, cut.
  void add_neighbour(std::size_t neuron, SignView signs, Neighbours& found);

  [[nodiscard]] std::uint64_t exact_decisions() const { return exact_decisions_; }

 private:
  /// A column in which the facet's function is not zero, and its sign there.
  struct Normal {
    std::size_t column;
    int sign;
  };

  Normal normal_of(std::size_t facet);
  bool vanishes_on(std::size_t neuron, std::size_t facet, Normal normal);
  bool is_active_across(std::size_t neuron, Normal normal);

  const Network& network_;
  const Chart& chart_;
  Hyperplanes& here_;
  std::optional<Hyperplanes> across_;
  bool may_round_;
  SignVector touching_;
  SignVector neighbour_;
  std::uint64_t exact_decisions_ = 0;
};

}  // namespace dualgraph
