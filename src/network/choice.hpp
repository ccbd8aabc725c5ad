// A window of k values has k - 1 neurons. If value w wins, the first w of them are active, so
// patterns sort by their winners. Each neuron compares the winner with one other value, its rival,
// and is how far the later of the two is ahead of the earlier. A tie is then an inactive neuron,
// and goes to the earlier value.
//
// So a pattern is a region just if each neuron has its sign, as for rectifiers, and values that
// lose are never compared with each other. But with three or more values, a neuron's function
// depends on the bits of its own window.
#pragma once

#include <cstddef>
#include <span>

#include "core/sign_vector.hpp"

namespace dualgraph {

/// One window. Winners and rivals are places among its members.
struct Choice {
  /// The source values whose difference is a neuron's function.
  struct Operands {
    std::size_t minuend;
    std::size_t subtrahend;
  };

  std::size_t first_neuron = 0;
  std::span<const std::size_t> members;
  bool takes_least = false;

  [[nodiscard]] std::size_t end_neuron() const { return first_neuron + members.size() - 1; }

  [[nodiscard]] std::size_t winner(SignView signs) const {
    std::size_t neuron = first_neuron;
    while (neuron < end_neuron() && is_active(signs, neuron)) {
      ++neuron;
    }
    return neuron - first_neuron;
  }

  void set_winner(std::span<Word> signs, std::size_t winner) const {
    for (std::size_t neuron = first_neuron; neuron < end_neuron(); ++neuron) {
      set_active(signs, neuron, is_active_under(neuron, winner));
    }
  }

  [[nodiscard]] bool is_active_under(std::size_t neuron, std::size_t winner) const {
    return neuron < first_neuron + winner;
  }
  [[nodiscard]] std::size_t rival(std::size_t neuron, std::size_t winner) const {
    return neuron - first_neuron + (is_active_under(neuron, winner) ? 0 : 1);
  }
  [[nodiscard]] Operands operands(std::size_t neuron, std::size_t winner) const {
    const std::size_t own = members[winner];
    const std::size_t other = members[rival(neuron, winner)];
    return is_active_under(neuron, winner) != takes_least ? Operands{own, other}
                                                          : Operands{other, own};
  }

  /// Finds the winner among `first` and the later members for which `takes_part(member)`, and sets
  /// the bits. `is_ahead(neuron)` is asked whether that neuron is positive, with the bits as they
  /// stand.
  template <class TakesPart, class IsAhead>
  void hold_tournament(std::span<Word> signs, std::size_t first, const TakesPart& takes_part,
                       const IsAhead& is_ahead) const {
    set_winner(signs, first);
    for (std::size_t member = first + 1; member < members.size(); ++member) {
      if (takes_part(member) && is_ahead(first_neuron + member - 1)) {
        set_winner(signs, member);
      }
    }
  }
};

}  // namespace dualgraph
