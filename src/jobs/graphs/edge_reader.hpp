// The edges of a stored graph in either form, in order and in rounds of bounded size. The far end
// of a compact graph's facet is looked up among the patterns of all ranks.
#pragma once

#include <memory>
#include <optional>

#include "graph/region_finder.hpp"
#include "graph/rows.hpp"
#include "jobs/graphs/loaded_regions.hpp"

namespace dualgraph {

/// Collective. Throws Error unless the facets of a compact graph are well formed, and make as many
/// edges as it counts.
void check_all_facets(const GraphReader& file, const Team& ranks);

/// Every call is collective, and throws InputError on all ranks if the file is damaged.
class EdgeReader {
 public:
  /// Gives this rank the edges whose lower end is among `regions`. A compact graph needs its
  /// patterns, which are loaded here unless they are given. All must outlive this.
  EdgeReader(const Job& job, const GraphReader& file, RowRange regions,
             const LoadedRegions* patterns = nullptr);
  /// Gives the edges of the regions in this rank's block.
  explicit EdgeReader(const LoadedRegions& loaded)
      : EdgeReader(loaded.job(), loaded.reader(), loaded.blocks().own(), &loaded) {}

  /// Reads the next batch, which may be empty. Returns false instead if no rank has any more.
  bool next() { return next_if(true); }
  /// The same, but a rank that wants none keeps its batch.
  bool next_if(bool is_wanted);

  /// The batch's member `rows` is not set.
  [[nodiscard]] const EdgeBatch& batch() const { return batch_; }
  /// The regions before this one have had all their edges.
  [[nodiscard]] RegionId done_up_to() const { return next_region_; }

 private:
  [[nodiscard]] RowRange next_regions() const;
  void read_listed(RowRange regions, EdgeBatch& edges);
  void ask_for_flips(RowRange regions);
  void check_flips() const;
  void add_jumps(const EdgeBatch& jumps);
  [[noreturn]] void refuse(const std::string& fault) const;

  const Job& job_;
  const GraphReader& file_;
  std::unique_ptr<LoadedRegions> own_patterns_;
  const LoadedRegions* patterns_;
  std::optional<RegionFinder> finder_;
  RegionId next_region_;
  RegionId end_region_;
  std::uint64_t next_row_ = 0;  ///< of the listed edges
  EdgeBatch batch_;
};

}  // namespace dualgraph
