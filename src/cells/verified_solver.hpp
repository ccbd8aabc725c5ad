#pragma once

#include <optional>
#include <span>

#include "cells/vertex_table.hpp"

namespace dualgraph {

/// The point at which `slice` is 1 and all the planes are 0, with a proved bound for each
/// coordinate. There must be just one such point, on just one line through 0. Gives nothing if
/// rounding leaves no proof.
std::optional<HomogeneousPoint> solve_verified(std::span<const RoundedRow> planes,
                                               const HomogeneousPoint::Line& slice,
                                               std::size_t coordinates);

}  // namespace dualgraph
