// The shortest vector that meets some inequalities, which are added one at a time: the dual
// active-set method of Goldfarb and Idnani, "A numerically stable dual method for solving strictly
// convex quadratic programs", Mathematical Programming 27, 1983. Its cost depends only on the
// inequalities that are tight. It works in floating point, so every answer is only a proposal.
#pragma once

#include <Eigen/Core>
#include <span>
#include <vector>

namespace dualgraph::lp {

class LeastNorm {
 public:
  explicit LeastNorm(Eigen::Index dimension);

  void clear() { tight_.clear(); }
  /// Moves the solution so that normal . x >= bound too, where the normal has length 1. Those that
  /// stop being tight are forgotten. Returns false if the tight ones rule this out.
  bool require(std::size_t name, const Eigen::VectorXd& normal, double bound);

  /// The names of the tight inequalities. After a failure, the last is the one that failed.
  [[nodiscard]] std::span<const std::size_t> tight() const { return tight_; }
  /// One for each. The solution is that combination of their normals, which after a failure is 0.
  [[nodiscard]] Eigen::VectorXd multipliers() const { return multipliers_.head(size()); }
  [[nodiscard]] Eigen::VectorXd solution() const;
  /// What is added to the solution if the bounds of the tight inequalities rise by this much.
  [[nodiscard]] Eigen::VectorXd shift(const Eigen::VectorXd& rise) const;

 private:
  [[nodiscard]] Eigen::Index size() const { return std::ssize(tight_); }
  void drop(Eigen::Index place, Eigen::VectorXd& coordinates);

  std::vector<std::size_t> tight_;
  Eigen::MatrixXd normals_;  ///< a column for each
  Eigen::MatrixXd factor_;   ///< the upper triangle R, where R^T R is their Gram matrix
  Eigen::VectorXd multipliers_;
};

}  // namespace dualgraph::lp
