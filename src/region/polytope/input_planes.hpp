// All the planes that a vertex may lie on, in the inputs that are not fixed. Their ids count the
// neurons, the domain's half-spaces, the lower and the upper face of the box along each axis, and
// then the classes. The plane of a class is where it ties with one chosen class, the leader.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "network/classes.hpp"
#include "region/measures/region_polyhedron.hpp"

namespace dualgraph {

class InputPlanes {
 public:
  /// The planes follow the polyhedron, which must outlive this.
  explicit InputPlanes(RegionPolyhedron& region);

  [[nodiscard]] RegionPolyhedron& region() const { return region_; }
  [[nodiscard]] std::size_t dimension() const { return dimension_; }
  [[nodiscard]] PlaneId first_half_space() const { return static_cast<PlaneId>(rows_.neurons); }
  [[nodiscard]] PlaneId face(std::size_t axis, bool is_upper) const {
    return static_cast<PlaneId>(first_face_ + 2 * axis + (is_upper ? 1 : 0));
  }
  [[nodiscard]] PlaneId tie(std::size_t rival) const {
    return static_cast<PlaneId>(face(dimension_, false) + rival);
  }

  struct BoxFace {
    std::size_t axis;
    bool is_upper;
    double bound;  ///< may be infinite
  };
  [[nodiscard]] std::optional<BoxFace> as_face(PlaneId plane) const;
  [[nodiscard]] bool is_open_end(PlaneId plane) const {
    const std::optional<BoxFace> side = as_face(plane);
    return side && std::isinf(side->bound);
  }

  /// A function that is zero on the plane. `exact` gives a positive multiple of it.
  RoundedRow rounded(PlaneId plane) {
    return plane < first_face_ ? rows_.rounded(plane) : rounded_after_half_spaces(plane);
  }
  std::span<const Integer> exact(PlaneId plane);
  /// That function's sign in the region, or where the leader wins.
  [[nodiscard]] int sign(PlaneId plane) const { return region_.sign_of(plane); }
  std::vector<lp::ExactConstraint> exact(std::span<const PlaneId> planes);
  /// The same as rows that are positive inside.
  ExactRows exact_rows(std::span<const PlaneId> planes);
  /// The same as a linear program over the box. The planes must outlive it.
  lp::System system(std::span<const PlaneId> planes);
  /// Whether a plane's function is 0 everywhere.
  bool is_zero(PlaneId plane);

  /// Null for a network without extrema.
  [[nodiscard]] const Comparisons* comparisons() const {
    return rows_.hyperplanes.all_comparisons();
  }

  /// The same planes of a whole region, with all the digits of doubles however deep the network is.
  /// They are far slower than the usual rows, but far faster than integers.
  InputPlanes& sharpened();

  /// Puts the faces at the box's open ends this far from the origin.
  void close_box(const Integer& reach);
  /// Gives the classes their planes, until the polyhedron moves.
  void choose_leader(std::size_t leader, Winner winner);

 private:
  RoundedRow rounded_after_half_spaces(PlaneId plane);
  /// A class's score is this multiple of this neuron of the output layer.
  [[nodiscard]] std::pair<int, std::size_t> score_of(std::size_t of) const;

  RegionPolyhedron& region_;
  BoundingRows& rows_;
  std::size_t dimension_;
  PlaneId first_face_;
  std::optional<Integer> reach_;  ///< absent until the faces are first needed
  ExactRows exact_faces_;
  RoundedRows faces_;
  std::size_t leader_ = 0;
  Winner winner_ = Winner::highest;
  RoundedRows ties_;
  ExactRows exact_ties_;
  std::unique_ptr<RegionPolyhedron> sharp_region_;
  std::unique_ptr<InputPlanes> sharp_planes_;
};

}  // namespace dualgraph
