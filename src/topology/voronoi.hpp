// Samples the Voronoi faces between points of different classes, after G. Petri and A. Leitao,
// "Topological Expressive Power of Neural Networks" (poster).
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/random.hpp"
#include "network/domain.hpp"

namespace dualgraph {

class VoronoiSampler {
 public:
  /// `points` is row-major and lies in the bounded `box`. Equal points must have equal labels.
  VoronoiSampler(std::span<const double> points, std::span<const std::int64_t> labels, Domain box);
  ~VoronoiSampler();

  /// Whether there are two classes or more.
  [[nodiscard]] bool has_boundary() const { return classes_.size() > 1; }

  /// There must be a boundary. Draws a point in the box, and projects it onto the bisector of its
  /// nearest points of two classes until they stay the nearest.
  void sample(Random& random, std::span<double> point) const;

 private:
  class ClassTree;

  [[nodiscard]] bool project_to_boundary(std::span<double> point) const;
  void move_to_bisector(std::span<double> point, std::span<const double> nearer,
                        std::span<const double> farther, double excess) const;

  Domain box_;
  std::vector<std::unique_ptr<ClassTree>> classes_;
};

}  // namespace dualgraph
