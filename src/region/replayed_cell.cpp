#include "region/replayed_cell.hpp"

#include <algorithm>
#include <utility>

namespace dualgraph {

ReplayedCell::ReplayedCell(const Network& network, const Domain& domain, Chart chart)
    : layers_(network.layers()),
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
  while (!walls().empty() && (!goes_on || walls().back().neuron > fork)) {
    cell_.pop();
  }
  if (!goes_on) {
    descend(0, 0, pattern);
  } else if (walls().empty() || walls().back().neuron != fork) {
    refuse_pattern(fork);
  } else {
    cell_.pop();
    set_active(signs_, fork, true);
    cell_.push(fork, true);
    descend(fork + 1,
            std::ranges::upper_bound(layers_, fork, {}, &Layer::first_neuron) - layers_.begin(),
            pattern);
  }
  is_in_region_ = true;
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
