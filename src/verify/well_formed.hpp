// What a graph file must satisfy whatever its network. These throw Error for the first wrong row.
#pragma once

#include <cstdint>

#include "core/row_range.hpp"

namespace dualgraph {
class GraphReader;
}

namespace dualgraph::verification {

void check_region_rows(const GraphReader& file, RowRange rows);
/// `rows` are those of the listed edges, which in a compact graph are the jumps.
void check_edge_rows(const GraphReader& file, RowRange rows);

/// The facets of a compact graph that lead to later regions, and those that lead to earlier ones.
struct FacetCount {
  std::uint64_t rising = 0;
  std::uint64_t falling = 0;
};

FacetCount check_facet_rows(const GraphReader& file, RowRange rows);
/// `all` is the sum of what `check_facet_rows` gave for all rows.
void check_facet_count(const GraphReader& file, FacetCount all);

}  // namespace dualgraph::verification
