// Where data points lie. Both calls are collective.
#pragma once

#include <span>
#include <vector>

#include "core/sign_vector.hpp"
#include "network/network.hpp"
#include "network/point_checks.hpp"
#include "parallel/job.hpp"

namespace dualgraph {

/// The patterns of all points' regions, back to back, by the exact rule for points on a boundary.
/// Throws InputError if a point lies outside the domain.
std::vector<Word> locate_points(const Job& job, const Problem& problem,
                                std::span<const double> centre, const Points& points);

/// Throws InputError for the first point outside the domain, or else leaves all those out with a
/// note.
Points keep_to_domain(const Job& job, const Points& points, const Domain& domain,
                      bool skip_outside);

}  // namespace dualgraph
