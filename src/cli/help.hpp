#pragma once

#include <string>

#include "cli/words.hpp"

namespace dualgraph::cli {

/// The library names an option as in `leaky_slope`. This spells each as its flag, --leaky-slope.
std::string with_flags(std::string message);

std::string program_help();
std::string command_help(const Command& command);

}  // namespace dualgraph::cli
