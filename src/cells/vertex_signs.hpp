// The exact sign of a plane at the vertices at which its rounded value is in doubt. Each way of
// deciding costs several times the one before, and a value that is decided is kept in the table.
#pragma once

#include <vector>

#include "cells/facet_planes.hpp"

namespace dualgraph {

class VertexSigns {
 public:
  /// Both must outlive this.
  VertexSigns(VertexTable& table, FacetPlanes& planes) : table_(table), planes_(planes) {}

  /// Leaves no vertex with both signs in the polytope's current column.
  void decide(Polytope& polytope, Batch& batch);

 private:
  bool decide_as_known(std::size_t vertex);
  bool decide_afresh(std::size_t vertex);
  bool decide_if_below_gap(std::size_t vertex);
  bool decide_as_one_face();
  void record(std::size_t vertex, int sign);
  void record_zero(std::size_t vertex);
  [[nodiscard]] Rounded value_at(std::size_t vertex) const {
    return table_.value(polytope_->places[vertex], *batch_, polytope_->column);
  }

  VertexTable& table_;
  FacetPlanes& planes_;
  Polytope* polytope_ = nullptr;
  Batch* batch_ = nullptr;
  PlaneId plane_ = 0;
  FacetSet same_plane_ = 0;  ///< a facet of which the plane is known to be a multiple
  std::vector<std::size_t> doubted_;
  // A network's zeros tend to be of one kind, so the test that proved the last is tried early.
  // `is_below_gap` suits weights that are small integers, and `holds_face` suits copied or mirrored
  // neurons.
  bool was_proved_by_gap_ = false;
  bool was_proved_by_face_ = false;
};

}  // namespace dualgraph
