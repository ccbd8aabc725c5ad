#include "arrangement/pattern_beyond.hpp"

#include <algorithm>

namespace dualgraph {

SignView PatternBeyond::find(SignView signs, std::span<const std::size_t> on_facet,
                             std::size_t tracked, const IsPositive& is_positive) {
  const std::span<const Layer> layers = network_.layers();
  const std::size_t wall = on_facet.front();
  const std::size_t first = here_.layer_of(wall);
  on_facet_ = on_facet;
  tracked_ = tracked;
  beyond_.assign(signs.begin(), signs.end());
  if (first < tracked_) {
    (changes_ ? *changes_ : changes_.emplace(network_)).start_from(signs);
  }
  for (std::size_t layer = first; layer < tracked_ || !on_facet.empty(); ++layer) {
    units_.clear();
    for (; !on_facet.empty() && on_facet.front() < layers[layer].end_neuron();
         on_facet = on_facet.subspan(1)) {
      units_.push_back(network_.unit_of(on_facet.front()));
    }
    if (layer > first && layer < tracked_) {
      list_reached_units(layer);
    }
    units_.erase(std::ranges::unique(units_).begin(), units_.end());
    for (const std::size_t unit : units_) {
      const std::size_t neuron = layers[layer].first_neuron + unit;
      if (layers[layer].is_extremum) {
        decide_window(layer, unit, is_positive);
      } else {
        set_active(beyond_, neuron,
                   neuron == wall ? !is_active(signs, wall) : is_positive(neuron, beyond_));
      }
    }
  }
  return beyond_;
}

/// Adds those with a tie that the changes in earlier layers may break, and sorts them all.
void PatternBeyond::list_reached_units(std::size_t layer) {
  const Layer& next = network_.layers()[layer];
  for (std::size_t node = network_.layers()[layer - 1].node; node < next.node; ++node) {
    changes_->advance(node, beyond_);
  }
  changes_->of_source(next).for_each([&](std::size_t value) {
    if (!next.is_extremum) {
      if (here_.rounded(next.first_neuron + value).is_exact_zero()) {
        units_.push_back(value);
      }
      return;
    }
    const Comparisons& ties = here_.comparisons(layer);
    for (const std::size_t unit : changes_->windows_with(next, value)) {
      const Choice choice = network_.choice(next, unit);
      for (std::size_t neuron = choice.first_neuron; neuron < choice.end_neuron(); ++neuron) {
        if (is_active(ties.implied(), neuron) &&
            (!ties.repeated(neuron) || is_on_facet(*ties.repeated(neuron)))) {
          units_.push_back(unit);
          break;
        }
      }
    }
  });
  std::ranges::sort(units_);
}

bool PatternBeyond::is_on_facet(std::size_t neuron) const {
  return std::ranges::binary_search(on_facet_, neuron);
}

/// Whether the rival that this neuron compares with the winner can win beyond the facet.
bool PatternBeyond::may_overtake(std::size_t layer, std::size_t neuron, Choice::Operands values) {
  if (layer >= tracked_ || !here_.implied_sign(neuron).has_value()) {
    return is_on_facet(neuron);
  }
  if (const std::optional<std::size_t> repeated = here_.comparisons(layer).repeated(neuron)) {
    return is_on_facet(*repeated);
  }
  const ValueSet& changed = changes_->of_source(network_.layers()[layer]);
  return changed.contains(values.minuend) || changed.contains(values.subtrahend);
}

void PatternBeyond::decide_window(std::size_t layer, std::size_t unit,
                                  const IsPositive& is_positive) {
  const Choice choice = network_.choice(network_.layers()[layer], unit);
  const std::size_t winner = choice.winner(beyond_);
  members_.clear();
  for (std::size_t neuron = choice.first_neuron; neuron < choice.end_neuron(); ++neuron) {
    if (may_overtake(layer, neuron, choice.operands(neuron, winner))) {
      members_.push_back(choice.rival(neuron, winner));
    }
  }
  // The wall's own window has a new winner.
  if (members_.size() == 1 && on_facet_.front() >= choice.first_neuron) {
    choice.set_winner(beyond_, members_.front());
    return;
  }
  members_.insert(std::ranges::upper_bound(members_, winner), winner);
  choice.hold_tournament(
      beyond_, members_.front(),
      [&](std::size_t member) { return std::ranges::binary_search(members_, member); },
      [&](std::size_t neuron) { return is_positive(neuron, beyond_); });
}

}  // namespace dualgraph
