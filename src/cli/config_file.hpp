#pragma once

#include <string>

#include "cli/words.hpp"

namespace dualgraph::cli {

/// The file's settings for one command. Throws InputError, naming the file and the line.
Settings read_config_file(const std::string& file, const Command& command);

}  // namespace dualgraph::cli
