// The search is a binary tree. Its inner nodes are the cells that a neuron cuts in two, and its
// leaves are the regions.
#pragma once

#include <cstddef>
#include <cstdint>

#include "enumeration/cell.hpp"

namespace dualgraph {

/// A unit of work: the regions whose patterns start with the first `length` bits of `signs`.
struct Prefix {
  SignVector signs;  ///< a whole pattern, whose bits after the prefix are 0
  std::size_t length = 0;
  double share = 1;  ///< a rough guess at its part of the whole job, for progress reports

  /// The empty prefix, which holds every region of a network with that many neurons.
  static Prefix root(std::size_t neurons) { return {.signs = SignVector(words_for(neurons))}; }

  static Prefix of(SignView pattern, std::size_t length, double share = 1) {
    Prefix prefix{{pattern.begin(), pattern.end()}, length, share};
    clear_from(prefix.signs, length);
    return prefix;
  }
};

/// It is valid during the call that reports it.
struct TreeNode {
  SignView signs;  ///< the bits from `decided` on mean nothing
  std::size_t decided = 0;
  double share = 0;                        ///< its part of the share of the run's prefix
  const Neighbours* neighbours = nullptr;  ///< of a leaf, if the traversal finds them

  /// One of the two parts of an inner node.
  [[nodiscard]] Prefix side(bool active) const {
    Prefix part = Prefix::of(signs, decided + 1, share / 2);
    set_active(part.signs, decided, active);
    return part;
  }
};

/// The regions that the search has found, but whose neighbours it does not know yet.
struct HeldBack {
  std::size_t regions = 0;
  double share = 0;
};

/// What the search does after a node: descend into it and go on, leave out its subtree, or end.
enum class Next : std::uint8_t { proceed, prune, stop };

}  // namespace dualgraph
