// The diameter, from bounds on every region's eccentricity, which is its largest distance. A search
// from v gives ecc(v), and ecc(w) <= ecc(v) + d(v, w) for every w. Only regions whose bound exceeds
// the largest eccentricity so far need a search of their own.
//
// F. W. Takes and W. A. Kosters, "Determining the Diameter of Small World Networks", CIKM 2011.
#pragma once

#include <cstdint>
#include <functional>

#include "graph/adjacency.hpp"
#include "parallel/job.hpp"

namespace dualgraph {

struct DiameterBounds {
  std::int32_t lower = 0;
  std::int32_t upper = 0;
};

/// Collective. The bounds are equal unless `is_late` came true on some rank, which the first search
/// does not heed. `advance` counts the regions of all ranks that need no search any more. Throws
/// InputError if the graph is not connected.
DiameterBounds bound_diameter(const Adjacency& graph, const std::function<bool()>& is_late,
                              const Advance& advance = unwatched);

}  // namespace dualgraph
