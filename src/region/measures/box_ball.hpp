// The largest ball inside some planes and a bounded box, and the proofs that enclose its radius.
//
// For a radius r, the centre must stay r inside the box, and the dual simplex method maximises its
// least distance u from the planes. A basis stays dual feasible when r changes, so after each pivot
// r becomes the value at which the basis gives u = r, and one solve is enough. The long-step ratio
// test moves many inputs to their other bound at once: see I. Maros, "A generalized dual phase-2
// simplex algorithm", European Journal of Operational Research 149, 2003.
//
// With thousands of sparse planes that method stalls, and an interior point method takes its place.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "region/polytope/input_planes.hpp"

namespace dualgraph {

class BoxBall {
 public:
  /// Whether the whole ball must lie in the box, which needs the plain metric, or only its centre.
  enum class Fit : std::uint8_t { ball, centre };

  /// Proposes a ball in floating point, and returns false if it finds none.
  bool propose(InputPlanes& all, std::span<const PlaneId> planes, std::span<const lp::Bounds> box,
               Fit fit, const Metric& metric);

  [[nodiscard]] const Ball& ball() const { return ball_; }
  /// Whether the centre is proved to lie strictly inside.
  [[nodiscard]] bool is_inside() const { return proved_radius_ > 0; }
  /// Whether the radius is proved to be the largest, to `measure_accuracy`.
  bool is_largest();

 private:
  [[nodiscard]] std::size_t size() const { return lengths_.size(); }
  [[nodiscard]] std::size_t dimension() const { return box_.size(); }
  [[nodiscard]] double* row(std::size_t index) { return &tableau_[index * stride_]; }
  void load(InputPlanes& all, std::span<const PlaneId> planes, const Metric& metric);
  void start(auto stride);
  bool solve();
  bool solve(auto stride);
  void evaluate(auto stride);
  [[nodiscard]] double reach_of(std::size_t variable) const;
  [[nodiscard]] std::pair<std::size_t, double> most_violated() const;
  std::size_t entering_column(auto stride, std::size_t leaving, double violation);
  void pivot(auto stride, std::size_t leaving, std::size_t entering);
  void read_solution();
  void solve_from_inside();

  std::vector<lp::Bounds> box_;
  double shrink_ = 0;  ///< how far the centre's bounds move in for each unit of radius
  std::vector<RoundedRow> rows_;
  std::vector<double> signs_;
  std::vector<Rounded> lengths_;

  // The variables are 0 for the constant, the inputs from the middle of the box, and then each
  // plane's distance beyond u. Each row gives a basic variable in terms of the columns.
  std::size_t stride_ = 0;
  std::size_t objective_ = 0;  ///< the row of u
  simd::Array<double> tableau_;
  std::vector<std::size_t> basic_;
  std::vector<std::size_t> nonbasic_;
  // By column.
  simd::Array<double> sides_;    ///< 1 at an upper bound, -1 at a lower one, 0 for the constant
  simd::Array<double> halves_;   ///< half of an input's range, and 0 for the others
  simd::Array<double> shrinks_;  ///< `shrink_` for an input, and 0 for the others
  simd::Array<double> columns_;  ///< their values
  std::vector<double> values_;   ///< by row
  simd::Array<double> scratch_;
  double largest_radius_ = 0;
  double radius_ = 0;

  Ball ball_;
  std::vector<std::pair<std::size_t, double>>
      duals_;  ///< the planes that limit it, and their weights
  double proved_radius_ = 0;
};

}  // namespace dualgraph
