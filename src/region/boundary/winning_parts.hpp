// The parts of a region in which each class wins, as polytopes in few dimensions.
#pragma once

#include <optional>

#include "region/boundary/decisions.hpp"
#include "region/region.hpp"

namespace dualgraph {

class WinningParts {
 public:
  explicit WinningParts(Winner winner) : winner_(winner) {}

  /// For a domain that `has_vertices`. The region must stay where it is while this is in use.
  /// Returns a class if rounding proves that it beats all others all over the region's closure.
  std::optional<std::size_t> enter(Region& region);
  /// The part of that region, with all its contacts, or null if the class wins none. It is valid
  /// until the next call.
  RegionPolytope* part_of(std::size_t leader);

  /// The measure of a piece in a domain that is not bounded. It may be infinite.
  double measure_of(Region& region, const BoundaryPiece& piece, const Metric& metric);

  static PlaneId plane_of(const InputPlanes& planes, const BoundaryPiece& piece) {
    const std::size_t neurons = planes.first_half_space();
    return piece.wall < neurons ? static_cast<PlaneId>(piece.wall)
                                : planes.tie(piece.wall - neurons);
  }

 private:
  [[nodiscard]] std::size_t classes() const { return classes_of(planes_->region().network()); }
  std::optional<double> bounded_measure(std::span<const PlaneId> planes, PlaneId facet,
                                        RegionPolytope::Reach reach, const Metric& metric);

  Winner winner_;
  InputPlanes* planes_ = nullptr;
  std::optional<RegionPolytope> whole_;
  std::optional<RegionPolytope> part_;
  std::size_t likeliest_ = 0;  ///< the class that is ahead at the first vertex
  bool wins_all_over_ = false;
  FaceLattice lattice_;
  Volumes volumes_;
};

}  // namespace dualgraph
