// For jobs that need only the distances.
#pragma once

#include <vector>

#include "dualgraph/output_jobs.hpp"
#include "parallel/job.hpp"

namespace dualgraph {

/// Collective. `NearestResult::distance`, on every rank. The options' store is not used.
std::vector<double> distances_to_nearest_class(const Job& job, const Problem& problem,
                                               const Points& at, const NearestOptions& options);

}  // namespace dualgraph
