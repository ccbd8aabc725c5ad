// The planes of a polytope's facets, and what follows from them alone: a vertex is the point at
// which its facets meet. This settles whatever a vertex's running error bounds leave in doubt.
#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "arrangement/hyperplanes.hpp"
#include "cells/vertex_table.hpp"

namespace dualgraph {

class FacetPlanes {
 public:
  static constexpr std::size_t most_facets = std::numeric_limits<FacetSet>::digits;

  /// The faces of the chart's box start out with these bits. One more is for t = 0.
  static constexpr std::size_t bit_of_face(std::size_t column, bool is_upper) {
    return 2 * column - (is_upper ? 0 : 1);
  }
  static constexpr std::size_t bit_of_infinity = 0;

  /// Both must outlive this.
  FacetPlanes(const Network& network, const Chart& chart, Hyperplanes& hyperplanes);

  /// The chart's half-spaces and then its faces, whose ids come after those of the neurons.
  [[nodiscard]] const RoundedRows& domain() const { return rounded_domain_; }
  PlaneId& at(std::size_t bit) { return by_bit_[bit]; }
  [[nodiscard]] std::span<const PlaneId> by_bit() const { return by_bit_; }
  /// The one of these facets that is this plane, or none.
  [[nodiscard]] FacetSet find(PlaneId plane, FacetSet facets) const;
  /// Sets the sign that an unbounded coordinate has in the cell.
  void orient(std::size_t column, bool is_positive) { slice_[column] = is_positive ? 1 : -1; }
  /// The functions of a layer's neurons may have changed.
  void enter_layer(std::size_t layer) { entries_[layer] = ++last_entry_; }

  /// The vertex on these facets, unless rounding leaves no proof of where it is.
  std::optional<HomogeneousPoint> solve(FacetSet facets);
  /// True if the plane's value at that vertex is too small to be anything but zero.
  bool is_below_gap(Rounded value, PlaneId plane, FacetSet facets);

  // These two decide in integers.
  /// Whether the plane holds the whole face in which these facets meet.
  bool holds_face(PlaneId plane, FacetSet facets);
  struct ExactValue {
    int sign;
    Rounded rounded;
  };
  ExactValue value_at_vertex(PlaneId plane, FacetSet facets);
  [[nodiscard]] std::uint64_t exact_decisions() const { return exact_decisions_; }

 private:
  /// A function is `unit` times a vector of integers whose length is `length`.
  struct Scale {
    double unit = 0;
    double length = 0;
    std::uint64_t entry = 0;  ///< the entry into its layer for which this was found
  };

  RoundedRow rounded(PlaneId plane);
  std::span<const Integer> exact(PlaneId plane);
  const Integer& denominator(PlaneId plane);
  const Scale& scale_of(PlaneId plane);
  std::size_t eliminate(PlaneId plane, FacetSet facets);

  std::size_t neurons_;
  std::size_t coordinates_;
  Hyperplanes& hyperplanes_;
  ExactRows exact_domain_;
  RoundedRows rounded_domain_;
  std::array<PlaneId, most_facets> by_bit_{};
  HomogeneousPoint::Line slice_{1};  ///< the function that is 1 at every vertex

  std::vector<Scale> scales_;
  std::vector<std::uint64_t> entries_;  ///< by layer
  std::uint64_t last_entry_ = 1;
  ExactRows matrix_;
  std::uint64_t exact_decisions_ = 0;
};

}  // namespace dualgraph
