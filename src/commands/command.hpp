// A command describes its arguments, and has a function that runs one job and reports on it.
// The program and the Python extension both run these, so they take and report the same.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dualgraph::commands {

class Arguments;
class Report;
struct Invocation;

struct Option {
  std::string name;
  std::string value;  ///< its placeholder in the help; empty for a flag
  std::string help;   ///< empty for one that the help does not list
  char letter = 0;
  std::string heading = {};  ///< of the section of the help that starts with this option
};

/// -o, for a command that stores one result.
Option output_option();

/// `options`, and then `section` under a heading of its own.
std::vector<Option> with_section(std::vector<Option> options, std::string heading,
                                 std::vector<Option> section);

struct Command {
  std::string name;
  std::string summary;
  /// What follows the name in the help. The program requires -o if it stands here unbracketed.
  std::string usage;
  std::vector<std::string> example;   ///< lines for a shell, with which the help ends
  std::vector<std::string> operands;  ///< their keys in a config file
  std::vector<Option> options;        ///< besides those that every command has
  /// Collective. An Error must be thrown on all ranks or none. Rank 0's report is printed.
  Report (*run)(const Invocation&) = nullptr;
  bool repeats_last_operand = false;
  std::string operand_alias = {};  ///< another key for the first operand
};

Command audit_command();
Command boundary_command();
Command build_command();
Command check_command();
Command compare_command();
Command complexity_command();
Command distance_command();
Command estimate_command();
Command eval_command();
Command explore_command();
Command export_command();
Command expressivity_command();
Command faces_command();
Command generalization_command();
Command info_command();
Command lipschitz_command();
Command merge_command();
Command nearest_command();
Command occupancy_command();
Command path_command();
Command persistence_command();
Command range_command();
Command region_command();
Command stats_command();
Command verify_command();
Command voronoi_command();

struct CommandGroup {
  std::string task;
  std::vector<Command> commands;
};

/// The table of commands, in the order of the help.
std::vector<CommandGroup> command_groups();
std::vector<Command> all_commands();
std::optional<Command> find_command(std::string_view name);

}  // namespace dualgraph::commands
