#pragma once

#include "jobs/geometry/mesh_cells.hpp"
#include "jobs/graphs/text_output.hpp"

namespace dualgraph {

/// Collective. The cells' vertices must be numbered. `out` is null except on rank 0.
void print_vtk_grid(const MeshCells& cells, TextOutput* out);

}  // namespace dualgraph
