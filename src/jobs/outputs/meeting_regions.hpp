// All regions whose closure holds an input that meets a property.
#pragma once

#include <optional>

#include "dualgraph/output_jobs.hpp"
#include "results/result_writer.hpp"

namespace dualgraph {

/// Collective. Sets the fields of `result` that belong to `all`, and stores the regions if there is
/// a writer. `cases` are those of the property, and `result` has its verdict.
void list_meeting_regions(const Job& job, const Network& network,
                          std::span<const Property::Case> cases, std::optional<double> time_limit,
                          ResultWriter* writer, CheckResult& result);

}  // namespace dualgraph
