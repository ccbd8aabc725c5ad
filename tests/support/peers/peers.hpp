// The general tools that the planar special cases are held to.
#pragma once

#include <span>

#include "topology/diagram.hpp"

namespace dualgraph::testing {

/// Runs the program `ripser`, which works in single precision.
Diagrams ripser_diagrams(std::span<const PlanePoint> points);

/// At most 1 % above the true distance.
double hera_distance(const Diagram& left, const Diagram& right, int order);

}  // namespace dualgraph::testing
