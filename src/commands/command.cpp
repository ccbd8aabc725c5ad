#include "commands/command.hpp"

#include <algorithm>
#include <iterator>

namespace dualgraph::commands {

Option output_option() {
  return {"output", "OUT.h5", "the file to write", 'o'};
}

std::vector<Option> with_section(std::vector<Option> options, std::string heading,
                                 std::vector<Option> section) {
  section.at(0).heading = std::move(heading);
  std::ranges::move(section, std::back_inserter(options));
  return options;
}

std::vector<CommandGroup> command_groups() {
  return {
      {"Build a graph",
       {estimate_command(), build_command(), merge_command(), verify_command(), info_command()}},
      {"Study a graph", {stats_command(), audit_command(), compare_command(), export_command()}},
      {"Relate data to regions",
       {eval_command(), occupancy_command(), distance_command(), generalization_command()}},
      {"Work without a whole graph",
       {region_command(), explore_command(), path_command(), complexity_command()}},
      {"Ask about a network's outputs",
       {check_command(), range_command(), lipschitz_command(), nearest_command()}},
      {"Find boundaries and faces", {boundary_command(), faces_command()}},
      {"Measure expressive power",
       {expressivity_command(), voronoi_command(), persistence_command()}}};
}

std::vector<Command> all_commands() {
  std::vector<Command> all;
  for (CommandGroup& group : command_groups()) {
    std::ranges::move(group.commands, std::back_inserter(all));
  }
  return all;
}

std::optional<Command> find_command(std::string_view name) {
  for (Command& command : all_commands()) {
    if (command.name == name) {
      return std::move(command);
    }
  }
  return std::nullopt;
}

}  // namespace dualgraph::commands
