#include "jobs/build/cost_model.hpp"

#include <algorithm>
#include <cmath>

#include "graph/wave.hpp"
#include "jobs/geometry/held_details.hpp"
#include "results/format.hpp"

namespace dualgraph {

CostModel::CostModel(const Problem& problem, const EstimateOptions& options)
    : problem_(problem),
      header_{.edge_mode = options.edges, .is_compact = options.compact},
      pattern_bytes_(static_cast<double>(sizeof(Word) * words_for(problem.network.bits()))),
      packed_bytes_(static_cast<double>(bytes_for(problem.network.bits()))) {
  choose_details(header_, options);
}

// Nearly all pairs that are one bit apart share a facet, so the Hamming pairs are counted as the
// exact edges that flip one bit.
GraphSize CostModel::stored(GraphSize size) const {
  if (header_.edge_mode == EdgeMode::exact) {
    return size;
  }
  return {size.regions, header_.edge_mode == EdgeMode::hamming ? size.edges - size.jumps : 0, 0};
}

double CostModel::edges(GraphSize size) const {
  return stored(size).edges;
}

double CostModel::seconds_after_search(GraphSize size) const {
  // Hamming pairs are sought by flipping each inactive neuron, which is about every other one.
  const double tries = header_.edge_mode == EdgeMode::hamming
                           ? size.regions * static_cast<double>(problem_.network.bits()) / 2
                           : 0;
  return tries * seconds_per_look_up +
         edges(size) * (header_.is_compact ? seconds_per_look_up : seconds_per_edge);
}

double CostModel::file_bytes(GraphSize size) const {
  return graph_bytes(problem_, header_, stored(size));
}

double CostModel::build_memory(GraphSize size) const {
  const auto [regions, edges, jumps] = stored(size);
  const double bare_store = regions * (pattern_bytes_ + 1);
  const double lists = regions * HeldDetails::bytes_per_region(problem_, header_);
  if (header_.edge_mode == EdgeMode::none) {
    return bare_store + lists;
  }
  // A NeighbourLog has a mask or a byte for each flip, and 7 bits to the byte for each jump.
  const double log =
      std::min(regions * packed_bytes_, edges - jumps) + jumps * 1.25 * pattern_bytes_;
  const double facets = header_.is_compact ? packed_bytes_ : 0;
  const double counter = header_.is_compact && jumps == 0 ? 0 : sizeof(std::uint32_t);
  // Hamming pairs go into a second store.
  return bare_store + lists + log +
         std::max(regions * (facets + counter),
                  header_.edge_mode == EdgeMode::hamming ? bare_store : 0);
}

double CostModel::analysis_memory(GraphSize size) const {
  if (header_.edge_mode != EdgeMode::exact) {
    return 0;
  }
  // A fit to trained, random and degenerate networks of 2 to 196 inputs.
  const double bundles = std::max(0.42 * size.regions, size.edges / 20);
  return size.regions * (pattern_bytes_ + 3 * sizeof(FewSets::Value)) +
         bundles * Adjacency::bytes_per_bundle;
}

void choose_ranks_and_shards(EstimateResult& result) {
  constexpr double seconds_per_rank = 300;
  constexpr double bytes_per_rank = 2e9;
  constexpr double most_ranks = 1024;
  constexpr double seconds_per_shard = 1800;
  const auto parts = [](double count, double most) {
    return static_cast<std::uint64_t>(std::clamp(std::ceil(count), 1.0, most));
  };
  const double by_memory = result.build_memory.value / bytes_per_rank;
  result.ranks =
      parts(std::max(result.core_seconds.value / seconds_per_rank, by_memory), most_ranks);
  result.shards =
      parts(std::max(result.core_seconds.value / seconds_per_shard, by_memory), most_shards);
}

}  // namespace dualgraph
