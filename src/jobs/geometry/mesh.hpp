#pragma once

#include <filesystem>

#include "parallel/job.hpp"
#include "results/graph_reader.hpp"

namespace dualgraph {

/// Collective. Writes the regions of a plane or a volume, split where the class changes, as an
/// unstructured grid of VTK. Throws InputError for any other domain.
void export_mesh(const Job& job, const GraphReader& graph, const std::filesystem::path& file,
                 Winner winner, SliceMetric metric);

}  // namespace dualgraph
