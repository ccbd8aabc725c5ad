// The k-way branch of the search: which values of a window win in some part of a cell.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "dualgraph/error.hpp"
#include "enumeration/cell.hpp"
#include "network/choice.hpp"

namespace dualgraph {

struct Contest {
  std::size_t walls = 0;  ///< how many were pushed
  /// The neurons before this one have their signs all over the cell, so their rivals never win.
  std::size_t first_open = 0;
  std::optional<std::size_t> beaten_by;  ///< the rival that left the winner no room
};

template <Cell C>
void pop_walls(C& cell, std::size_t count) {
  for (; count > 0; --count) {
    cell.pop();
  }
}

/// Sets the window's bits, and narrows the cell to where that value wins. If it is beaten, the cell
/// stays as it was.
template <Cell C>
Contest enter_winner(C& cell, const Choice& choice, std::size_t winner, std::span<Word> signs) {
  choice.set_winner(signs, winner);
  cell.enter_window(choice, signs);
  Contest contest{.first_open = choice.first_neuron, .beaten_by = {}};
  for (std::size_t neuron = choice.first_neuron; neuron < choice.end_neuron(); ++neuron) {
    const bool active = choice.is_active_under(neuron, winner);
    if (const Side side = cell.side(neuron); side == Side::both) {
      cell.push(neuron, active);
      ++contest.walls;
    } else if ((side == Side::active) != active) {
      pop_walls(cell, contest.walls);
      return {0, contest.first_open, choice.rival(neuron, winner)};
    } else if (contest.walls == 0) {
      ++contest.first_open;
    }
  }
  return contest;
}

/// Nothing if one value wins all over the cell, which has then entered it. Otherwise the values
/// that win somewhere, ascending. The first guess is the winner in `signs`.
template <Cell C>
std::vector<std::size_t> contested_winners(C& cell, const Choice& choice, std::span<Word> signs) {
  std::vector<std::size_t> winners;
  std::vector<bool> is_settled;
  for (std::size_t guess = choice.winner(signs); guess < choice.members.size();) {
    const Contest contest = enter_winner(cell, choice, guess, signs);
    if (!contest.beaten_by) {
      if (contest.walls == 0) {
        return {};
      }
      pop_walls(cell, contest.walls);
      winners.push_back(guess);
    }
    is_settled.resize(choice.members.size());
    is_settled[guess] = true;
    for (std::size_t neuron = choice.first_neuron; neuron < contest.first_open; ++neuron) {
      is_settled[choice.rival(neuron, guess)] = true;
    }
    guess = contest.beaten_by && !is_settled[*contest.beaten_by]
                ? *contest.beaten_by
                : std::ranges::find(is_settled, false) - is_settled.begin();
  }
  if (winners.empty()) {
    throw Error("no value of a window wins: this network is beyond floating point");
  }
  std::ranges::sort(winners);
  return winners;
}

}  // namespace dualgraph
