// A cell in half-space representation, with one warm-started dictionary handed down the search
// tree. Every question asks `lp::System` whether an open polyhedron is empty: the cell with one
// more wall, or, to find a facet, the cell with one wall reversed.
#pragma once

#include <array>
#include <limits>
#include <memory>
#include <optional>
#include <vector>

#include "arrangement/walls.hpp"
#include "cells/nogoods.hpp"
#include "lp/system.hpp"

namespace dualgraph {

class Polyhedron {
 public:
  Polyhedron(const Network& network, Chart chart);
  Polyhedron(const Polyhedron&) = delete;
  Polyhedron& operator=(const Polyhedron&) = delete;

  [[nodiscard]] const Chart& chart() const { return chart_; }
  /// The caller keeps these following the signs of the layers before any wall that it names. If
  /// those signs change while the walls stay, it must test the layer's first neuron again.
  [[nodiscard]] Hyperplanes& hyperplanes() { return hyperplanes_; }
  [[nodiscard]] std::span<const Wall> walls() const { return walls_; }
  [[nodiscard]] std::uint64_t exact_decisions() const { return system_.exact_decisions(); }

  /// Follows the signs, which give a window's neurons new functions, and pops any walls from there
  /// on.
  void enter_window(const Choice& choice, SignView signs);

  /// Whether the part of the cell on one side of a neuron has an interior. Never Proof::none.
  lp::Proof test(Wall wall);
  bool is_facet(std::size_t wall);
  /// Whether the cell would have an interior with all these walls reversed.
  bool has_interior_beyond(std::span<const std::size_t> walls) {
    return decide_reversed(walls) == lp::Proof::has_interior;
  }

  /// The wall must leave an interior, but need not have been tested.
  void push(Wall wall);
  void pop();
  /// Pops and pushes until it has these walls.
  void follow(std::span<const Wall> walls);
  /// Takes these walls at once, with one dictionary for them all. They need not leave an interior.
  /// From then on, it can no longer test, push or pop.
  void assign(std::span<const Wall> walls);
  /// Its rows: the half-spaces, and then the walls that are no coordinates.
  lp::Constraints& constraints() { return system_.constraints(); }
  /// Where a wall is among them.
  [[nodiscard]] std::size_t row_of(std::size_t wall) const { return forks_[wall]->row; }

 private:
  using State = lp::System::State;

  /// Identifies a cell by its number of walls, and by the push that gave it the last.
  struct CellId {
    std::size_t depth = std::numeric_limits<std::size_t>::max();
    std::uint64_t push = 0;
  };

  /// The two sides of the neuron that was met last at one depth. Its row lies just above the top of
  /// the constraints, and of the parent's dictionary.
  struct Fork {
    std::size_t neuron = Coordinate::no_neuron;
    std::size_t column = 0;  ///< if the neuron is a coordinate
    std::size_t row = 0;     ///< among the constraints; without one, that of the next
    bool is_zero = false;
    bool row_faces_active = true;
    int sign_at_point = 0;  ///< proved at the parent's interior point, or 0
    std::array<State, 2> sides;

    // The rest is about the wall that is at this depth.
    State* state = nullptr;  ///< one of `sides`, or the parent's if its point lies on this side
    std::uint64_t push_number = 0;
    Assumptions assumptions;
    std::optional<double> clearance;  ///< of the state's point
    CellId redundant_within;

    State& side(bool active) { return sides[active ? 1 : 0]; }
    [[nodiscard]] bool has_point_on(bool active) const {
      return column != 0 || sign_at_point == (active ? 1 : -1);
    }
  };

  /// What refutations have shown about a neuron.
  struct Neuron {
    std::size_t group = 0;            ///< the first of the neurons with which it can share a nogood
    std::size_t starts_layer_of = 0;  ///< the width of its layer, if it is the first there
    CellId decided_within;
    bool is_active = false;  ///< all over that cell
    Nogoods nogoods;
  };

  /// A layer through which all later ones see the input, and its projection within some cell.
  struct ProjectedLayer {
    std::size_t layer = 0;
    CellId cell;
    std::optional<lp::Projection> projection;
  };

  State& current() { return walls_.empty() ? root_ : *forks_[walls_.size() - 1]->state; }
  [[nodiscard]] CellId ancestor(std::size_t depth) const {
    return {depth, depth == 0 ? 0 : forks_[depth - 1]->push_number};
  }
  [[nodiscard]] bool is_within(CellId cell) const {
    return cell.depth <= walls_.size() && ancestor(cell.depth).push == cell.push;
  }
  Fork& fork_at(std::size_t neuron) {
    Fork& fork = *forks_[walls_.size()];
    if (fork.neuron != neuron) {
      prepare(fork, neuron);
    }
    return fork;
  }
  void prepare(Fork& fork, std::size_t neuron);
  void add_fork();
  void orient(std::size_t column, bool active);
  void add_wall(Fork& fork, Wall wall);
  void add_row(Fork& fork, bool active);
  lp::Proof solve_side(Wall wall);
  bool solve_facet(std::size_t wall);
  lp::Proof decide_reversed(std::span<const std::size_t> walls);
  bool can_mirror_point(std::size_t column);

  [[nodiscard]] bool was_needed(const Fork& fork) const {
    return fork.column != 0 || system_.was_needed(fork.row);
  }
  [[nodiscard]] Assumptions assumptions_for(std::size_t neuron) const;
  std::uint64_t recall_refuted_sides(std::size_t neuron);
  void remember_side(Wall wall);
  void remember_nogood(Wall refuted);
  void remember_redundancy(std::size_t wall);

  std::span<lp::Projection* const> projections();
  void project(ProjectedLayer& bottleneck);

  const Network& network_;
  Chart chart_;
  Hyperplanes hyperplanes_;
  lp::System system_;
  std::vector<Wall> walls_;
  State root_;
  State trial_;
  std::vector<std::unique_ptr<Fork>> forks_;  ///< always more than there are walls
  std::vector<Neuron> neurons_;
  std::vector<ProjectedLayer> bottlenecks_;
  std::vector<lp::Projection*> projections_;
  std::size_t neuron_in_question_ = 0;  ///< the layers before it keep their signs
  std::uint64_t pushes_ = 0;
};

}  // namespace dualgraph
