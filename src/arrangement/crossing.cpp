#include "arrangement/crossing.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <functional>

namespace dualgraph {

Crossing::Crossing(const Network& network, const Chart& chart, Hyperplanes& hyperplanes,
                   Arithmetic arithmetic)
    : network_(network),
      chart_(chart),
      here_(hyperplanes),
      may_round_(arithmetic == Arithmetic::rounded_first),
      has_rivals_(has_many_way_layer(network)),
      first_skipped_(network.bits()),
      touching_(words_for(network.bits())),
      vanishing_(network.bits()),
      beyond_(network, hyperplanes) {}

void Crossing::clear_from(std::size_t neuron) {
  const std::size_t word = neuron / word_bits;
  touching_[word] &= ~(~Word{0} >> neuron % word_bits);
  std::fill(touching_.begin() + static_cast<std::ptrdiff_t>(word) + 1, touching_.end(), 0);
}

// A neighbour can differ in several bits only across a wall that comes before a touching neuron.
std::size_t Crossing::end_of_wanted_neurons() const {
  for (std::size_t word = touching_.size(); word-- > first_skipped_ / word_bits;) {
    if (touching_[word] != 0) {
      return std::max(first_skipped_,
                      (word + 1) * word_bits - 1 - std::countr_zero(touching_[word]));
    }
  }
  return first_skipped_;
}

// Where several rivals tie on a facet, a later one may win beyond the wall of an earlier one.
bool Crossing::has_touching_rival(std::size_t wall) const {
  const std::optional<Choice> choice = many_way_choice(network_, wall);
  for (std::size_t neuron = wall + 1; choice && neuron < choice->end_neuron(); ++neuron) {
    if (is_active(touching_, neuron)) {
      return true;
    }
  }
  return false;
}

SignView Crossing::neighbour(std::size_t wall, SignView signs) {
  std::optional<Normal> known_normal;
  const auto normal = [&] {
    return known_normal ? *known_normal
                        : known_normal.emplace(outward_normal({wall, is_active(signs, wall)}));
  };
  on_facet_.assign(1, wall);
  for (std::size_t word = wall / word_bits; word < touching_.size(); ++word) {
    Word later = touching_[word] & (word == wall / word_bits ? bit_of(wall) - 1 : ~Word{0});
    for (; later != 0; later ^= std::bit_floor(later)) {
      const std::size_t other = word * word_bits + std::countl_zero(later);
      const std::size_t facet = vanishing_[other];
      if (facet == wall || facet == every_facet ||
          (facet == unknown_facets && vanishes_on(other, wall, normal()))) {
        on_facet_.push_back(other);
      }
    }
  }
  const auto is_positive = [&](std::size_t neuron, SignView beyond) {
    // A neuron of the wall's own layer is the same function on both sides, unless it has rivals.
    const std::size_t layer = here_.layer_of(neuron);
    return layer == here_.layer_of(wall) && !network_.layers()[layer].is_many_way
               ? is_active_along(here_, neuron, normal())
               : is_active_across(neuron, normal(), beyond);
  };
  return beyond_.find(signs, on_facet_, has_implied() ? here_.compared_end() : 0,
                      std::cref(is_positive));
}

Crossing::Normal Crossing::outward_normal(Wall wall) {
  const auto [column, sign] = normal_of(wall.neuron);
  return {column, wall.active ? -sign : sign};
}

Crossing::Normal Crossing::normal_of(std::size_t facet) {
  if (may_round_) {
    const RoundedRow row = here_.rounded(facet);
    const auto largest = std::ranges::max_element(row.values.subspan(1), {},
                                                  [](double value) { return std::abs(value); });
    const std::size_t column = largest - row.values.begin();
    if (row[column].is_proved_nonzero()) {
      return {column, *largest > 0 ? 1 : -1};
    }
  }
  ++exact_decisions_;
  const auto row = here_.exact(facet);
  const std::size_t column = 1 + first_nonzero(row.subspan(1));
  assert(column < row.size());  // A wall is not constant.
  return {column, sgn(row[column])};
}

bool Crossing::vanishes_on(std::size_t neuron, std::size_t facet, Normal normal) {
  if (may_round_) {
    const RoundedRow row = here_.rounded(neuron);
    const RoundedRow wall = here_.rounded(facet);
    bool has_only_singular_minors = true;
    for (std::size_t column = 0; column < chart_.columns(); ++column) {
      if (column == normal.column) {
        continue;
      }
      const bool is_plainly_singular =
          row[column].is_exact_zero() &&
          (wall[column].is_exact_zero() || row[normal.column].is_exact_zero());
      if (!is_plainly_singular &&
          is_proved_regular(wall[normal.column], wall[column], row[normal.column], row[column])) {
        return false;
      }
      has_only_singular_minors = has_only_singular_minors && is_plainly_singular;
    }
    if (has_only_singular_minors) {
      return true;
    }
  }
  ++exact_decisions_;
  const auto row = here_.exact(neuron);
  const auto wall = here_.exact(facet);
  for (std::size_t column = 0; column < chart_.columns(); ++column) {
    if (wall[normal.column] * row[column] != wall[column] * row[normal.column]) {
      return false;
    }
  }
  return true;
}

bool Crossing::is_active_across(std::size_t neuron, Normal normal, SignView neighbour) {
  if (!across_) {
    across_.emplace(network_, chart_);
  }
  across_->follow(neighbour);
  return is_active_along(*across_, neuron, normal);
}

bool Crossing::is_active_along(Hyperplanes& hyperplanes, std::size_t neuron, Normal normal) {
  if (may_round_) {
    const Rounded slope = hyperplanes.rounded(neuron)[normal.column];
    if (slope.is_proved_nonzero() || slope.is_exact_zero()) {
      return slope.value * normal.sign > 0;
    }
  }
  ++exact_decisions_;
  return sgn(hyperplanes.exact(neuron)[normal.column]) == normal.sign;
}

}  // namespace dualgraph
