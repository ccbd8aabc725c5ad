// Points well inside a region or a domain, in all inputs.
#pragma once

#include <vector>

#include "region/measures/region_polyhedron.hpp"

namespace dualgraph {

/// Doubles that are proved to lie strictly inside the region, or NaN if it finds none.
std::vector<double> interior_point(RegionPolyhedron& region);

/// Whether a point lies strictly inside its half-spaces, and its box where that is not fixed.
bool has_interior(const Domain& domain);

/// The rounded middle of a box. With half-spaces, a point strictly inside, or NaN if doubles hold
/// none.
std::vector<double> domain_centre(const Domain& domain);

}  // namespace dualgraph
