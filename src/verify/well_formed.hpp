// What a graph file must satisfy whatever its network. These throw Error for the first wrong row.
#pragma once

#include <cstdint>

#include "core/row_range.hpp"

namespace dualgraph {
class GraphReader;
}

namespace dualgraph::verification {

void check_region_rows(const GraphReader& file, RowRange rows);
/// Of the listed edges.
void check_edge_rows(const GraphReader& file, RowRange rows);

/// The facets of a compact graph that lead to later regions, and those that lead to earlier ones.
struct FacetCount {
  std::uint64_t rising = 0;
  std::uint64_t falling = 0;
};

FacetCount check_facet_rows(const GraphReader& file, RowRange rows);
/// Takes the sum over all rows.
void check_facet_count(const GraphReader& file, FacetCount all);

}  // namespace dualgraph::verification
