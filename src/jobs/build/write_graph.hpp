#pragma once

#include "graph/rows.hpp"
#include "jobs/build/graph_schema.hpp"
#include "jobs/geometry/held_details.hpp"

namespace dualgraph {

/// The details that `write_graph` need not find.
struct Details {
  std::optional<HeldDetails> held = {};  ///< from a search, in the order of its store
  bool copies_witnesses = false;
  /// Is set if the caller copies all details, and lays them out.
  std::function<void(Schema&)> lay_out_copied = nullptr;
};

struct WriteReport {
  double degree_deviation = 0;
  double resolve_seconds = 0;  ///< spent on the far ends of edges, not on the file
};

/// Collective. Begins the file and writes its rows, for the writer to `commit`. The counts in
/// `header` are filled in here. The caller then writes the details that it copies.
WriteReport write_graph(const Job& job, const DistributedGraph& graph, ResultWriter& writer,
                        const Problem& problem, GraphHeader header, Details details = {});

}  // namespace dualgraph
