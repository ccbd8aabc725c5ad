// A command is a description of its arguments and a function: options in, one call, a report out.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace dualgraph::cli {

class Arguments;
class Report;
struct Invocation;

struct Option {
  std::string name;
  std::string value;  ///< its placeholder in the help; empty for a flag
  std::string help;   ///< empty for one that the help does not list
  char letter = 0;
};

struct Command {
  std::string name;
  std::string summary;
  std::string usage;                  ///< what follows the name in the help
  std::vector<std::string> operands;  ///< their keys in a config file
  std::vector<Option> options;        ///< besides those that every command has
  /// Collective. An Error must be thrown on all ranks or none. Rank 0's report is printed.
  Report (*run)(const Invocation&) = nullptr;
  bool repeats_last_operand = false;
};

Command audit_command();
Command boundary_command();
Command build_command();
Command compare_command();
Command complexity_command();
Command distance_command();
Command estimate_command();
Command eval_command();
Command explore_command();
Command export_command();
Command expressivity_command();
Command generalization_command();
Command info_command();
Command merge_command();
Command occupancy_command();
Command path_command();
Command persistence_command();
Command region_command();
Command stats_command();
Command verify_command();
Command voronoi_command();

/// The table of commands, in the order of the help.
std::vector<Command> all_commands();
/// Null if there is none of that name.
const Command* find_command(std::span<const Command> commands, std::string_view name);

/// Its own options, then the common ones.
std::vector<Option> options_of(const Command& command);

/// The library names an option as in `leaky_slope`. This spells each as its flag, --leaky-slope.
std::string with_flags(std::string message);

std::string program_help();
std::string command_help(const Command& command);

}  // namespace dualgraph::cli
