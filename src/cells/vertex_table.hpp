// The numbers of vertices: their coordinates, and the values there of a batch of planes. Each has a
// proved bound of its own, so no decision depends on units, and exact zeros stay exact.
//
// The true vertex is the one on the slice t + sum |y| = 1, where the sum is over the unbounded
// coordinates. A cell lies in one orthant, so its edges stay on that slice.
#pragma once

#include <span>

#include "cells/polytope.hpp"

namespace dualgraph {

/// An error is at least `error_floor`, unless the coordinate is an exact zero.
struct HomogeneousPoint {
  static constexpr std::size_t most_coordinates = 8;
  using Line = std::array<double, most_coordinates>;

  Line values{};
  Line errors{};

  [[nodiscard]] bool is_at_infinity() const { return errors[0] == 0; }
};

/// Calls `run` with the number of coordinates as a constant, so that its loops are unrolled.
template <std::size_t Tried = 2>
auto with_constant(std::size_t coordinates, const auto& run) {
  if constexpr (Tried < HomogeneousPoint::most_coordinates) {
    if (coordinates != Tried) {
      return with_constant<Tried + 1>(coordinates, run);
    }
  }
  return run(std::integral_constant<std::size_t, Tried>{});
}

/// A stack, since cells share the vertices of the cells around them.
class VertexTable {
 public:
  /// A value counts in `Signs` only if it is this many times its bound. A vertex with less is
  /// computed afresh before a cut could hand its error on.
  static constexpr double clearance = 0x1p10;
  /// Bounds the relative rounding error of a plane's value at a point.
  static constexpr double rounding = sum_error(HomogeneousPoint::most_coordinates);

  /// A vertex is a list of vectors, each followed by the vector of its errors. Coordinates are
  /// first.
  static constexpr std::size_t entry_of(std::size_t index) {
    return index + index / simd::lanes * simd::lanes;
  }

  explicit VertexTable(std::size_t coordinates)
      : coordinates_(coordinates), point_size_(2 * simd::padded(coordinates)) {}

  [[nodiscard]] Place end() const { return end_; }
  void truncate(Place end) { end_ = end; }

  Place add(const HomogeneousPoint& point);
  [[nodiscard]] HomogeneousPoint point(Place place) const;
  [[nodiscard]] const double* numbers_at(Place place) const { return &numbers_[place]; }
  [[nodiscard]] Rounded value(Place place, const Batch& batch, std::size_t column) const {
    const double* entry = &numbers_[place + offset_of(batch, column)];
    return {entry[0], entry[simd::lanes]};
  }
  void set_value(Place place, const Batch& batch, std::size_t column, Rounded value) {
    double* entry = &numbers_[place + offset_of(batch, column)];
    entry[0] = value.value;
    entry[simd::lanes] = value.error;
  }

  /// Gives the polytope's vertices new places, with the batch's values, and sets their signs.
  void evaluate(Polytope& polytope, const Batch& batch);
  /// Takes from another estimate of a vertex whatever has a smaller bound.
  void improve(Place place, const Batch& batch, const HomogeneousPoint& point);

  /// The ends of some edges, by the sign of a column there.
  struct Edges {
    std::span<const Place> positive;
    std::span<const Place> negative;

    [[nodiscard]] std::size_t size() const { return positive.size(); }
  };
  /// Adds the points of the edges at which `column` is zero. Only the `wanted` columns are valid.
  void intersect(const Edges& edges, const Batch& batch, std::size_t column, ColumnSet wanted,
                 Place* places, Signs* signs);

 private:
  [[nodiscard]] std::size_t offset_of(const Batch& batch, std::size_t column) const {
    return (batch.keeps_coordinates ? point_size_ : 0) + entry_of(column);
  }
  [[nodiscard]] std::size_t size_of(const Batch& batch) const {
    return offset_of(batch, simd::padded(batch.columns));
  }
  Place allocate(std::size_t size);
  template <std::size_t Coordinates>
  void evaluate_in(std::span<const Place> points, const Batch& batch, Place first, Signs* signs);
  void evaluate_at(std::span<const Place> points, const Batch& batch, Place first, Signs* signs);
  void interpolate(const Edges& edges, const Batch& batch, std::size_t column, ColumnSet wanted,
                   Place first, Signs* signs);

  std::size_t coordinates_;
  std::size_t point_size_;
  simd::Array<double> numbers_;
  Place end_ = 0;
};

}  // namespace dualgraph
