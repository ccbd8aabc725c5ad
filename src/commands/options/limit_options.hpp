#pragma once

#include <optional>
#include <vector>

#include "commands/arguments.hpp"
#include "dualgraph/graph_jobs.hpp"

namespace dualgraph::commands {

/// Adds --memory, --scratch and --force.
std::vector<Option> with_memory_options(std::vector<Option> options);
/// Adds those, and the options for checkpoints and time.
std::vector<Option> with_limit_options(std::vector<Option> options);

std::optional<std::uint64_t> memory_option(const Arguments& arguments);

template <class Options>
void read_memory_options(const Arguments& arguments, Options& options) {
  options.memory = memory_option(arguments);
  options.scratch = arguments.text("scratch");
  options.force = arguments.flag("force");
}

std::optional<double> time_limit(const Arguments& arguments);

/// Sets only the fields for checkpoints, time and memory.
GraphOptions limit_options(const Arguments& arguments);

}  // namespace dualgraph::commands
