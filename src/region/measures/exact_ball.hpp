// The balls of ball.hpp in exact arithmetic, for when floating point finds or proves none.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "region/measures/ball.hpp"
#include "region/measures/metric.hpp"

namespace dualgraph {

/// The rounded centre of a cube that is near the largest in size.
std::optional<std::vector<double>> exact_cube_centre(std::span<const lp::Bounds> box,
                                                     std::span<const lp::ExactConstraint> rows);

/// The largest ball, from an exact optimum. The polyhedron must have one, and its radius is
/// infinite only if no double holds it. Unless the metric is plain, the box must have no bounds.
Ball exact_largest_ball(std::span<const lp::Bounds> box, std::span<const lp::ExactConstraint> rows,
                        const Metric& metric = {});

}  // namespace dualgraph
