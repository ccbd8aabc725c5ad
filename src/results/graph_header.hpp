#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "dualgraph/build_types.hpp"

namespace dualgraph {

/// In the order of EdgeMode.
inline constexpr std::array<std::string_view, 3> edge_mode_names{"exact", "hamming", "none"};

constexpr std::string_view name_of(EdgeMode mode) {
  return edge_mode_names[static_cast<std::size_t>(mode)];
}

/// In the order of SliceMetric.
inline constexpr std::array<std::string_view, 2> metric_names{"slice", "input"};

/// What a graph file says about itself.
struct GraphHeader {
  std::uint64_t regions = 0;
  std::uint64_t edges = 0;
  EdgeMode edge_mode = EdgeMode::exact;
  bool complete = true;  ///< false for a shard or a neighbourhood

  bool has_witnesses = false;
  bool has_measures = false;  ///< for a shard: whether the merge is to find them
  bool has_rim = false;       ///< it is a neighbourhood
  std::optional<Shard> shard = std::nullopt;

  bool is_compact = false;
  std::uint64_t jumps = 0;  ///< of a compact graph: the edges that flip several bits

  // For a shard, these too say what the merge is to find.
  bool has_geometry = false;
  bool has_half_spaces = false;
  SliceMetric metric = SliceMetric::slice;  ///< of the measures

  // `find_details` can leave out a half of the geometry, which a graph file never does.
  bool omits_maps = false;
  bool omits_vertices = false;

  /// The edges that have rows: in /edges/pairs, or else in /edges/jumps.
  [[nodiscard]] std::uint64_t listed_edges() const { return is_compact ? jumps : edges; }
  /// Whether /regions/facets has a row for each region.
  [[nodiscard]] bool has_facets() const { return is_compact && edge_mode != EdgeMode::none; }

  [[nodiscard]] bool has_details() const { return has_witnesses || has_measures || has_geometry; }

  bool operator==(const GraphHeader&) const = default;
};

/// Whether the ids of edges have 64 bits.
constexpr bool needs_wide_ids(std::uint64_t regions) {
  return regions > std::uint64_t{1} << 32;
}

}  // namespace dualgraph
