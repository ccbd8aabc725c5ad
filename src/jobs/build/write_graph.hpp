#pragma once

#include "graph/rows.hpp"
#include "jobs/build/graph_schema.hpp"
#include "region/region.hpp"

namespace dualgraph {

/// Whether `write_graph` finds them.
struct Details {
  bool witnesses = true;
  bool measures = true;
};

struct WriteReport {
  double degree_deviation = 0;
  double resolve_seconds = 0;  ///< spent on the far ends of edges, not on the file
};

/// Collective. Begins the file and writes its rows, for the writer to `commit`. The counts in
/// `header` are filled in here. The caller writes those of its details that are not to be found.
WriteReport write_graph(const Job& job, const DistributedGraph& graph, ResultWriter& writer,
                        const Problem& problem, GraphHeader header, Details details = {});

/// Collective. Writes the rows of some regions in the same way. It moves `region` to each of them
/// if there are witnesses or measures to find, and each is then a step.
void write_regions(const Team& ranks, ResultWriter& writer, const Problem& problem,
                   const GraphHeader& header, const RegionBatch& batch, Region& region,
                   const Advance& advance);

}  // namespace dualgraph
