// Finds the neurons of a layer that plainly keep one sign on a polytope, which are most of them.
// The box around the vertices settles the far ones, and the vertices themselves the rest. One error
// bound serves for all vertices.
#pragma once

#include <vector>

#include "cells/vertex_table.hpp"

namespace dualgraph {

class Screen {
 public:
  static constexpr std::size_t rows_at_once = 32;

  /// One row in each bit, from the highest on.
  struct Sides {
    std::uint32_t positive = 0;
    std::uint32_t undecided = 0;
  };

  /// `is_central` says that all rows are zero at the origin.
  Screen(std::size_t coordinates, bool is_central)
      : coordinates_(coordinates), is_central_(is_central) {}

  /// The table may not grow while this is in use. `without_origin` says that the rows in question
  /// are zero at the vertex `Polytope::origin`.
  void look_at(const Polytope& polytope, const VertexTable& table, bool without_origin = false);
  /// How many of its vertices count. At the others, all rows are zero.
  [[nodiscard]] std::size_t vertices() const { return count_; }
  /// For the rows from `first` on, a multiple of `rows_at_once`. No decided row is zero on a facet.
  /// No more time is spent on the `ignored` ones than their box takes.
  [[nodiscard]] Sides sides(const RoundedRows& rows, std::size_t first,
                            std::uint32_t ignored = 0) const;

 private:
  using Line = HomogeneousPoint::Line;

  void measure(const Polytope& polytope, const VertexTable& table, std::size_t zero_vertex);
  template <std::size_t Coordinates>
  [[nodiscard]] Sides sides_in(const RoundedRows& rows, std::size_t first,
                               std::uint32_t ignored) const;

  std::size_t coordinates_;
  bool is_central_;
  std::vector<const double*> vertices_;
  std::size_t count_ = 0;
  // By coordinate. All but the centre are 2^60 times too large, so that a bound overflows before
  // a value could.
  Line centre_{};
  Line radius_{};  ///< around the centre, of the true vertices; with the rounding of a value
  Line error_{};   ///< of any vertex; with the rounding of a value
  Line size_{};    ///< of any true vertex
};

}  // namespace dualgraph
