// The layers behind a bottleneck are affine functions of its active neurons, which may be fewer
// than the coordinates.
#pragma once

#include <optional>
#include <span>

#include "arrangement/hyperplanes.hpp"
#include "lp/projection.hpp"

namespace dualgraph {

/// Projects onto the neurons of a bottleneck that pass something on, if they are fewer than the
/// coordinates. `signs` says of each of its neurons whether it is active all over the polyhedron,
/// if that is known. The rows of later layers start at `first_row`.
std::optional<lp::Projection> project_onto_layer(const Network& network, const Layer& layer,
                                                 std::span<const std::optional<bool>> signs,
                                                 Hyperplanes& hyperplanes,
                                                 const lp::Constraints& constraints,
                                                 std::size_t first_row);

}  // namespace dualgraph
