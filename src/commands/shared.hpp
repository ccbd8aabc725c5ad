// Options and report lines that one command defines and another uses too.
#pragma once

#include <optional>
#include <string>

#include "commands/invocation.hpp"

namespace dualgraph::commands {

/// The order of the Wasserstein distance.
Option order_option();
int order_choice(const Arguments& arguments);

void report_expressivity(Report& report, const ExpressivityResult& summary,
                         std::optional<Shard> shard);

/// One line under `label`, and fields whose paths start with `prefix`.
void report_occupancy(Report& report, const std::string& label, const std::string& prefix,
                      const OccupiedRegions& regions);

}  // namespace dualgraph::commands
