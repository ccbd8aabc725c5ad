#include "cells/polyhedron.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

#include "arrangement/bottlenecks.hpp"
#include "cells/layer_projection.hpp"

namespace dualgraph {
namespace {

/// A row's error must be below the margin by which a program's point clears it.
constexpr int bits_for_programs = 33;

}  // namespace

Polyhedron::Polyhedron(const Network& network, Chart chart)
    : network_(network),
      chart_(std::move(chart)),
      hyperplanes_(network, chart_, bits_for_programs),
      system_(
          chart_.bounds(), [this] { return exact_constraints(chart_, hyperplanes_, walls_); },
          [this] { return projections(); }),
      neurons_(network.bits()) {
  const std::vector<Bottleneck> bottlenecks = find_bottlenecks(network);
  for (std::size_t layer = 0; layer < network.layers().size(); ++layer) {
    const Layer& neurons = network.layers()[layer];
    for (std::size_t neuron = neurons.first_neuron; neuron < neurons.end_neuron(); ++neuron) {
      // A nogood that outlived a window's winner would name functions that have changed.
      const std::size_t first = neurons.is_many_way
                                    ? network.choice(neurons, network.unit_of(neuron)).first_neuron
                                    : neurons.first_neuron;
      neurons_[neuron].group = neuron - (neuron - first) % Assumptions::most_neurons;
    }
    neurons_[neurons.first_neuron].starts_layer_of = neurons.width;
    if (!chart_.is_bounded() && bottlenecks[layer].exists) {
      bottlenecks_.emplace_back().layer = layer;
    }
  }
  const RoundedRows half_spaces(chart_.half_spaces);
  for (std::size_t index = 0; index < half_spaces.size(); ++index) {
    constraints().push(half_spaces.row(index));
  }
  add_fork();
  root_ = trial_ = system_.fresh_state();
  if (system_.decide(root_) != lp::Proof::has_interior) {
    refuse_flat_domain();
  }
}

void Polyhedron::add_fork() {
  for (State& state : forks_.emplace_back(std::make_unique<Fork>())->sides) {
    state.point.resize(constraints().stride());
  }
}

void Polyhedron::prepare(Fork& fork, std::size_t neuron) {
  fork.neuron = neuron;
  fork.column = chart_.column_of[neuron];
  fork.row = constraints().size();
  fork.side(false).is_solved = fork.side(true).is_solved = false;
  if (fork.column == 0) {
    State& parent = current();
    fork.row_faces_active = true;
    fork.is_zero = !constraints().push(hyperplanes_.rounded(neuron));
    fork.sign_at_point = parent.has_point ? constraints().sign_at(fork.row, parent.point) : 0;
    parent.dictionary.push(constraints().row(fork.row));
    parent.dictionary.pop();
    constraints().pop();
  }
}

/// Adds the row to the constraints and to the current dictionary.
void Polyhedron::add_row(Fork& fork, bool active) {
  constraints().restore();
  current().dictionary.restore();
  if (std::exchange(fork.row_faces_active, active) != active) {
    constraints().negate_row(fork.row);
    current().dictionary.reverse_last_row();
  }
}

/// The first neuron of a layer clears that layer's nogoods, since its functions may be new.
std::uint64_t Polyhedron::recall_refuted_sides(std::size_t neuron) {
  for (Neuron& later : std::span(neurons_).subspan(neuron, neurons_[neuron].starts_layer_of)) {
    later.nogoods.clear();
  }
  return neurons_[neuron].nogoods.refuted_sides(neuron, assumptions_for(neuron));
}

void Polyhedron::enter_window(const Choice& choice, SignView signs) {
  while (!walls_.empty() && walls_.back().neuron >= choice.first_neuron) {
    pop();
  }
  hyperplanes_.follow(signs);
  forks_[walls_.size()]->neuron = Coordinate::no_neuron;
  for (std::size_t neuron = choice.first_neuron; neuron < choice.end_neuron(); ++neuron) {
    neurons_[neuron].nogoods.clear();
  }
}

lp::Proof Polyhedron::test(Wall wall) {
  const std::uint64_t refuted =
      forks_[walls_.size()]->neuron == wall.neuron ? 0 : recall_refuted_sides(wall.neuron);
  lp::Proof proof = lp::Proof::empty_closure;
  if (refuted == 0) {
    proof = solve_side(wall);
  } else if (refuted != Assumptions::side(wall.neuron, wall.active)) {
    proof = lp::Proof::has_interior;
  }
  if (proof != lp::Proof::has_interior) {
    remember_side({wall.neuron, !wall.active});
  }
  return proof;
}

lp::Proof Polyhedron::solve_side(Wall wall) {
  Fork& fork = fork_at(wall.neuron);
  State& parent = current();
  if (fork.has_point_on(wall.active)) {
    return lp::Proof::has_interior;
  }
  if (fork.is_zero) {
    return lp::Proof::no_interior;
  }
  State& state = fork.side(wall.active);
  if (state.is_solved && state.has_point) {
    return lp::Proof::has_interior;
  }
  add_row(fork, wall.active);
  state.dictionary.assign(parent.dictionary);
  parent.dictionary.pop();
  neuron_in_question_ = wall.neuron;
  walls_.push_back(wall);
  const lp::Proof proof = system_.decide(state);
  walls_.pop_back();
  constraints().pop();
  if (proof == lp::Proof::empty_closure) {
    remember_nogood(wall);
  }
  return proof;
}

void Polyhedron::push(Wall wall) {
  Fork& fork = fork_at(wall.neuron);
  State& parent = current();
  if (fork.column == 0) {
    add_row(fork, wall.active);
  } else {
    orient(fork.column, wall.active);
  }
  fork.state = fork.has_point_on(wall.active) ? &parent : &fork.side(wall.active);
  if (fork.state != &parent) {
    if (!fork.state->is_solved) {
      fork.state->dictionary.assign(parent.dictionary);
      fork.state->has_point = false;
    }
    parent.dictionary.pop();
  }
  add_wall(fork, wall);
}

/// No row has used this coordinate yet, so nothing changes but its meaning.
void Polyhedron::orient(std::size_t column, bool active) {
  if ((constraints().orientation()[column] > 0) != active) {
    constraints().negate_column(column);
  }
}

void Polyhedron::add_wall(Fork& fork, Wall wall) {
  fork.push_number = ++pushes_;
  fork.assumptions = assumptions_for(wall.neuron);
  fork.assumptions.sides |= Assumptions::side(wall.neuron, wall.active);
  fork.clearance.reset();
  fork.redundant_within = {};
  walls_.push_back(wall);
  remember_side(wall);
  if (forks_.size() == walls_.size()) {
    add_fork();
  }
  forks_[walls_.size()]->neuron = Coordinate::no_neuron;
}

void Polyhedron::pop() {
  assert(!walls_.empty());
  walls_.pop_back();
  Fork& fork = *forks_[walls_.size()];
  fork.push_number = 0;  // A wall that is only being tested must not pass for this one.
  if (fork.column == 0) {
    constraints().pop();
    if (fork.state == &current()) {
      fork.state->dictionary.pop();
    }
  }
}

void Polyhedron::follow(std::span<const Wall> walls) {
  const std::size_t shared = std::ranges::mismatch(walls_, walls).in2 - walls.begin();
  while (walls_.size() > shared) {
    pop();
  }
  for (const Wall wall : walls.subspan(shared)) {
    push(wall);
  }
}

void Polyhedron::assign(std::span<const Wall> walls) {
  walls_.clear();
  while (constraints().size() > chart_.half_spaces.size()) {
    constraints().pop();
  }
  for (const Wall wall : walls) {
    Fork& fork = *forks_[walls_.size()];
    fork.column = chart_.column_of[wall.neuron];
    fork.row = constraints().size();
    fork.state = &root_;
    if (fork.column != 0) {
      orient(fork.column, wall.active);
    } else if (constraints().push(hyperplanes_.rounded(wall.neuron)); !wall.active) {
      constraints().negate_row(fork.row);
    }
    add_wall(fork, wall);
  }
  for (ProjectedLayer& bottleneck : bottlenecks_) {
    bottleneck.cell = {};
  }
  root_ = system_.fresh_state();
}

/// The sides are the last walls, as far back as they are in the neuron's group.
Assumptions Polyhedron::assumptions_for(std::size_t neuron) const {
  if (!walls_.empty() && neurons_[walls_.back().neuron].group == neurons_[neuron].group) {
    return forks_[walls_.size() - 1]->assumptions;
  }
  return {.context = ancestor(walls_.size()).push};
}

void Polyhedron::remember_side(Wall wall) {
  neurons_[wall.neuron].decided_within = ancestor(walls_.size());
  neurons_[wall.neuron].is_active = wall.active;
}

void Polyhedron::remember_nogood(Wall refuted) {
  Assumptions nogood{assumptions_for(refuted.neuron).context,
                     Assumptions::side(refuted.neuron, refuted.active)};
  for (std::size_t depth = walls_.size(); ancestor(depth).push != nogood.context; --depth) {
    const Wall wall = walls_[depth - 1];
    const auto is_needed = static_cast<std::uint64_t>(was_needed(*forks_[depth - 1]));
    nogood.sides |= is_needed * Assumptions::side(wall.neuron, wall.active);
  }
  neurons_[refuted.neuron].nogoods.add(nogood);
}

/// The multipliers that refuted a facet do so again in every cell that has all their rows.
void Polyhedron::remember_redundancy(std::size_t wall) {
  std::size_t deepest = walls_.size() - 1;
  while (deepest > wall && !was_needed(*forks_[deepest])) {
    --deepest;
  }
  forks_[wall]->redundant_within = ancestor(deepest + 1);
}

std::span<lp::Projection* const> Polyhedron::projections() {
  projections_.clear();
  for (ProjectedLayer& bottleneck : bottlenecks_) {
    if (network_.layers()[bottleneck.layer].end_neuron() > neuron_in_question_) {
      break;
    }
    if (!is_within(bottleneck.cell)) {
      project(bottleneck);
    }
    if (bottleneck.projection) {
      projections_.push_back(&*bottleneck.projection);
    }
  }
  return projections_;
}

/// It uses only the signs that this polyhedron has proved, since a caller may mean a smaller cell.
void Polyhedron::project(ProjectedLayer& bottleneck) {
  const Layer& layer = network_.layers()[bottleneck.layer];
  const std::size_t depth =
      std::ranges::count_if(walls_, [&](Wall wall) { return wall.neuron < layer.end_neuron(); });
  bottleneck.cell = ancestor(depth);
  std::vector<std::optional<bool>> signs;
  for (const Neuron& neuron : std::span(neurons_).subspan(layer.first_neuron, layer.width)) {
    signs.push_back(is_within(neuron.decided_within) ? std::optional(neuron.is_active)
                                                     : std::nullopt);
  }
  bottleneck.projection =
      project_onto_layer(network_, layer, signs, hyperplanes_, constraints(), forks_[depth]->row);
}

/// Whether the cell's point, mirrored in a coordinate, is proved to be inside all other walls.
bool Polyhedron::can_mirror_point(std::size_t column) {
  const State& state = current();
  std::optional<double>& clearance = forks_[walls_.size() - 1]->clearance;
  if (state.has_point && !clearance) {
    clearance = constraints().clearance(state.point);
  }
  return clearance && constraints().allows_mirroring(column, state.point[column], *clearance);
}

bool Polyhedron::is_facet(std::size_t wall) {
  assert(wall < walls_.size());
  const std::size_t column = forks_[wall]->column;
  if (column != 0 && (constraints().column_sizes()[column] == 0 || can_mirror_point(column))) {
    return true;
  }
  return !is_within(forks_[wall]->redundant_within) && solve_facet(wall);
}

bool Polyhedron::solve_facet(std::size_t wall) {
  const std::uint64_t exact_before = exact_decisions();
  const lp::Proof proof = decide_reversed({&wall, 1});
  if (proof != lp::Proof::has_interior && exact_decisions() == exact_before) {
    remember_redundancy(wall);
  }
  return proof == lp::Proof::has_interior;
}

lp::Proof Polyhedron::decide_reversed(std::span<const std::size_t> walls) {
  neuron_in_question_ = walls.empty() ? 0 : walls_[std::ranges::min(walls)].neuron;
  State& state = current();
  if (!state.is_solved) {
    system_.decide(state);
    forks_[walls_.size()]->neuron = Coordinate::no_neuron;  // Its row was not pivoted.
  }
  trial_.dictionary.assign(state.dictionary);
  const auto reverse_walls = [&] {
    for (const std::size_t wall : walls) {
      const Fork& fork = *forks_[wall];
      walls_[wall].active = !walls_[wall].active;
      fork.column != 0 ? constraints().negate_column(fork.column)
                       : constraints().negate_row(fork.row);
    }
  };
  for (const std::size_t wall : walls) {
    const Fork& fork = *forks_[wall];
    fork.column != 0 ? trial_.dictionary.reverse_coordinate(fork.column)
                     : trial_.dictionary.reverse_row(fork.row);
  }
  reverse_walls();
  const lp::Proof proof = system_.decide(trial_);
  reverse_walls();
  return proof;
}

}  // namespace dualgraph
