#pragma once

#include <optional>
#include <vector>

#include "commands/command.hpp"
#include "dualgraph/graph_jobs.hpp"

namespace dualgraph::commands {

/// Adds the options for checkpoints, time and memory.
std::vector<Option> with_limit_options(std::vector<Option> options);

std::optional<double> time_limit(const Arguments& arguments);

/// Only those fields are set.
GraphOptions limit_options(const Arguments& arguments);

}  // namespace dualgraph::commands
