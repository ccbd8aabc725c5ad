#pragma once

#include <string>
#include <string_view>

#include "cli/arguments.hpp"

namespace dualgraph::cli {

/// The file's settings for one command. Throws InputError, naming the file and the line.
Settings read_config_file(const std::string& file, const Command& command);

/// Of ASCII letters only.
std::string lower_case(std::string_view text);

}  // namespace dualgraph::cli
