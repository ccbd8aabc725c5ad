// From the words of a command line to a command's arguments. Everything here throws InputError.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "commands/arguments.hpp"

namespace dualgraph::cli {

using commands::Command;
using commands::Option;

/// By the name of an option or operand. A flag is "true" or "false".
using Settings = std::map<std::string, std::string>;

/// Reads the words after the command's name, then the config file that they name.
commands::Arguments parse_arguments(const Command& command, std::span<const std::string> words);

/// Its own options, then the common ones.
std::vector<Option> options_of(const Command& command);

/// Adds an option's value, which for a flag may be true, yes, on, 1 or their opposites.
void add_setting(Settings& settings, const Option& option, std::string_view value);

/// The words as a shell would take them.
std::string quoted_for_shell(std::span<const std::string> words);

}  // namespace dualgraph::cli
