// A proved lower bound on the distance from a point to a polyhedron in the domain's box.
//
// `lp::LeastNorm` proposes multipliers for the polyhedron's planes. Their combination is one
// half-space that holds the polyhedron, and the distance to that within the box is bounded by
// duality. With the right multipliers, this loses nothing in the Euclidean norm.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "dualgraph/output_jobs.hpp"
#include "lp/least_norm.hpp"
#include "region/polytope/input_planes.hpp"

namespace dualgraph {

class DistanceBound {
 public:
  /// The planes must outlive this. `poll` is called before each step, and may throw.
  DistanceBound(InputPlanes& planes, Norm norm, std::function<void()> poll);

  /// The point is in the box, and has the inputs that vary.
  void move_to(std::vector<double> point);

  /// It may stop at any bound above `cutoff`.
  double to(std::span<const PlaneId> sides, double cutoff);
  /// After a call of `to` that did not stop early: a guess at the planes, and the faces of the box,
  /// on which the nearest point in the Euclidean norm lies. They are places in `sides`, and after
  /// those come the lower and the upper face of each axis.
  [[nodiscard]] std::span<const std::size_t> tight() const { return proposer_.tight(); }

 private:
  /// A step along one axis raises a function by at most `slope` times its length, up to `room`.
  struct Ascent {
    double slope;
    double room;
  };

  void load(std::span<const PlaneId> sides);
  bool require_faces(const Eigen::VectorXd& offset);
  double to_half_space(std::span<const PlaneId> sides, std::span<const std::size_t> used,
                       const Eigen::VectorXd& multipliers);
  [[nodiscard]] double euclidean_bound(double shortfall) const;

  InputPlanes& planes_;
  Norm norm_;
  std::function<void()> poll_;
  std::vector<double> point_;
  std::vector<lp::Bounds> offsets_;  ///< the box minus the point, rounded outwards
  lp::LeastNorm proposer_;

  // For each side: its value at the point, the length of its normal, its unit normal, and the
  // point's signed distance from it.
  std::vector<Rounded> values_;
  Eigen::VectorXd lengths_;
  Eigen::MatrixXd normals_;
  Eigen::VectorXd distances_;
  std::vector<Ascent> ascents_;
};

}  // namespace dualgraph
