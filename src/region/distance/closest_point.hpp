// The point of a polyhedron that is nearest to a given one.
#pragma once

#include <span>
#include <vector>

#include "dualgraph/output_jobs.hpp"
#include "lp/exact_rows.hpp"
#include "lp/standard_form.hpp"

namespace dualgraph {

struct ClosestPoint {
  std::vector<Rational> point;
  double distance = 0;  ///< to that, rounded to the nearest double
  double lower = 0;     ///< no point of the polyhedron is nearer
};

/// The polyhedron is where all rows are at least 0, and must have an interior in the box. `from`
/// lies in the box. `tight` is as `DistanceBound` guesses it, and affects speed alone. The result
/// is exact in the Euclidean norm, and otherwise as `lp::tolerance_in` says.
ClosestPoint closest_point(const ExactRows& rows, std::span<const lp::Bounds> box,
                           std::span<const double> from, Norm norm,
                           std::span<const std::size_t> tight);

}  // namespace dualgraph
