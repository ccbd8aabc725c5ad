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
};

/// A stack, since cells share the vertices of the cells around them.
class VertexTable {
 public:
  /// A value counts in `Signs` only if it is this many times its bound. A vertex with less is
  /// computed afresh before a cut could hand its error on.
  static constexpr double clearance = 0x1p10;
  /// One row in each bit, from the highest on.
  struct Screened {
    std::uint32_t positive;
    std::uint32_t undecided;
  };
  static constexpr std::size_t screened_rows = 32;

  explicit VertexTable(std::size_t coordinates)
      : coordinates_(coordinates), point_size_(2 * simd::padded(coordinates)) {}

  [[nodiscard]] Place end() const { return end_; }
  void truncate(Place end) { end_ = end; }

  Place add(const HomogeneousPoint& point);
  [[nodiscard]] HomogeneousPoint point(Place place) const;
  [[nodiscard]] Rounded value(Place place, const Batch& batch, std::size_t column) const {
    const double* entry = &numbers_[place + offset_of(batch, column)];
    return {entry[0], entry[simd::lanes]};
  }
  void set_value(Place place, const Batch& batch, std::size_t column, Rounded value) {
    double* entry = &numbers_[place + offset_of(batch, column)];
    entry[0] = value.value;
    entry[simd::lanes] = value.error;
  }

  /// The rows from `first` on, a multiple of `screened_rows`, that plainly keep one sign on a
  /// polytope. None of those is zero on a facet.
  [[nodiscard]] Screened screen(const Polytope& polytope, const RoundedRows& rows,
                                std::size_t first) const;
  /// Gives the polytope's vertices new places, with the batch's values, and sets their signs.
  void evaluate(Polytope& polytope, const Batch& batch);
  /// Takes from another estimate of a vertex whatever has a smaller bound.
  void improve(Place place, const Batch& batch, const HomogeneousPoint& point);

  /// The places of the ends of an edge, at which a column is positive and negative.
  using Edge = std::array<Place, 2>;
  /// Adds the points of the edges at which `column` is zero. Only the `wanted` columns are valid.
  void intersect(std::span<const Edge> edges, const Batch& batch, std::size_t column,
                 ColumnSet wanted, Place* places, Signs* signs);

 private:
  // A vertex is a list of vectors, each followed by the vector of its errors.
  [[nodiscard]] std::size_t offset_of(const Batch& batch, std::size_t column) const {
    return (batch.keeps_coordinates ? point_size_ : 0) + column + column / simd::lanes * simd::lanes;
  }
  [[nodiscard]] std::size_t size_of(const Batch& batch) const {
    return offset_of(batch, simd::padded(batch.columns));
  }
  Place allocate(std::size_t size);
  template <std::size_t Coordinates>
  [[nodiscard]] Screened screen_in(const Polytope& polytope, const RoundedRows& rows,
                                   std::size_t first) const;
  template <std::size_t Coordinates>
  void evaluate_in(std::span<const Place> points, const Batch& batch, Place first, Signs* signs);
  void evaluate_at(std::span<const Place> points, const Batch& batch, Place first, Signs* signs);
  void interpolate(std::span<const Edge> edges, const Batch& batch, std::size_t column,
                   ColumnSet wanted, Place first, Signs* signs);

  std::size_t coordinates_;
  std::size_t point_size_;
  simd::Array<double> numbers_;
  Place end_ = 0;
};

}  // namespace dualgraph
