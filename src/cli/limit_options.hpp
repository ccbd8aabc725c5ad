#pragma once

#include <vector>

#include "cli/command.hpp"
#include "dualgraph/limits.hpp"

namespace dualgraph::cli {

/// Adds the options for checkpoints, time and memory.
std::vector<Option> with_limit_options(std::vector<Option> options);

/// With a checkpoint, SIGTERM, SIGUSR1 and SIGINT from then on ask the job to stop.
Limits limit_options(const Arguments& arguments);

}  // namespace dualgraph::cli
