// The cell for few dimensions. With its vertices at hand, whether a neuron cuts it is a sign test,
// and its facets need no search. It may be unbounded, and its vertices may be degenerate.
//
// A cell with too many facets or vertices is left to `Polyhedron`, with everything inside it.
#pragma once

#include <memory>
#include <vector>

#include "arrangement/bottlenecks.hpp"
#include "arrangement/crossing.hpp"
#include "cells/polyhedron.hpp"
#include "cells/subdivision.hpp"
#include "enumeration/cell.hpp"

namespace dualgraph {

class VertexCell {
 public:
  static bool can_handle(const Chart& chart) {
    return chart.dimension() >= 1 && chart.columns() <= HomogeneousPoint::most_coordinates;
  }

  /// `chart` is what `make_chart` gives for the domain. Regions know their vertices only with
  /// `keeps_vertices`.
  VertexCell(const Network& network, const Domain& domain, Chart chart, bool keeps_vertices);

  void enter_layer(std::size_t layer, SignView signs);
  void enter_window(const Choice& choice, SignView signs);
  std::size_t settle(std::size_t neuron, std::span<Word> signs);
  Side side(std::size_t neuron);
  void push(std::size_t neuron, bool active);
  void pop();
  void find_neighbours(SignView signs, Neighbours& found);
  [[nodiscard]] std::uint64_t exact_decisions() const {
    return fallback_.exact_decisions() + subdivision_.planes().exact_decisions() +
           crossing_.exact_decisions();
  }

  [[nodiscard]] std::span<const Wall> walls() const { return walls_; }
  bool is_facet(std::size_t wall);
  /// As `CellWithRidges::meet_in_ridge` asks it.
  bool has_interior_beyond(std::span<const std::size_t> walls);
  Crossing& crossing() { return crossing_; }
  /// Those of `Subdivision::incidences`, unless the cell is left to `Polyhedron`.
  [[nodiscard]] std::optional<VertexIncidences> incidences() const {
    return current_ != nullptr ? subdivision_.incidences(*current_) : std::nullopt;
  }
  bool list_vertices(std::vector<Rounded>& coordinates) const {
    return current_ != nullptr && subdivision_.list_vertices(*current_, coordinates);
  }

 private:
  /// The cut that was made last at one depth.
  struct Fork : Subdivision::Cut {
    bool has_parts = false;
    // An earlier wall that is no facet any more may have had its bit.
    std::size_t earlier_owner = 0;
    PlaneId earlier_plane = 0;
  };

  std::optional<FacetSet> facets_of_output(const Layer& layer, SignView signs);
  void note_bottleneck_zeros(std::size_t layer, SignView signs);
  void note_zeros(const Polytope& polytope, std::size_t neuron);
  std::size_t settle_windows(std::size_t layer, std::size_t neuron, SignView signs);
  void open_batch(std::size_t neuron, std::size_t end, std::span<Word> signs);
  std::size_t settle_columns(std::span<Word> signs);
  void move_to_top();
  bool have_common_ridge(std::span<const std::size_t> walls);

  const Network& network_;
  std::span<const Layer> layers_;
  std::vector<Bottleneck> bottlenecks_;
  Polyhedron fallback_;  ///< gets the walls only when a question needs it
  Chart chart_;
  Hyperplanes hyperplanes_;
  Crossing crossing_;
  Subdivision subdivision_;
  Polytope* root_;
  Polytope* current_ = nullptr;  ///< null if the cell's vertices are not known
  std::array<std::size_t, FacetPlanes::most_facets> owners_;  ///< by bit: the wall that has it
  std::vector<Wall> walls_;
  SignVector found_signs_;  ///< of a window's neurons, whose own bits name the winner that is tried
  std::vector<std::unique_ptr<Fork>> forks_;  ///< always more than there are walls
};

}  // namespace dualgraph
