#include "cli/help.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>

namespace dualgraph::cli {

std::string with_flags(std::string message) {
  for (const Command& command : commands::all_commands()) {
    for (const Option& option : options_of(command)) {
      boost::replace_all(message, commands::in_message(option.name), "--" + option.name);
    }
  }
  return message;
}

std::string program_help() {
  std::string help =
      "Usage: [mpirun -n RANKS] dualgraph COMMAND [ARGUMENT...]\n\n"
      "Computes the dual graph of a ReLU network: its regions, and which of them share a facet.\n";
  for (const commands::CommandGroup& group : commands::command_groups()) {
    help += fmt::format("\n{}:\n", group.task);
    for (const Command& command : group.commands) {
      help += fmt::format("  {:<16}{}\n", command.name, command.summary);
    }
  }
  return help +
         "\n'dualgraph COMMAND --help' gives its options and an example; --version prints the "
         "version.\n"
         "Exit status: 0 done, 1 failed, 2 bad input or usage, 3 stopped and resumable.\n";
}

std::string command_help(const Command& command) {
  std::string help = fmt::format("Usage: dualgraph {} {} [OPTION...]\n\n{}.\n\nOptions:\n",
                                 command.name, command.usage, command.summary);
  for (const Option& option : options_of(command)) {
    if (option.help.empty()) {
      continue;
    }
    const std::string letter = option.letter == 0 ? "" : fmt::format("-{},", option.letter);
    help +=
        fmt::format("  {:<4}--{:<24}{}\n", letter, option.name + " " + option.value, option.help);
  }
  return help + fmt::format("\nExample:\n  {}\n", fmt::join(command.example, "\n  "));
}

}  // namespace dualgraph::cli
