// How steep the network is on a region, in all inputs.
#pragma once

#include <Eigen/Core>
#include <Eigen/Eigenvalues>
#include <optional>
#include <vector>

#include "region/measures/affine_map.hpp"
#include "region/measures/region_polyhedron.hpp"

namespace dualgraph {

/// Each is right to `measure_accuracy`.
struct Norms {
  double frobenius = 0;
  double spectral = 0;  ///< the largest singular value
};

class JacobianNorms {
 public:
  /// The polyhedron must outlive this. The metric is one of all its inputs.
  JacobianNorms(RegionPolyhedron& region, Metric metric);

  /// The norms on the polyhedron's current region.
  Norms find();

 private:
  /// Where most inputs are fixed, a backward pass for each output costs far less than a column for
  /// each input.
  struct BackwardPass {
    /// The network with every factor made positive, and its outputs summed. An entry of the
    /// Jacobian is a sum over paths, so its error is at most `rounding` times this network's
    /// (Higham, "Accuracy and Stability of Numerical Algorithms", SIAM, 2002, section 3.5).
    Network magnitudes;
    double rounding;
    ExactPieces exact;
  };

  void pass_backward();
  void pass_forward();
  [[nodiscard]] bool is_accurate(double error) const;
  double largest_singular_value(double frobenius);

  RegionPolyhedron& region_;
  Metric metric_;
  std::optional<BackwardPass> backward_;
  DenseMap jacobian_;
  std::vector<Rounded> slopes_;
  Eigen::MatrixXd gram_;
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> eigenvalues_;
};

}  // namespace dualgraph
