#pragma once

#include <functional>

#include "results/graph_header.hpp"
#include "results/result_writer.hpp"

namespace dualgraph {

/// Collective. Lays out a graph as docs/files.md describes it, with whatever `add_more` adds, such
/// as measures and geometry.
void begin_graph(ResultWriter& writer, const Problem& problem, const GraphHeader& header,
                 const std::function<void(Schema&)>& add_more = {});

/// Counts that may be guesses.
struct GraphSize {
  double regions = 0;
  double edges = 0;
  double jumps = 0;  ///< those of the edges that flip several bits
};

/// About the size of such a file before any compression. The counts in `header` are not used.
double graph_bytes(const Problem& problem, GraphHeader header, GraphSize size);

/// Throws InputError for a store in memory on several processes, each of which would hold it all.
void require_shared_store(const Job& job, const Store& store);

}  // namespace dualgraph
