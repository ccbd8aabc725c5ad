// The bin distance between two points, without the graph. The segment between them gives a first
// path, and A* over the regions nearby shortens it or shows that nothing does: P. E. Hart, N. J.
// Nilsson and B. Raphael, "A Formal Basis for the Heuristic Determination of Minimum Cost Paths",
// IEEE Transactions on Systems Science and Cybernetics 4(2), 1968.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "arrangement/locator.hpp"
#include "arrangement/segment_walk.hpp"
#include "region/region.hpp"

namespace dualgraph {

/// Whether a path is known to be shortest. A facet is shared if several neurons change across it.
enum class Proven : std::uint8_t { no, unless_facets_are_shared, yes };

struct PathEffort {
  std::size_t budget = 2000;  ///< regions whose neighbours may be listed for one pair
  bool proves = false;        ///< search on even if only shared facets could give a shorter path
};

/// Asks for a proof only for small problems, where one is likely to fit the budget and a failed
/// attempt costs little.
inline PathEffort usual_effort(const Problem& problem) {
  return {.proves = problem.domain.dimension() <= 8 && problem.network.bits() <= 64};
}

struct BoundedPath {
  std::vector<SignVector> regions;  ///< with both ends
  std::size_t lower = 0;            ///< holds for any network
  std::size_t hamming = 0;
  Proven proven = Proven::no;

  [[nodiscard]] std::size_t upper() const { return regions.size() - 1; }
};

class PathFinder {
 public:
  /// The network and the domain must outlive this. If the network is too large for a `Region` to
  /// find its facets, every path follows the segment.
  PathFinder(const Network& network, const Domain& domain, PathEffort effort);

  /// Both points must be in the domain. The result does not depend on earlier calls.
  BoundedPath find(std::span<const double> from, std::span<const double> to);
  /// The same to a region, given a point that is in its closure but for rounding. There may be no
  /// answer if the network is too large to search.
  std::optional<BoundedPath> find_to_region(std::span<const double> from,
                                            std::span<const double> near, const SignVector& goal);

  [[nodiscard]] bool can_search() const { return can_search_; }
  /// What listing a region's neighbours takes of the budget. It is 1 unless regions are large.
  [[nodiscard]] std::size_t cost_of_region() const { return cost_of_region_; }

 private:
  std::vector<SignVector> follow_segment(std::span<const double> from, std::span<const double> to);
  std::vector<SignVector> any_way(const SignVector& start, const SignVector& goal);
  BoundedPath shorten(std::vector<SignVector> regions);
  /// Returns a bound on the distance, which holds if no step changes two of the `counted` bits.
  std::size_t search(BoundedPath& path, SignView counted);
  const std::vector<SignVector>& neighbours_of(const SignVector& region);

  const Network& network_;
  const Domain& domain_;
  PathEffort effort_;
  bool can_search_;
  std::size_t cost_of_region_;
  std::vector<double> centre_;
  RegionLocator locator_;
  SegmentWalk walk_;
  SignVector first_hyperplanes_;  ///< a bit for one neuron of each distinct hyperplane
  Region region_;
  std::map<SignVector, std::vector<SignVector>> known_;
  std::size_t known_words_ = 0;

  // These are about the current pair of points.
  std::size_t budget_left_ = 0;
  bool has_met_shared_facet_ = false;
};

}  // namespace dualgraph
