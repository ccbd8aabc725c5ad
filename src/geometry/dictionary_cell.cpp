#include "geometry/dictionary_cell.hpp"

#include <algorithm>
#include <utility>

#include "geometry/integer_tableau.hpp"

namespace dualgraph {
namespace {

// How far inside its walls a point is put. These affect speed alone: a thin cell needs a small
// margin, and a far one a large margin, or the question goes to exact arithmetic.
constexpr double usual_margin = 0x1p-30;
constexpr std::array fresh_margins{0x1p-42, 0x1p-16, usual_margin};

}  // namespace

DictionaryCell::DictionaryCell(const Network& network, Chart chart)
    : chart_(std::move(chart)),
      hyperplanes_(network, chart_),
      crossing_(network, chart_, hyperplanes_),
      exact_(network, chart_, hyperplanes_),
      constraints_(chart_),
      scratch_(constraints_.stride()),
      combination_(constraints_.stride()),
      multipliers_(chart_.half_spaces.size() + network.neurons()) {
  const RoundedRows half_spaces(chart_.half_spaces);
  for (std::size_t index = 0; index < half_spaces.size(); ++index) {
    constraints_.push(half_spaces.row(index));
  }
  root_.point.resize(constraints_.stride());
  trial_.point.resize(constraints_.stride());
  root_.dictionary.reset(constraints_, chart_.columns(), usual_margin);
  decide(root_);
}

DictionaryCell::Fork& DictionaryCell::next_fork() {
  if (forks_.size() == walls_.size()) {
    for (State& state : forks_.emplace_back().sides) {
      state.point.resize(constraints_.stride());
    }
  }
  return forks_[walls_.size()];
}

Side DictionaryCell::side(std::size_t neuron) {
  Fork& fork = next_fork();
  fork.is_solved = {};
  fork.row_is_active = true;
  crossing_.set_touching(neuron, false);
  if (exact_.column_of(neuron) != 0) {
    return Side::both;
  }
  const State& parent = current();
  const bool may_be_nonzero = constraints_.push(hyperplanes_.rounded(neuron));
  const int sign =
      parent.has_point ? constraints_.sign_at(constraints_.size() - 1, parent.point) : 0;
  std::array proofs{Proof::no_interior, Proof::no_interior};
  for (const bool active : {false, true}) {
    if (sign == (active ? 1 : -1)) {
      proofs[static_cast<std::size_t>(active)] = Proof::has_interior;
    } else if (may_be_nonzero) {
      proofs[static_cast<std::size_t>(active)] = solve_side(fork, {neuron, active});
    }
  }
  constraints_.pop();
  if (proofs[0] == Proof::has_interior && proofs[1] == Proof::has_interior) {
    return Side::both;
  }
  crossing_.set_touching(neuron,
                         proofs[0] == Proof::no_interior || proofs[1] == Proof::no_interior);
  return proofs[1] == Proof::has_interior ? Side::active : Side::inactive;
}

/// Turns the last row of the constraints to one side of its neuron.
void DictionaryCell::face(Fork& fork, bool active) {
  if (std::exchange(fork.row_is_active, active) != active) {
    constraints_.negate_row(constraints_.size() - 1);
  }
}

Proof DictionaryCell::solve_side(Fork& fork, Wall wall) {
  State& state = fork.sides[static_cast<std::size_t>(wall.active)];
  face(fork, wall.active);
  state.dictionary.assign_with_row(current().dictionary, constraints_.row(constraints_.size() - 1));
  fork.is_solved[static_cast<std::size_t>(wall.active)] = true;
  walls_.push_back(wall);
  const Proof proof = decide(state);
  walls_.pop_back();
  return proof;
}

void DictionaryCell::push(std::size_t neuron, bool active) {
  Fork& fork = forks_[walls_.size()];
  const State& parent = current();
  State& state = fork.sides[static_cast<std::size_t>(active)];
  walls_.push_back({neuron, active});
  if (const std::size_t column = exact_.column_of(neuron); column != 0) {
    // No row has used this coordinate yet, so nothing changes but its meaning.
    if ((constraints_.orientation()[column] > 0) != active) {
      constraints_.negate_column(column);
    }
    state.dictionary.assign(parent.dictionary);
  } else {
    constraints_.restore();
    face(fork, active);
    if (fork.is_solved[static_cast<std::size_t>(active)]) {
      return;
    }
    state.dictionary.assign_with_row(parent.dictionary, constraints_.row(constraints_.size() - 1));
  }
  state.point = parent.point;
  state.has_point = parent.has_point;
}

void DictionaryCell::pop() {
  if (exact_.column_of(walls_.back().neuron) == 0) {
    constraints_.pop();
  }
  walls_.pop_back();
}

void DictionaryCell::find_neighbours(SignView signs, Neighbours& found) {
  std::size_t row = chart_.half_spaces.size();
  for (std::size_t wall = 0; wall < walls_.size(); ++wall) {
    const auto [neuron, active] = walls_[wall];
    // The last wall cut the cell that this one is half of.
    if (!active && (wall + 1 == walls_.size() || is_facet(wall, row))) {
      crossing_.add_neighbour(neuron, signs, found);
    }
    row += exact_.column_of(neuron) == 0 ? 1 : 0;
  }
}

bool DictionaryCell::is_facet(std::size_t wall, std::size_t row) {
  const std::size_t column = exact_.column_of(walls_[wall].neuron);
  if (column != 0 && !constraints_.uses_column(column)) {
    return true;
  }
  trial_.dictionary.assign(current().dictionary);
  column != 0 ? trial_.dictionary.reverse_coordinate(column) : trial_.dictionary.reverse_row(row);
  const auto reverse_wall = [&] {
    walls_[wall].active = !walls_[wall].active;
    column != 0 ? constraints_.negate_column(column) : constraints_.negate_row(row);
  };
  reverse_wall();
  const Proof proof = decide(trial_);
  reverse_wall();
  return proof == Proof::has_interior;
}

Proof DictionaryCell::decide(State& state) {
  Proof proof = propose_and_check(state);
  // A fresh start also sheds the drift of a long chain of pivots.
  for (std::size_t attempt = 0; proof == Proof::none && attempt < fresh_margins.size(); ++attempt) {
    state.dictionary.reset(constraints_, chart_.columns(), fresh_margins[attempt]);
    proof = propose_and_check(state);
  }
  state.has_point = proof == Proof::has_interior;
  if (proof == Proof::none) {
    proof = decide_exactly(state);
    state.dictionary.reset(constraints_, chart_.columns(), usual_margin);
  }
  return proof;
}

Proof DictionaryCell::propose_and_check(State& state) {
  const Dictionary::Outcome outcome = state.dictionary.solve(scratch_);
  has_multipliers_ = outcome == Dictionary::Outcome::infeasible;
  if (!has_multipliers_) {
    state.dictionary.get_point(state.point);
    return constraints_.contains(state.point) ? Proof::has_interior : Proof::none;
  }
  state.dictionary.get_multipliers(multipliers_);
  const Proof proof = constraints_.refute(multipliers_, combination_);
  if (proof != Proof::none) {
    return proof;
  }
  state.dictionary.get_tilted_multipliers(combination_, scratch_, multipliers_);
  return constraints_.refute(multipliers_, combination_);
}

Proof DictionaryCell::decide_exactly(const State& state) {
  ++exact_decisions_;
  const auto load = [&] {
    exact_.load(walls_);
    state.dictionary.get_basis(exact_.constraints, exact_.columns);
  };
  if (has_multipliers_) {
    // The few rows that floating point blames are usually enough.
    load();
    state.dictionary.get_multipliers(multipliers_);
    std::size_t kept = 0;
    for (std::size_t row = 0; row < exact_.constraints.size(); ++row) {
      if (multipliers_[row] > 0) {
        exact_.constraints[kept++] = exact_.constraints[row];
      }
    }
    exact_.constraints.resize(kept);
    if (!exact_.has_interior()) {
      return Proof::no_interior;
    }
  }
  load();
  return exact_.has_interior() ? Proof::has_interior : Proof::no_interior;
}

}  // namespace dualgraph
