#include "cells/zonotope_section.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

namespace dualgraph {

ZonotopeSection::ZonotopeSection(Zonotope zonotope, const Chart& chart, Hyperplanes& hyperplanes)
    : zonotope_(std::move(zonotope)),
      chart_(chart),
      hyperplanes_(hyperplanes),
      preimages_(zonotope_),
      simplex_(zonotope_),
      ranges_{simd::Array<double>(zonotope_.stride()), simd::Array<double>(zonotope_.stride())},
      root_{{preimages_.shape(), zonotope_.dimension()}, simd::Array<double>(zonotope_.stride())},
      trial_(root_),
      combination_(zonotope_.stride()) {
  for (std::size_t column = 1; column < chart.columns(); ++column) {
    ranges_.bounds[column] = zonotope_.origin(column);
  }
}

/// The sign of a row all over the cube of the clearance around a point, or 0. Twice the clearance
/// also covers the rounding of the sum.
int ZonotopeSection::sign_around(const Fork& fork, std::span<const double> point) {
  simd::Doubles sum{};
  for (std::size_t at = 0; at < point.size(); at += simd::lanes) {
    sum += simd::load(&fork.row[at]) * simd::load(&point[at]);
  }
  const double value = simd::sum(sum);
  const double slack = fork.error + 2 * Zonotope::clearance;
  return static_cast<int>(value > slack) - static_cast<int>(value < -slack);
}

/// Whether the cube around the point is within the rows' walls, and reaches the right side of the
/// coordinates'. Those that it also crosses are facets.
DUALGRAPH_KERNEL bool ZonotopeSection::check_walls(Witness& witness) const {
  constexpr double reach = Zonotope::clearance / 2;
  simd::Integers misses{};
  simd::Integers crossed{};
  for (std::size_t at = 0; at < witness.point.size(); at += simd::lanes) {
    const simd::Integers is_wall = lanes_of(inactive_ | active_, at);
    const simd::Doubles depths = simd::load(&ranges_.signs[at]) *
                                 (simd::load(&witness.point[at]) - simd::load(&ranges_.bounds[at]));
    misses |= is_wall & ~(depths > -reach);
    crossed |= is_wall & (depths < reach) & (simd::Integers{1, 2, 4, 8} << at);
  }
  witness.facets = simd::joined(crossed);
  bool holds = !simd::any(misses);
  for (const Fork* fork : rows_) {
    holds &= sign_around(*fork, witness.point) == ranges_.signs[fork->variable];
  }
  return holds;
}

/// Farkas's lemma: whether the walls' combination is negative all over the zonotope. Multipliers of
/// the wrong sign are left out. The slack bounds the rows' errors and the rounding of the sums, as
/// no row exceeds 1 in size. It is doubled for its own rounding, its floor covers underflow,
/// and its ceiling rules out overflow.
DUALGRAPH_KERNEL bool ZonotopeSection::check_multipliers() {
  const double rounding = sum_error(walls_.size() + combination_.size());
  simd::Doubles constants{};
  simd::Doubles sizes{};
  for (std::size_t at = 0; at < combination_.size(); at += simd::lanes) {
    const simd::Doubles all = simd::load(&multipliers_[at]);
    const simd::Integers counts =
        lanes_of(inactive_ | active_, at) & (all * simd::load(&ranges_.signs[at]) > 0);
    const simd::Doubles multipliers = simd::without(~counts, all);
    const simd::Doubles products =
        multipliers * simd::without(~counts, simd::load(&ranges_.bounds[at]));
    simd::store(&combination_[at], multipliers);
    constants -= products;
    sizes += simd::abs(multipliers) + simd::abs(products);
  }
  double slack = error_floor + simd::sum(sizes) * rounding;
  for (const Fork* fork : rows_) {
    if (const double multiplier = multipliers_[fork->variable];
        multiplier * ranges_.signs[fork->variable] > 0) {
      simd::add_scaled(combination_, multiplier, fork->row);
      slack += std::abs(multiplier) * (fork->error + rounding);
    }
  }
  combination_[0] += simd::sum(constants) + 2 * slack;
  return slack < 1 / error_floor && zonotope_.is_negative(combination_);
}

/// A row is asked to clear its wall by more than `sign_around` needs.
void ZonotopeSection::set_range(const Fork& fork, bool active) {
  const double sign = active ? 1 : -1;
  ranges_.signs[fork.variable] = sign;
  if (!is_coordinate(fork.variable)) {
    ranges_.bounds[fork.variable] = sign * (fork.error + 32 * Zonotope::clearance);
  }
}

void ZonotopeSection::push(Wall wall) {
  Fork& fork = *forks_[walls_.size()];
  fork.push_number = ++pushes_;
  fork.deepest_implying_push = 0;
  if (is_coordinate(fork.variable)) {
    (wall.active ? active_ : inactive_) |= CoordinateSet{1} << fork.variable;
  } else {
    rows_.push_back(&fork);
  }
  set_range(fork, wall.active);
  walls_.push_back(wall);
  if (fork.sign_at_point != (wall.active ? 1 : -1)) {
    current_ = &fork.side(wall.active);
  }
}

void ZonotopeSection::pop() {
  assert(!walls_.empty());
  const Fork& fork = *forks_[walls_.size() - 1];
  if (is_coordinate(fork.variable)) {
    (walls_.back().active ? active_ : inactive_) ^= CoordinateSet{1} << fork.variable;
  } else {
    rows_.pop_back();
  }
  ranges_.signs[fork.variable] = 0;
  walls_.pop_back();
  current_ = fork.parent;
}

void ZonotopeSection::add_fork() {
  forks_.push_back(std::make_unique<Fork>(Fork{.row = combination_, .sides = {root_, root_}}));
  multipliers_.resize(simd::padded(chart_.columns() + forks_.size()));
  ranges_.bounds.resize(multipliers_.size());
  ranges_.signs.resize(multipliers_.size());
}

ZonotopeSection::Fork& ZonotopeSection::fork_at(std::size_t neuron) {
  if (forks_.size() == walls_.size()) {
    add_fork();
  }
  Fork& fork = *forks_[walls_.size()];
  fork.parent = current_;
  fork.variable = chart_.column_of[neuron];
  if (fork.variable == 0) {
    fork.variable = variables() + 1;
    fork.error = zonotope_.convert(hyperplanes_.rounded(neuron), fork.row);
    fork.sign_at_point = current_->is_proved ? sign_around(fork, current_->point) : 0;
  } else {
    // The inactive side gets a point of its own, on the wall.
    const double depth = current_->point[fork.variable] - ranges_.bounds[fork.variable];
    fork.sign_at_point = current_->is_proved && depth > 0 ? 1 : 0;
  }
  return fork;
}

std::array<lp::Proof, 2> ZonotopeSection::test(std::size_t neuron) {
  Fork& fork = fork_at(neuron);
  const auto test_side = [&](bool active) {
    if (fork.sign_at_point == (active ? 1 : -1)) {
      return lp::Proof::has_interior;
    }
    push({neuron, active});
    const lp::Proof proof =
        decide(fork.side(active), *fork.parent, inactive_ & ~fork.parent->unpinned);
    pop();
    return proof;
  };
  return {test_side(false), test_side(true)};
}

lp::Proof ZonotopeSection::test_beyond(std::size_t wall) {
  assert(wall < walls_.size());
  const Fork& fork = *forks_[wall];
  if (current_->is_proved && has_coordinate(current_->facets, fork.variable)) {
    return lp::Proof::has_interior;
  }
  if (fork.deepest_implying_wall < walls_.size() &&
      forks_[fork.deepest_implying_wall]->push_number == fork.deepest_implying_push) {
    return lp::Proof::empty_closure;
  }
  const lp::Proof proof = test_beyond({&wall, 1});
  if (proof == lp::Proof::empty_closure) {
    remember_redundancy(wall);
  }
  return proof;
}

lp::Proof ZonotopeSection::test_beyond(std::span<const std::size_t> walls) {
  for (const std::size_t wall : walls) {
    set_range(*forks_[wall], !walls_[wall].active);
  }
  const lp::Proof proof = decide(trial_, *current_, 0);
  for (const std::size_t wall : walls) {
    set_range(*forks_[wall], walls_[wall].active);
  }
  return proof;
}

/// The multipliers that refuted a facet do so again in every cell that has all their walls.
void ZonotopeSection::remember_redundancy(std::size_t wall) {
  std::size_t deepest = walls_.size() - 1;
  while (deepest > wall && multipliers_[forks_[deepest]->variable] == 0) {
    --deepest;
  }
  forks_[wall]->deepest_implying_wall = deepest;
  forks_[wall]->deepest_implying_push = forks_[deepest]->push_number;
}

lp::Proof ZonotopeSection::decide(Witness& witness, const Witness& start, CoordinateSet pinned) {
  using enum PreimageSearch::Location;
  const bool has_point = project(witness, start, pinned) == Feasibility::feasible;
  const auto location = has_point ? preimages_.search(witness.point) : outside;
  witness.is_proved = location == inside && check_walls(witness);
  witness.unpinned = inactive_ & ~pinned;
  if (witness.is_proved) {
    return lp::Proof::has_interior;
  }
  witness.nearest.get_multipliers(multipliers_);
  if (check_multipliers()) {
    return lp::Proof::empty_closure;
  }
  if (const CoordinateSet costly = location == outside ? costly_pins(pinned) : 0; costly != 0) {
    return decide(witness, start, pinned & ~costly);
  }
  if (has_point) {
    return decide_by_simplex(witness, pinned);
  }
  // A fresh start also drops the rounding errors of a long chain of pivots.
  witness.nearest = root_.nearest;
  return lp::Proof::none;
}

Feasibility ZonotopeSection::project(Witness& witness, const Witness& start, CoordinateSet pinned) {
  NearestPoint& nearest = witness.nearest;
  nearest.assign(start.nearest, variables());
  for (const Fork* fork : std::span(rows_).subspan(nearest.variables() - zonotope_.dimension())) {
    nearest.append(fork->row);
  }
  const Feasibility found = nearest.solve(ranges_, pinned);
  nearest.get_point(witness.point);
  return found;
}

/// The pinned coordinates that push the point furthest from the centre. Their multipliers have the
/// sign that a wall's cannot have.
CoordinateSet ZonotopeSection::costly_pins(CoordinateSet pinned) const {
  double most = 0;
  for (std::size_t column = 1; column <= zonotope_.dimension(); ++column) {
    most = std::max(most, has_coordinate(pinned, column) ? multipliers_[column] : 0);
  }
  CoordinateSet costly = 0;
  for (std::size_t column = 1; column <= zonotope_.dimension(); ++column) {
    costly |= static_cast<CoordinateSet>(multipliers_[column] > 0.75 * most) << column;
  }
  return costly & pinned;
}

lp::Proof ZonotopeSection::decide_by_simplex(Witness& witness, CoordinateSet pinned) {
  simplex_.reset(preimages_.unclipped_inputs());
  for (const Fork* fork : rows_) {
    simplex_.append(fork->row);
  }
  if (simplex_.solve(ranges_, pinned) != Feasibility::feasible) {
    simplex_.get_multipliers(multipliers_);
    return check_multipliers() ? lp::Proof::empty_closure : lp::Proof::none;
  }
  witness.is_proved =
      zonotope_.prove_point(simplex_.face(), simplex_.free_inputs(), witness.point) &&
      check_walls(witness);
  witness.unpinned |= pinned & ~witness.facets;
  return witness.is_proved ? lp::Proof::has_interior : lp::Proof::none;
}

}  // namespace dualgraph
