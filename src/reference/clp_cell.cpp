#include "reference/clp_cell.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

#include "reference/tight_hyperplanes.hpp"

namespace dualgraph::reference {

ClpCell::ClpCell(const Network& network, const Domain& domain)
    : arrangement_(network, domain),
      cell_(arrangement_.domain()),
      witnesses_{interior_point(cell_).value()},
      side_witnesses_(network.bits()) {}

Side ClpCell::side(std::size_t neuron) {
  const Hyperplane& hyperplane = arrangement_.hyperplane(neuron);
  if (!hyperplane.is_constant()) {
    std::optional<Point> inactive = witness_within(hyperplane.facing(false));
    std::optional<Point> active = witness_within(hyperplane);
    if (inactive && active) {
      side_witnesses_[neuron] = {std::move(*inactive), std::move(*active)};
      return Side::both;
    }
    if (inactive || active) {
      witnesses_.back() = std::move(active ? *active : *inactive);
    }
  }
  return hyperplane.at(witnesses_.back()) > 0 ? Side::active : Side::inactive;
}

/// The cell's own witness serves one side of a hyperplane, or neither if it lies on it.
std::optional<Point> ClpCell::witness_within(const Hyperplane& constraint) {
  if (constraint.at(witnesses_.back()) > tolerance) {
    return witnesses_.back();
  }
  cell_.constraints.push_back(constraint);
  std::optional<Point> witness = interior_point(cell_);
  cell_.constraints.pop_back();
  return witness;
}

void ClpCell::push(std::size_t neuron, bool active) {
  cell_.constraints.push_back(arrangement_.hyperplane(neuron).facing(active));
  witnesses_.push_back(side_witnesses_[neuron][active ? 1 : 0]);
}

void ClpCell::pop() {
  assert(witnesses_.size() > 1);
  cell_.constraints.pop_back();
  witnesses_.pop_back();
}

void ClpCell::find_neighbours(SignView signs, Neighbours& found) {
  std::vector<Hyperplane> hyperplanes(arrangement_.network().bits());
  for (std::size_t neuron = 0; neuron < hyperplanes.size(); ++neuron) {
    hyperplanes[neuron] = arrangement_.hyperplane(neuron).facing(is_active(signs, neuron));
  }
  for (const std::size_t tight : tight_hyperplanes(arrangement_.domain(), hyperplanes)) {
    const SignVector neighbour = cross(hyperplanes[tight], hyperplanes, signs);
    if (std::ranges::lexicographical_compare(signs, neighbour)) {
      found.add(signs, neighbour);
    }
  }
  std::ranges::sort(found.flips);
}

/// The pattern just behind a facet. The network is continuous, so only the neurons that vanish on
/// the facet can change; each takes the sign of its outward slope, given the new signs before it.
SignVector ClpCell::cross(const Hyperplane& facet, std::span<const Hyperplane> hyperplanes,
                          SignView signs) {
  const Network& network = arrangement_.network();
  SignVector behind(signs.begin(), signs.end());
  std::optional<std::size_t> first_layer;
  std::size_t layer = 0;
  for (std::size_t neuron = 0; neuron < hyperplanes.size(); ++neuron) {
    if (!hyperplanes[neuron].vanishes_on(facet)) {
      continue;
    }
    if (!first_layer) {
      first_layer = layer = network.layer_of(neuron);
    }
    while (layer < network.layer_of(neuron)) {
      arrangement_.enter_layer(++layer, behind);
    }
    if (const std::optional<Choice> choice = many_way_choice(network, neuron)) {
      decide_window(*choice, facet, hyperplanes, behind);
      neuron = choice->end_neuron() - 1;
    } else {
      set_active(behind, neuron, dot(arrangement_.hyperplane(neuron).normal, facet.normal) < 0);
    }
  }
  // The search goes on from this region's own arrangement.
  for (std::size_t changed = first_layer.value(); changed <= layer; ++changed) {
    arrangement_.enter_layer(changed, signs);
  }
  return behind;
}

/// Of the values that tie with the winner on the facet, the one that rises fastest wins behind it.
void ClpCell::decide_window(const Choice& choice, const Hyperplane& facet,
                            std::span<const Hyperplane> hyperplanes, std::span<Word> behind) {
  const std::size_t winner = choice.winner(behind);
  std::vector<bool> ties(choice.members.size(), true);
  for (std::size_t neuron = choice.first_neuron; neuron < choice.end_neuron(); ++neuron) {
    ties[choice.rival(neuron, winner)] = hyperplanes[neuron].vanishes_on(facet);
  }
  choice.hold_tournament(
      behind, std::ranges::find(ties, true) - ties.begin(),
      [&](std::size_t member) -> bool { return ties[member]; },
      [&](std::size_t neuron) {
        arrangement_.enter_window(choice, behind);
        return dot(arrangement_.hyperplane(neuron).normal, facet.normal) < 0;
      });
}

}  // namespace dualgraph::reference
