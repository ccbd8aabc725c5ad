// Random flats through data points, and the regions in a cube within each.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dualgraph/data_jobs.hpp"
#include "parallel/job.hpp"

namespace dualgraph {

/// Orthonormal rows [dimensions, inputs], uniform among all such, for that row of the data.
std::vector<double> random_directions(const ComplexityOptions& options, std::int64_t row,
                                      std::size_t inputs);

/// Collective. The regions in the cube of each point, for one set after the other.
std::vector<std::uint64_t> count_in_flats(const Job& job, const Network& network,
                                          std::span<const Points> sets,
                                          const ComplexityOptions& options);

}  // namespace dualgraph
