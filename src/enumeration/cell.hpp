// What the enumeration asks of geometry. A cell is a convex part of the domain on which the neurons
// decided so far keep their signs. It follows a depth-first search, so it is a stack: `push`
// narrows it to one side of a neuron and `pop` undoes that.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/sign_vector.hpp"

namespace dualgraph {

struct Choice;

/// The side of a neuron on which a cell lies. A neuron that is zero all over the cell is inactive.
enum class Side : std::uint8_t { inactive, active, both };

/// The neighbours of a region that come after it in file order, so that each edge is listed once.
struct Neighbours {
  /// For those that differ in one bit, the neuron that turns active. Ascending.
  std::vector<std::uint32_t> flips;
  /// The whole patterns of those that differ in more, back to back and in no particular order.
  std::vector<Word> patterns;

  void add(SignView signs, SignView neighbour) {
    if (hamming_distance(signs, neighbour) == 1) {
      flips.push_back(static_cast<std::uint32_t>(first_difference(signs, neighbour)));
    } else {
      patterns.insert(patterns.end(), neighbour.begin(), neighbour.end());
    }
  }

  /// Calls `visit` with the whole pattern of each neighbour of the region with these signs.
  template <class Visit>
  void for_each(SignView signs, const Visit& visit) const {
    for (const std::uint32_t neuron : flips) {
      SignVector pattern(signs.begin(), signs.end());
      flip(pattern, neuron);
      visit(std::move(pattern));
    }
    for (auto next = patterns.begin(); next != patterns.end(); next += std::ssize(signs)) {
      visit(SignVector(next, next + std::ssize(signs)));
    }
  }

  void clear() {
    flips.clear();
    patterns.clear();
  }
};

/// A cell starts as the whole domain. Along any path of the search it meets the neurons in order.
template <class C>
concept Cell = requires(C cell, std::size_t index, bool active, SignView signs, Neighbours& found,
                        const Choice& choice) {
  /// Is called before the first neuron of layer `index`, with the bits of the earlier layers.
  cell.enter_layer(index, signs);
  /// In a many-way layer, this is called before a window's neurons, with the bits of a winner to
  /// try. The same cell may then be asked about them again, for another winner.
  cell.enter_window(choice, signs);
  /// Does neuron `index` cut the cell into two full-dimensional parts?
  { cell.side(index) } -> std::same_as<Side>;
  /// Is called only after `side` has said `both`: at most once for each side, with a `pop` between.
  cell.push(index, active);
  cell.pop();
  /// Once all neurons are decided, this appends the later neighbours to `found`.
  cell.find_neighbours(signs, found);
  /// How many decisions have needed exact arithmetic.
  { cell.exact_decisions() } -> std::same_as<std::uint64_t>;
};

}  // namespace dualgraph
