// A region as a polyhedron in the inputs that are not fixed: the domain's box, cut by its
// half-spaces and by one constraint for each neuron. Every measure is a function of this one
// object, and so depends on the pattern alone, not on the search that found the region.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>
#include <vector>

#include "cells/polytope.hpp"
#include "region/bounding_rows.hpp"
#include "region/measures/ball.hpp"
#include "region/measures/metric.hpp"

namespace dualgraph {

class RegionPolyhedron {
 public:
  /// A bounding function that is not constant, times the sign that makes it positive inside.
  struct Constraint {
    std::size_t number;  ///< as in `BoundingRows`
    int sign;
    std::span<const Rounded> unit_row;  ///< the constant, then an inward normal of length 1

    /// The signed distance from the hyperplane, which is positive inside.
    [[nodiscard]] Rounded distance(std::span<const double> point) const;
  };

  /// Both must outlive this.
  RegionPolyhedron(const Network& network, const Domain& domain,
                   int good_bits = BoundingRows::usual_bits);

  /// Moves to a region. Its rows are computed when they are first asked for, which is fastest when
  /// patterns come in file order.
  void follow(SignView pattern) { follow(pattern, inputs_.neurons); }
  /// Moves to the larger cell that only the first `decided` neurons bound.
  void follow(SignView pattern, std::size_t decided);

  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] const Domain& domain() const { return domain_; }
  [[nodiscard]] SignView pattern() const {
    return SignView(pattern_).first(words_for(inputs_.neurons));
  }
  [[nodiscard]] std::span<const lp::Bounds> box() const { return box_; }
  /// The sign of a bounding function inside the region. It is 1 for `Coordinate::no_neuron`.
  [[nodiscard]] int sign_of(std::size_t number) const {
    return number >= inputs_.neurons || is_active(pattern_, number) ? 1 : -1;
  }

  /// Until the next `follow`, only these bounding functions count, if there are any. They must
  /// ascend, include all the facets, and stay where they are.
  void keep_only(std::optional<std::span<const PlaneId>> numbers) {
    kept_ = numbers;
    has_constraints_ = false;
  }
  /// The bounding functions that `keep_only` was given, or else all that are not constant.
  std::span<const PlaneId> bounding_planes();
  /// A constraint for each of the `bounding_planes`. They are valid until the next `follow`.
  std::span<const Constraint> constraints();
  std::vector<lp::ExactConstraint> exact(std::span<const Constraint> constraints);
  /// Some of the constraints as a linear program over any box. A constraint whose sign was changed
  /// stands for the other side of its hyperplane. The constraints must outlive the result.
  lp::System system(std::span<const Constraint> constraints, std::vector<lp::Bounds> box);
  /// `lp::System::maximise` on the region's closure. The function is its constant and a slope for
  /// every input, and the optimal point has every input too, the fixed ones included.
  lp::Optimum maximise(std::span<const Rational> function, double tolerance);
  /// Its rows in the inputs that are not fixed, and the same in all inputs. Both have the outputs.
  BoundingRows& in_varying_inputs() { return inputs_; }
  BoundingRows& in_all_inputs();
  /// The same region in the search's chart, in which it lies within one orthant. All neurons
  /// must be decided.
  BoundingRows& in_orthant();
  /// The Euclidean length of a neuron's gradient.
  Rounded gradient_norm(std::size_t neuron);

  /// Whether the ball is proved to lie strictly inside. For a radius of 0 the answer is exact.
  bool holds_ball(std::span<const double> centre, double radius);
  /// What `BallFinder::centre` and `BallFinder::largest` propose for this region.
  std::optional<std::vector<double>> propose_centre();
  std::optional<Ball> propose_largest_ball();

  /// A point with the fixed inputs put back.
  [[nodiscard]] std::vector<double> to_inputs(std::span<const double> point) const;

 private:
  bool is_constant(std::size_t number);
  void add_constraint(std::size_t number);
  std::span<const double> reduced_rows();
  [[nodiscard]] std::vector<double> lifted(std::vector<double> reduced) const;

  const Network& network_;
  const Domain& domain_;
  std::vector<lp::Bounds> box_;
  Network extended_;
  BoundingRows inputs_;
  std::optional<BoundingRows> all_inputs_;
  std::optional<BoundingRows> orthant_;
  /// If no constraint can depend on some directions, balls are sought in this orthonormal basis of
  /// the others.
  std::optional<Eigen::MatrixXd> basis_;
  BallFinder balls_;
  SignVector pattern_;
  std::size_t decided_ = 0;
  std::optional<std::span<const PlaneId>> kept_;
  std::vector<PlaneId> all_planes_;
  bool has_constraints_ = false;
  std::vector<Constraint> constraints_;
  std::vector<Rounded> unit_rows_;
  std::vector<double> reduced_rows_;
};

}  // namespace dualgraph
