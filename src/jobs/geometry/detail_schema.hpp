// The datasets of `measures` and `geometry`, as docs/files.md describes them.
#pragma once

#include <cstdint>

#include "dualgraph/problem.hpp"
#include "parallel/job.hpp"
#include "results/graph_header.hpp"
#include "results/schema.hpp"

namespace dualgraph {

/// The lengths of the datasets whose rows are not regions.
struct ListSizes {
  std::uint64_t vertices = 0;
  std::uint64_t vertex_ids = 0;
  std::uint64_t half_spaces = 0;
};

bool stores_vertices(const GraphHeader& header, const Domain& domain);

/// Reserves those that the header asks for.
void lay_out_details(Schema& root, const Problem& problem, const GraphHeader& header,
                     ListSizes sizes);

/// Reserves "ids" and "offsets" for that many lists of vertices.
void lay_out_vertex_lists(Schema& group, std::uint64_t lists, ListSizes sizes);

/// A guess at what one region adds to those lengths.
ListSizes typical_lists(const Problem& problem);
/// The bytes that one region's details take in a file, by `typical_lists`.
double detail_bytes_per_region(const Problem& problem, GraphHeader header);

/// Sets what the options of `build`, `explore` or `estimate` ask for.
template <class Options>
void choose_details(GraphHeader& header, const Options& options) {
  header.has_witnesses = options.witnesses;
  header.has_measures = options.measures;
  header.has_geometry = options.geometry || options.half_spaces;
  header.has_half_spaces = options.half_spaces;
}

/// Collective. Throws InputError if the network is too large for the details, or the metric would
/// apply to nothing. It is quick, so that a job can ask before its long work.
void check_details(const Job& job, const Problem& problem, const GraphHeader& header);

}  // namespace dualgraph
