#include "region/replayed_cell.hpp"

#include <utility>

#include "enumeration/winners.hpp"

namespace dualgraph {

ReplayedCell::ReplayedCell(const Network& network, const Domain& domain, Chart chart)
    : network_(network),
      layers_(network.layers()),
      neurons_(network.bits()),
      cell_(network, domain, std::move(chart), true),
      signs_(words_for(neurons_)) {}

// A cell enters each side of a cut only once, so an earlier pattern starts from the whole domain.
void ReplayedCell::enter_region(SignView pattern) {
  const std::size_t fork = first_difference(signs_, pattern);
  if (is_in_region_ && fork >= neurons_) {
    return;
  }
  const bool goes_on = std::exchange(is_in_region_, false) && is_active(pattern, fork);
  const std::optional<Choice> choice = goes_on ? many_way_choice(network_, fork) : std::nullopt;
  const std::size_t first = choice ? choice->first_neuron : fork;
  const std::size_t end = choice ? choice->end_neuron() : fork + 1;
  bool was_cut = false;
  for (; !walls().empty() && (!goes_on || walls().back().neuron >= first); cell_.pop()) {
    was_cut = walls().back().neuron < end;
  }
  if (!goes_on) {
    descend(0, 0, pattern);
  } else if (!was_cut) {
    refuse_pattern(fork);
  } else {
    if (choice) {
      enter_window(*choice, pattern);
    } else {
      set_active(signs_, fork, true);
      cell_.push(fork, true);
    }
    descend(end, network_.layer_of(fork) + 1, pattern);
  }
  is_in_region_ = true;
}

void ReplayedCell::enter_window(const Choice& choice, SignView pattern) {
  if (enter_winner(cell_, choice, choice.winner(pattern), signs_).beaten_by) {
    refuse_pattern(choice.first_neuron);
  }
}

void ReplayedCell::descend(std::size_t neuron, std::size_t next_layer, SignView pattern) {
  while (neuron < neurons_) {
    if (next_layer < layers_.size() && neuron == layers_[next_layer].first_neuron) {
      cell_.enter_layer(next_layer++, signs_);
    }
    if (const std::size_t end = cell_.settle(neuron, signs_); end > neuron) {
      neuron = end;
      continue;
    }
    if (const std::optional<Choice> choice = many_way_choice(network_, neuron)) {
      enter_window(*choice, pattern);
      neuron = choice->end_neuron();
      continue;
    }
    const Side side = cell_.side(neuron);
    const bool active = side == Side::both ? is_active(pattern, neuron) : side == Side::active;
    set_active(signs_, neuron, active);
    if (side == Side::both) {
      cell_.push(neuron, active);
    }
    ++neuron;
  }
  if (const std::size_t wrong = first_difference(signs_, pattern); wrong < neurons_) {
    refuse_pattern(wrong);
  }
}

}  // namespace dualgraph
