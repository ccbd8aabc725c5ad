// What one command lends to another.
#pragma once

#include <optional>
#include <string>

#include "commands/invocation.hpp"

namespace dualgraph::commands {

/// Of the Wasserstein distance.
int order_option(const Arguments& arguments);

void report_study(Report& report, const ExpressivityResult& summary, std::optional<Shard> shard);

/// One line under `label`, and fields whose paths start with `prefix`.
void report_occupancy(Report& report, const std::string& label, const std::string& prefix,
                      const OccupiedRegions& regions);

}  // namespace dualgraph::commands
