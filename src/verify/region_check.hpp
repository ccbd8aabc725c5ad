#pragma once

#include <cstdint>
#include <vector>

#include "verify/listed_graph.hpp"
#include "verify/region_prover.hpp"

namespace dualgraph::verification {

/// Compares what a well-formed file says about a region with what can be proven.
class RegionCheck {
 public:
  /// `file` must outlive this. `is_exhaustive` promises that every region is run, on some rank.
  RegionCheck(const GraphReader& file, bool is_exhaustive);

  /// Throws Error if the region, its witness or its edges are wrong.
  void run(std::uint64_t region);

  [[nodiscard]] std::uint64_t checked_edges() const { return checked_edges_; }
  [[nodiscard]] std::uint64_t checked_witnesses() const { return checked_witnesses_; }

 private:
  void check_witness(std::uint64_t region, SignView pattern, const ProvenRegion& proven);
  void check_listed_edges(std::uint64_t region, SignView pattern, const ProvenRegion& proven);
  void check_listed_facets(std::uint64_t region, SignVector pattern, const ProvenRegion& proven);
  void check_facets(std::uint64_t region, SignView pattern, const ProvenRegion& proven);
  void check_flips(std::uint64_t region, SignView pattern);
  void require_edge(std::uint64_t region, std::uint64_t other, SignView pattern, SignView beyond,
                    const char* reason);

  const GraphReader& file_;
  ListedGraph listed_;
  RegionProver prover_;
  std::vector<std::uint8_t> rim_;
  /// Being neighbours is mutual, so if every region is checked, only the lower end of an edge needs
  /// to look it up.
  bool lower_end_suffices_;
  std::uint64_t checked_edges_ = 0;
  std::uint64_t checked_witnesses_ = 0;
};

}  // namespace dualgraph::verification
