// The part of a zonotope on given sides of a stack of walls.
//
// A zonotope with many generators is close to an ellipsoid, so each question first takes the point
// that is deepest in that ellipsoid. Mostly that point has a preimage, or the walls that stop it
// combine into a half-space that misses the zonotope. Only near the border does the simplex method
// have to decide. What rounding leaves open is Proof::none.
//
// Where it can be, a point is pinned, that is held exactly, on the walls of all the inactive
// coordinates. One point then proves all those facets.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "arrangement/hyperplanes.hpp"
#include "arrangement/walls.hpp"
#include "cells/nearest_point.hpp"
#include "cells/preimage_search.hpp"
#include "cells/zonotope_simplex.hpp"
#include "lp/constraints.hpp"

namespace dualgraph {

class ZonotopeSection {
 public:
  /// The chart is the one without the box. It and its hyperplanes must outlive this.
  ZonotopeSection(Zonotope zonotope, const Chart& chart, Hyperplanes& hyperplanes);
  ZonotopeSection(const ZonotopeSection&) = delete;
  ZonotopeSection& operator=(const ZonotopeSection&) = delete;

  [[nodiscard]] std::span<const Wall> walls() const { return walls_; }

  /// What is left on the inactive and on the active side of a neuron.
  std::array<lp::Proof, 2> test(std::size_t neuron);
  /// What is left with one wall reversed, or several.
  lp::Proof test_beyond(std::size_t wall);
  lp::Proof test_beyond(std::span<const std::size_t> walls);
  /// The neuron must be the last that was tested at this depth.
  void push(Wall wall);
  void pop();

 private:
  /// What was found for one cell. It also serves the cells within that hold its point.
  struct Witness {
    NearestPoint nearest;
    simd::Array<double> point;
    bool is_proved = false;
    CoordinateSet facets = 0;  ///< the coordinates that are zero within the clearance of the point
    CoordinateSet unpinned = 0;  ///< those that could not be pinned there
  };

  /// The two sides of the neuron that was tested last at one depth.
  struct Fork {
    std::size_t variable = 0;
    simd::Array<double> row;  ///< unless the variable is a coordinate
    double error = 0;
    const Witness* parent = nullptr;
    int sign_at_point = 0;  ///< proved at the parent's point, or 0
    std::array<Witness, 2> sides;
    std::uint64_t push_number = 0;  ///< identifies the wall that is at this depth
    /// The wall is known to be redundant for as long as this deeper wall, with this number, stays.
    std::size_t deepest_implying_wall = 0;
    std::uint64_t deepest_implying_push = 0;

    Witness& side(bool active) { return sides[active ? 1 : 0]; }
  };

  [[nodiscard]] bool is_coordinate(std::size_t variable) const {
    return variable <= zonotope_.dimension();
  }
  [[nodiscard]] std::size_t variables() const { return zonotope_.dimension() + rows_.size(); }
  void add_fork();
  Fork& fork_at(std::size_t neuron);
  void set_range(const Fork& fork, bool active);
  void remember_redundancy(std::size_t wall);

  lp::Proof decide(Witness& witness, const Witness& start, CoordinateSet pinned);
  Feasibility project(Witness& witness, const Witness& start, CoordinateSet pinned);
  [[nodiscard]] CoordinateSet costly_pins(CoordinateSet pinned) const;
  lp::Proof decide_by_simplex(Witness& witness, CoordinateSet pinned);

  static int sign_around(const Fork& fork, std::span<const double> point);
  bool check_walls(Witness& witness) const;
  bool check_multipliers();

  Zonotope zonotope_;
  const Chart& chart_;
  Hyperplanes& hyperplanes_;
  PreimageSearch preimages_;
  ZonotopeSimplex simplex_;

  std::vector<Wall> walls_;
  std::vector<std::unique_ptr<Fork>> forks_;
  std::vector<const Fork*> rows_;  ///< those of the walls that are not coordinates
  HalfLines ranges_;
  CoordinateSet inactive_ = 0;  ///< the coordinates that are walls, by side
  CoordinateSet active_ = 0;
  std::uint64_t pushes_ = 0;

  Witness root_;
  Witness trial_;
  const Witness* current_ = &root_;
  std::vector<double> multipliers_;
  simd::Array<double> combination_;
};

}  // namespace dualgraph
