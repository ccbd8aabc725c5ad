// What jobs ask of their points. These throw InputError with a line that names the points.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/row_range.hpp"
#include "dualgraph/points.hpp"
#include "network/domain.hpp"

namespace dualgraph {

/// Throws unless the points have that many coordinates.
void require_inputs(const Points& points, std::size_t inputs);

/// Throws if there are no labels.
std::span<const std::int64_t> labels_of(const Points& points);
/// The same, but they must also be classes: from 0, and below `classes`.
std::vector<std::int32_t> class_labels(const Points& points, std::size_t classes);

/// Throws, with the likely cause, if a point of the range lies outside the closed domain.
void require_inside(const Points& points, const Domain& domain, RowRange range);
/// Without the points that `require_inside` would refuse.
Points points_inside(const Points& points, const Domain& domain);

}  // namespace dualgraph
