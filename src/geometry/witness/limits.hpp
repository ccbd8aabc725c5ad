// A region in the inputs that are not fixed: the box, cut by the domain's half-spaces and by the
// neurons that are not constant on it.
#pragma once

#include <Eigen/Core>
#include <optional>
#include <span>
#include <vector>

#include "geometry/exact_lp.hpp"
#include "geometry/hyperplanes.hpp"
#include "geometry/witness/axes.hpp"

namespace dualgraph {

std::vector<Bounds> bounds_of_varying_inputs(const Domain& domain);

/// One row that is not constant, rounded after its slopes are scaled to a 1-norm of 1.
RoundedRows with_unit_slope(std::span<const Integer> row);

class RegionLimits {
 public:
  /// Both must outlive this.
  RegionLimits(const Network& network, const Domain& domain);
  RegionLimits(const RegionLimits&) = delete;
  RegionLimits& operator=(const RegionLimits&) = delete;

  /// Fastest when patterns come in file order.
  void follow(SignView pattern);

  [[nodiscard]] std::span<const Bounds> box() const { return box_; }
  std::vector<ExactConstraint> exact();
  /// Exact, and strict.
  bool is_inside(std::span<const double> point);
  /// With the fixed inputs put back.
  void to_inputs(std::span<const double> point, std::span<double> inputs) const;

  // In doubles, and in fewer orthonormal coordinates if nothing depends on the rest.
  [[nodiscard]] std::vector<Bounds> reduced_box() const;
  /// Back to back, constant first, with normals of length 1.
  std::span<const double> unit_rows();
  [[nodiscard]] std::vector<double> lifted(std::vector<double> reduced) const;

 private:
  /// A neuron, or, numbered after those, a half-space.
  struct Limit {
    std::size_t index;
    int sign;
  };

  RoundedRow rounded(Limit limit);
  std::span<const Integer> exact(Limit limit);
  bool is_constant(Limit limit);

  const Domain& domain_;
  std::size_t neurons_;
  std::vector<Bounds> box_;
  Chart chart_;
  RoundedRows half_spaces_;
  Hyperplanes hyperplanes_;
  std::optional<Eigen::MatrixXd> basis_;
  std::vector<Limit> limits_;
  std::vector<double> unit_rows_;
};

}  // namespace dualgraph
