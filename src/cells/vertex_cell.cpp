#include "cells/vertex_cell.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <utility>

namespace dualgraph {
namespace {

constexpr std::size_t no_owner = std::numeric_limits<std::size_t>::max();

}  // namespace

VertexCell::VertexCell(const Network& network, const Domain& domain, Chart chart,
                       bool keeps_vertices)
    : network_(network),
      layers_(network.layers()),
      bottlenecks_(find_bottlenecks(network)),
      fallback_(network, std::move(chart)),
      chart_(make_centred_chart(network, domain)),
      hyperplanes_(network, chart_),
      crossing_(network, chart_, hyperplanes_),
      subdivision_(network, chart_, hyperplanes_, keeps_vertices),
      root_(subdivision_.restart()),
      found_signs_(words_for(network.bits())) {
  owners_.fill(no_owner);
  forks_.push_back(std::make_unique<Fork>());
  move_to_top();
}

void VertexCell::move_to_top() {
  if (walls_.empty()) {
    current_ = root_;
  } else {
    Fork& fork = *forks_[walls_.size() - 1];
    current_ = fork.has_parts ? &fork.parts[walls_.back().active ? 1 : 0] : nullptr;
  }
}

void VertexCell::enter_layer(std::size_t layer, SignView signs) {
  hyperplanes_.follow(signs);
  fallback_.hyperplanes().follow(signs);
  subdivision_.planes().enter_layer(layer);
  if (layer == 0) {
    subdivision_.restart();
    crossing_.clear_from(0);
  } else if (current_ != nullptr && bottlenecks_[layer - 1].exists) {
    note_bottleneck_zeros(layer - 1, signs);
  }
}

void VertexCell::enter_window(const Choice& choice, SignView signs) {
  hyperplanes_.follow(signs);
  fallback_.enter_window(choice, signs);
  const std::size_t layer = hyperplanes_.layer_of(choice.first_neuron);
  subdivision_.planes().enter_layer(layer);
  subdivision_.follow_winners(layers_[layer], signs);
  crossing_.clear_from(choice.first_neuron);
}

/// The facets of all the neurons of a layer that pass anything on, if each of them is a facet.
std::optional<FacetSet> VertexCell::facets_of_output(const Layer& layer, SignView signs) {
  const auto& slopes = std::get<Rectifier>(network_.nodes()[layer.node].operation).slopes;
  FacetSet found = 0;
  for (std::size_t neuron = layer.first_neuron; neuron < layer.end_neuron(); ++neuron) {
    if (is_active(signs, neuron) || slopes[neuron - layer.first_neuron] != 0) {
      const FacetSet facet =
          subdivision_.planes().find(static_cast<PlaneId>(neuron), current_->facets);
      if (facet == 0) {
        return std::nullopt;
      }
      found |= facet;
    }
  }
  return found;
}

/// Every later neuron is zero at a vertex where a bottleneck puts out nothing and no bias counts.
void VertexCell::note_bottleneck_zeros(std::size_t layer, SignView signs) {
  const bool needs_infinity = bottlenecks_[layer].has_later_biases;
  if (needs_infinity && chart_.is_bounded()) {
    return;
  }
  if (const std::optional<FacetSet> facets = facets_of_output(layers_[layer], signs)) {
    subdivision_.zero_later_planes(*current_, *facets, needs_infinity);
  }
}

std::size_t VertexCell::settle(std::size_t neuron, std::span<Word> signs) {
  if (current_ == nullptr || chart_.column_of[neuron] != 0) {
    return neuron;
  }
  if (neuron >= subdivision_.batch_of(*current_).end) {
    const std::size_t layer = hyperplanes_.layer_of(neuron);
    if (layers_[layer].is_many_way) {
      return settle_windows(layer, neuron, signs);
    }
    // A neuron that is a coordinate moves a vertex, so a batch stops before it.
    std::size_t end = layer == 0 && !chart_.is_bounded() ? neuron : layers_[layer].end_neuron();
    while (end < layers_[layer].end_neuron() && chart_.column_of[end] == 0) {
      ++end;
    }
    open_batch(neuron, end, signs);
  }
  return settle_columns(signs);
}

/// Skips the windows that are proved to have the same winner as in the previous cell, as most do.
std::size_t VertexCell::settle_windows(std::size_t layer, std::size_t neuron, SignView signs) {
  const Layer& windows = layers_[layer];
  hyperplanes_.follow(signs);
  subdivision_.follow_winners(windows, signs);
  const std::size_t open = subdivision_.first_unconfirmed(*current_, windows, neuron,
                                                          hyperplanes_.comparisons(layer), signs);
  return open == windows.end_neuron()
             ? open
             : network_.choice(windows, network_.unit_of(open)).first_neuron;
}

void VertexCell::open_batch(std::size_t neuron, std::size_t end, std::span<Word> signs) {
  const std::size_t layer = hyperplanes_.layer_of(neuron);
  subdivision_.open_batch(*current_, hyperplanes_.rounded_layer(layer),
                          static_cast<PlaneId>(layers_[layer].first_neuron),
                          static_cast<PlaneId>(neuron), static_cast<PlaneId>(end), signs);
}

std::size_t VertexCell::settle_columns(std::span<Word> signs) {
  Polytope& polytope = *current_;
  const Batch& batch = subdivision_.batch_of(polytope);
  for (; polytope.column < batch.columns; ++polytope.column) {
    if ((polytope.open >> polytope.column & 1U) != 0) {
      return batch.planes[polytope.column];
    }
    set_active(signs, batch.planes[polytope.column],
               (polytope.positive >> polytope.column & 1U) != 0);
  }
  return batch.end;
}

/// The zeros of a neuron that does not cut make a face. That is a facet if it lies in no other.
void VertexCell::note_zeros(const Polytope& polytope, std::size_t neuron) {
  FacetSet face = polytope.facets;
  for (std::size_t vertex = 0; vertex < polytope.size; ++vertex) {
    if ((polytope.signs[vertex] & either_in(ColumnSet{1} << polytope.column)) == 0) {
      face &= polytope.incidences[vertex];
    }
  }
  if (face == 0) {
    crossing_.note_vanishing(neuron, Crossing::every_facet);
  } else if (const std::size_t wall = owners_[std::countr_zero(face)];
             std::has_single_bit(face) && wall != no_owner) {
    crossing_.note_vanishing(neuron, walls_[wall].neuron);
  }
}

Side VertexCell::side(std::size_t neuron) {
  const bool is_in_window = layers_[hyperplanes_.layer_of(neuron)].is_many_way;
  if (const std::optional<Side> implied = crossing_.implied_side(neuron)) {
    if (current_ != nullptr && !is_in_window) {
      ++current_->column;
    }
    return *implied;
  }
  // The next winner has other functions, so each neuron of a window is a batch of its own.
  if (is_in_window && current_ != nullptr) {
    open_batch(neuron, neuron + 1, found_signs_);
    if (settle_columns(found_signs_) > neuron) {
      return is_active(found_signs_, neuron) ? Side::active : Side::inactive;
    }
  }
  Fork& fork = *forks_[walls_.size()];
  fork.has_parts = current_ != nullptr;
  if (current_ == nullptr) {
    fallback_.follow(walls_);
    return crossing_.classify(neuron, fallback_.test({neuron, false}),
                              fallback_.test({neuron, true}));
  }
  if (const std::size_t column = chart_.column_of[neuron]; column != 0) {
    subdivision_.reflect(*current_, column, fork);
  } else {
    assert(subdivision_.batch_of(*current_).planes[current_->column] == neuron);
    const Position position = subdivision_.locate(*current_);
    if (!position.reaches(false) || !position.reaches(true)) {
      if (position.has_zeros) {
        note_zeros(*current_, neuron);
      }
      ++current_->column;
      return position.reaches(true) ? Side::active : Side::inactive;
    }
    fork.has_parts = subdivision_.cut(*current_, position, fork);
  }
  return Side::both;
}

void VertexCell::push(std::size_t neuron, bool active) {
  Fork& fork = *forks_[walls_.size()];
  if (fork.has_parts) {
    subdivision_.return_to(fork);
    fork.earlier_owner = std::exchange(owners_[fork.bit], walls_.size());
    fork.earlier_plane =
        std::exchange(subdivision_.planes().at(fork.bit), static_cast<PlaneId>(neuron));
  }
  if (chart_.column_of[neuron] != 0) {
    subdivision_.planes().orient(chart_.column_of[neuron], active);
  }
  crossing_.clear_from(neuron);
  walls_.push_back({neuron, active});
  if (forks_.size() == walls_.size()) {
    forks_.push_back(std::make_unique<Fork>());
  }
  move_to_top();
}

void VertexCell::pop() {
  assert(!walls_.empty());
  if (const std::size_t column = chart_.column_of[walls_.back().neuron]; column != 0) {
    subdivision_.planes().orient(column, true);
  }
  walls_.pop_back();
  const Fork& fork = *forks_[walls_.size()];
  if (fork.has_parts) {
    owners_[fork.bit] = fork.earlier_owner;
    subdivision_.planes().at(fork.bit) = fork.earlier_plane;
  }
  move_to_top();
}

bool VertexCell::is_facet(std::size_t wall) {
  if (current_ == nullptr) {
    fallback_.follow(walls_);
    return fallback_.is_facet(wall);
  }
  const std::size_t bit = forks_[wall]->bit;
  return (current_->facets >> bit & 1U) != 0 && owners_[bit] == wall;
}

/// A ridge lies in just two facets, and any smaller face in more.
bool VertexCell::have_common_ridge(std::span<const std::size_t> walls) {
  FacetSet chosen = 0;
  for (const std::size_t wall : walls) {
    chosen |= is_facet(wall) ? FacetSet{1} << forks_[wall]->bit : 0;
  }
  FacetSet shared = ~FacetSet{0};
  for (const FacetSet on : std::span(current_->incidences).first(current_->size)) {
    shared &= (on & chosen) == chosen ? on & current_->facets : shared;
  }
  return shared == chosen;
}

// The ridge may lie at infinity, or on a border of the domain that only touches the cell.
bool VertexCell::has_interior_beyond(std::span<const std::size_t> walls) {
  if (current_ != nullptr) {
    const bool meet = have_common_ridge(walls);
    if (!meet || (chart_.is_bounded() && !current_->may_have_contacts)) {
      return meet;
    }
  }
  fallback_.follow(walls_);
  return fallback_.has_interior_beyond(walls);
}

void VertexCell::find_neighbours(SignView signs, Neighbours& found) {
  if (current_ == nullptr || !crossing_.has_only_flips()) {
    crossing_.add_neighbours(
        walls_, [this](std::size_t wall) { return is_facet(wall); }, signs, found);
    return;
  }
  // The same for the usual case, without the branches, which could not be predicted.
  std::size_t count = found.flips.size();
  found.flips.resize(count + walls_.size());
  for (std::size_t wall = 0; wall < walls_.size(); ++wall) {
    const std::size_t bit = forks_[wall]->bit;
    found.flips[count] = static_cast<std::uint32_t>(walls_[wall].neuron);
    count += (current_->facets >> bit) & std::size_t{owners_[bit] == wall} &
             std::size_t{!walls_[wall].active};
  }
  found.flips.resize(count);
}

}  // namespace dualgraph
