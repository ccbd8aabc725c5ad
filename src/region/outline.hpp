#pragma once

#include <optional>
#include <utility>

#include "region/region.hpp"

namespace dualgraph {

/// A region's polytope and its face lattice. Each vertex lists every plane through it, and not only
/// its facets, since `FaceNamer` needs them all.
class Outline {
 public:
  /// For a domain that `has_volumes`. Call it again after the region moves.
  void assign(Region& region) {
    polytope_ = &region.polytope();
    if (!polytope_->has_all_contacts()) {
      polytope_ = &with_contacts_.emplace(*polytope_);
      polytope_->add_contacts();
    }
    has_lattice_ = false;
  }

  [[nodiscard]] RegionPolytope& polytope() const { return *polytope_; }
  FaceLattice& lattice() {
    if (!std::exchange(has_lattice_, true)) {
      lattice_.assign(*polytope_);
    }
    return lattice_;
  }
  /// The vertices of a facet, or of the whole.
  SignView face_on(std::optional<PlaneId> facet) {
    const FaceLattice& faces = lattice();
    return facet ? faces.face_on(faces.number_of(*facet)) : faces.whole();
  }

 private:
  RegionPolytope* polytope_ = nullptr;
  std::optional<RegionPolytope> with_contacts_;
  FaceLattice lattice_;
  bool has_lattice_ = false;
};

}  // namespace dualgraph
