// What nested polytopes in one chart share, and the steps from a polytope to its parts. Planes are
// met in order, a batch at a time, and the parts are visited depth first.
#pragma once

#include <optional>
#include <vector>

#include "arrangement/origin_ties.hpp"
#include "cells/double_description.hpp"
#include "cells/screen.hpp"
#include "cells/vertex_signs.hpp"

namespace dualgraph {

class Subdivision {
 public:
  /// The two parts of a polytope: on the negative side of a plane, and on the positive side.
  struct Cut {
    std::array<Polytope, 2> parts;
    std::size_t bit = 0;  ///< of the facet between them
    Place table_end = 0;
  };

  /// All must outlive this. The chart must be a centred one, of a domain that has an interior.
  /// Unless `keeps_vertices`, the cuts by the last neurons give facets alone.
  Subdivision(const Network& network, const Chart& chart, Hyperplanes& hyperplanes,
              bool keeps_vertices);

  /// The domain, or null if it has too many facets. This forgets all other polytopes.
  Polytope* restart();
  [[nodiscard]] FacetPlanes& planes() { return planes_; }
  [[nodiscard]] const FacetPlanes& planes() const { return planes_; }
  [[nodiscard]] const Batch& batch_of(const Polytope& polytope) const {
    return batches_[polytope.batch];
  }

  /// Starts the next batch at the plane `first`. It goes on to `end`, or until its columns run out.
  /// Row 0 is the plane `first_row`. The planes that get no column have their bits set in `signs`.
  void open_batch(Polytope& polytope, const RoundedRows& rows, PlaneId first_row, PlaneId first,
                  PlaneId end, std::span<Word> signs);
  /// Is called when the winners of a many-way layer have changed.
  void follow_winners(const Layer& layer, SignView signs) {
    if (origin_ties_) {
      origin_ties_->follow(layer, signs);
    }
  }
  /// The first neuron of a layer, from `first` on, that does not plainly have its sign all over the
  /// polytope; or the layer's end.
  std::size_t first_unconfirmed(Polytope& polytope, const Layer& layer, std::size_t first,
                                const Comparisons& comparisons, SignView signs);
  /// How the polytope lies to the plane of its current column. It is never in doubt.
  Position locate(Polytope& polytope);
  /// Cuts by that plane, unless the polytope has too many facets or vertices.
  bool cut(const Polytope& polytope, const Position& position, Cut& cut);
  /// The cut by an unbounded coordinate on which no earlier plane depends.
  void reflect(const Polytope& polytope, std::size_t column, Cut& cut);
  /// Forgets the polytopes that came after a cut, before one of its parts is entered.
  void return_to(const Cut& cut) { table_.truncate(cut.table_end); }

  /// Declares all later planes to be zero at the vertices that lie on all these facets.
  void zero_later_planes(Polytope& polytope, FacetSet facets, bool only_at_infinity);
  /// Nothing unless the chart is a box and vertices are kept.
  [[nodiscard]] std::optional<VertexIncidences> incidences(const Polytope& polytope) const;
  /// Appends its vertices' coordinates, and returns false if it is unbounded or they are not kept.
  bool list_vertices(const Polytope& polytope, std::vector<Rounded>& coordinates) const;

 private:
  std::optional<Polytope> cut_out_domain();
  /// For the plane of its current column.
  [[nodiscard]] bool is_zero_at_origin(const Polytope& polytope) const;

  const Chart& chart_;
  PlaneId neurons_;
  bool keeps_vertices_;
  bool repeats_last_neuron_;  ///< it is in a window, which is entered for each winner
  FacetPlanes planes_;
  VertexTable table_;
  Screen screen_;
  Screen tie_screen_;  ///< for the rows that are zero at the origin
  std::optional<OriginTies> origin_ties_;
  VertexSigns signs_;
  DoubleDescription double_description_;
  std::vector<Batch> batches_{1};
  std::optional<Polytope> domain_;
  Place domain_end_;
  Polytope root_;  ///< the copy of the domain that is worked on
};

}  // namespace dualgraph
