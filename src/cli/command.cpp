#include "cli/command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

namespace dualgraph::cli {

std::vector<Command> all_commands() {
  return {build_command(),        estimate_command(),       merge_command(),
          info_command(),         verify_command(),         eval_command(),
          distance_command(),     generalization_command(), occupancy_command(),
          audit_command(),        stats_command(),          compare_command(),
          export_command(),       boundary_command(),       explore_command(),
          path_command(),         region_command(),         complexity_command(),
          expressivity_command(), voronoi_command(),        persistence_command()};
}

std::string with_flags(std::string message) {
  for (const Command& command : all_commands()) {
    for (const Option& option : options_of(command)) {
      std::string field = fmt::format("`{}`", option.name);
      std::ranges::replace(field, '-', '_');
      boost::replace_all(message, field, "--" + option.name);
    }
  }
  return message;
}

std::string program_help() {
  std::string help =
      "Usage: [mpirun -n RANKS] dualgraph COMMAND [ARGUMENT...]\n\n"
      "Computes the dual graph of a ReLU network: its linear regions, and which of them touch.\n\n"
      "Commands:\n";
  for (const Command& command : all_commands()) {
    help += fmt::format("  {:<16}{}\n", command.name, command.summary);
  }
  return help +
         "\n'dualgraph COMMAND --help' lists a command's options; --version prints the version.\n"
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
  return help;
}

}  // namespace dualgraph::cli
