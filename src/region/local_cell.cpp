#include "region/local_cell.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

#include "arrangement/stable_neurons.hpp"

namespace dualgraph {
namespace {

/// In this many dimensions or fewer, only a small part of the neurons are walls.
constexpr std::size_t few_dimensions = 16;
constexpr double most_dictionary_entries = 0x1p28;

}  // namespace

bool LocalCell::fits_in_memory(std::size_t walls, const Domain& domain) {
  const auto neurons = static_cast<double>(walls);
  return domain.dimension() <= few_dimensions ||
         neurons * neurons * static_cast<double>(domain.dimension()) <= most_dictionary_entries;
}

LocalCell::LocalCell(const Network& network, Chart chart)
    : network_(network),
      neurons_(network.bits()),
      polyhedron_(network, std::move(chart)),
      crossing_(network, polyhedron_.chart(), polyhedron_.hyperplanes()),
      signs_(words_for(neurons_)) {}

void LocalCell::enter_region(SignView pattern, std::size_t neurons) {
  assert(neurons <= neurons_);
  SignVector wanted(pattern.begin(), pattern.end());
  wanted.resize(signs_.size());
  std::size_t shared = std::min({in_order_, neurons, first_difference(signs_, wanted)});
  if (const auto choice = shared < neurons ? many_way_choice(network_, shared) : std::nullopt) {
    shared = choice->first_neuron;
  }
  rewind(shared);
  signs_ = std::move(wanted);
  polyhedron_.hyperplanes().follow(signs_);
  if (const std::size_t stray = stray_bit(network_, signs_).value_or(neurons); stray < neurons) {
    refuse_pattern(stray);
  }
  for (; in_order_ < neurons; ++in_order_) {
    if (const auto choice = many_way_choice(network_, in_order_);
        choice && choice->first_neuron == in_order_) {
      polyhedron_.enter_window(*choice, signs_);
    }
    if (!narrow({in_order_, is_active(signs_, in_order_)})) {
      refuse_pattern(in_order_);
    }
  }
}

std::optional<std::size_t> LocalCell::enter_winner(const Choice& choice, std::size_t winner) {
  rewind(choice.first_neuron);
  choice.set_winner(signs_, winner);
  polyhedron_.enter_window(choice, signs_);
  for (std::size_t neuron = choice.first_neuron; neuron < choice.end_neuron(); ++neuron) {
    if (!narrow({neuron, choice.is_active_under(neuron, winner)})) {
      return choice.rival(neuron, winner);
    }
  }
  return std::nullopt;
}

Side LocalCell::side_of(std::size_t neuron) {
  if (const std::optional<Side> implied = crossing_.implied_side(neuron)) {
    return *implied;
  }
  const Side stable = side_on_box(polyhedron_.chart(), polyhedron_.hyperplanes().rounded(neuron));
  return stable != Side::both ? crossing_.note_stable(neuron, stable)
                              : crossing_.classify(neuron, polyhedron_.test({neuron, false}),
                                                   polyhedron_.test({neuron, true}));
}

bool LocalCell::narrow(Wall wall) {
  assert(wall.neuron >= in_order_ && wall.neuron < neurons_);
  const Side side = side_of(wall.neuron);
  if (side == (wall.active ? Side::inactive : Side::active)) {
    return false;
  }
  set_active(signs_, wall.neuron, wall.active);
  has_cut_.push_back(side == Side::both);
  if (side == Side::both) {
    polyhedron_.push(wall);
  }
  return true;
}

void LocalCell::rewind(std::size_t decided) {
  for (; has_cut_.size() > decided; has_cut_.pop_back()) {
    if (has_cut_.back()) {
      polyhedron_.pop();
    }
  }
  in_order_ = std::min(in_order_, decided);
}

}  // namespace dualgraph
