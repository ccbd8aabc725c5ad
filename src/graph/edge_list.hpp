// Edges that were found on any rank, as the rows of a file.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "graph/blocks.hpp"

namespace dualgraph {

using Edge = std::array<RegionId, 2>;

/// Collective. Returns those whose lower end this rank owns: lower end first, ascending, each once.
std::vector<Edge> sort_edges(const Team& ranks, const Blocks& blocks, std::vector<Edge> edges);

/// Collective. Numbers the connected components in the order of their lowest vertices, and returns
/// the number for each of this rank's. `edges` are those of `sort_edges`.
std::vector<std::uint64_t> number_components(const Team& ranks, const Blocks& blocks,
                                             std::span<const Edge> edges);

}  // namespace dualgraph
