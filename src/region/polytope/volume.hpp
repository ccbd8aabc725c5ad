// The volume of a polytope, as a sum of pyramids from one vertex over the facets that miss it, and
// so on down through the faces. This is the triangulation of J. Cohen and T. Hickey, "Two
// algorithms for determining volumes of convex polyhedra", Journal of the ACM 26, 1979.
//
// A simplex of it has an apex in each face of a chain, and each face is the one before on one more
// plane. Its volume is the product of those planes' values at the apexes, over their determinant
// and d!. So every term is positive, and chains through the same planes share their sum.
#pragma once

#include <vector>

#include "core/name_table.hpp"
#include "region/polytope/face_lattice.hpp"

namespace dualgraph {

/// Each result is right to `measure_accuracy`. The lattice must be the polytope's.
class Volumes {
 public:
  double of(RegionPolytope& polytope, const FaceLattice& lattice, const Metric& metric);
  /// The volume of a facet in its own dimension. A facet that is a point has the volume 1.
  double of_facet(RegionPolytope& polytope, const FaceLattice& lattice, PlaneId facet,
                  const Metric& metric);

 private:
  template <class Number>
  class Pyramids;

  double measure(RegionPolytope& polytope, const FaceLattice& lattice, std::optional<PlaneId> facet,
                 const Metric& metric);

  // Scratch space, kept between calls to save allocations.
  NameTable chains_{1};
  SignVector chosen_;
  std::vector<Word> faces_;
  std::vector<std::uint32_t> numbers_;
};

}  // namespace dualgraph
