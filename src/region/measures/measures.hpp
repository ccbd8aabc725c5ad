// The size and the steepness of a region. Lengths and volumes are taken within the inputs that are
// not fixed, and may be infinite. Each is right to six digits, as far as a double can hold it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "dualgraph/build_types.hpp"
#include "region/measures/box_ball.hpp"
#include "region/measures/jacobian_norms.hpp"
#include "region/polytope/volume.hpp"

namespace dualgraph {

enum class Extent : std::uint8_t {
  bounded,
  unbounded,  ///< but its inradius is finite
  wide,       ///< it holds balls of any size
};

Extent extent_of(RegionPolyhedron& region);

/// The Chebyshev ball, in the inputs that are not fixed, for any region that is not `wide`.
Ball largest_ball(RegionPolyhedron& region);

/// Whether the domain has few enough dimensions for a `RegionPolytope`.
bool has_volumes(const Domain& domain);

/// The chosen metric in the inputs that are not fixed. Throws InputError if it needs a slice, and
/// the network is none.
Metric metric_of(const Network& network, const Domain& domain, SliceMetric choice);

struct Measures {
  bool is_bounded = true;
  double inradius = 0;
  std::vector<double> centre;  ///< of that ball, in all inputs; NaN if its radius is infinite
  double jacobian_norm = 0;
  double spectral_norm = 0;
  std::optional<double> volume;
};

/// Measures the region that its `InputPlanes` currently describe. `polytope` is that region, and is
/// null unless the domain `has_volumes` and the region is bounded. An interior point can do without
/// it.
class Measurer {
 public:
  /// The planes must outlive this.
  explicit Measurer(InputPlanes& planes) : planes_(planes), region_(planes.region()) {}

  Measures measure(RegionPolytope* polytope, Extent extent, SliceMetric choice);
  /// Doubles that are proved to lie strictly inside, or NaN if it finds none.
  std::vector<double> interior_point(RegionPolytope* polytope);

 private:
  bool propose_ball(RegionPolytope* polytope, const Metric& metric);
  std::span<const PlaneId> with_box_faces();
  Ball find_ball(RegionPolytope* polytope);

  InputPlanes& planes_;
  RegionPolyhedron& region_;
  std::optional<SliceMetric> choice_;  ///< for which the next two were made
  Metric metric_;
  std::optional<JacobianNorms> norms_;
  FaceLattice lattice_;
  Volumes volumes_;
  BoxBall box_ball_;
  std::vector<lp::Bounds> hull_;
  std::vector<PlaneId> listed_;
};

}  // namespace dualgraph
