// Linear programs and nearest points with no floating point. A row stands for "at least 0".
#pragma once

#include <optional>

#include "dualgraph/output_jobs.hpp"
#include "lp/exact_simplex.hpp"
#include "support/rational_region.hpp"

namespace dualgraph::testing {

using RationalPoint = std::vector<Rational>;
using Box = std::vector<lp::Bounds>;

Box box_of(const Domain& domain);
/// The doubles up to `reach` away from the point in each coordinate, and a few more.
Box box_around(const std::vector<double>& point, double reach);

Rational value_at(const RationalRow& row, const RationalPoint& point);
bool are_met_at(const RationalRows& rows, const RationalPoint& point);

struct RationalOptimum {
  lp::Status status = lp::Status::infeasible;
  Rational value = 0;
  RationalPoint point = {};
};

RationalOptimum maximum_of(const RationalRow& objective, const RationalRows& rows, const Box& box);

/// Whether the box has a point at which the rows hold, and the strict ones are above 0.
bool are_solvable(RationalRows rows, const RationalRows& strict, Box box);

/// The square of the Euclidean length is rational, so that stands for it here and below.
Rational length_in(Norm norm, const RationalPoint& step);

/// From the point to the polyhedron, which must not be empty. It is absent if it is above `limit`.
std::optional<Rational> distance_within(Norm norm, const RationalPoint& point, RationalRows rows,
                                        const std::optional<Rational>& limit);

}  // namespace dualgraph::testing
