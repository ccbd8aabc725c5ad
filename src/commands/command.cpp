#include "commands/command.hpp"

#include <algorithm>
#include <iterator>

namespace dualgraph::commands {

std::vector<CommandGroup> command_groups() {
  return {
      {"Build a graph",
       {estimate_command(), build_command(), merge_command(), verify_command(), info_command()}},
      {"Study a graph", {stats_command(), audit_command(), compare_command(), export_command()}},
      {"Relate data to regions",
       {eval_command(), occupancy_command(), distance_command(), generalization_command()}},
      {"Work without a whole graph",
       {region_command(), explore_command(), path_command(), complexity_command()}},
      {"Ask about outputs",
       {check_command(), range_command(), lipschitz_command(), nearest_command()}},
      {"Find shapes", {boundary_command(), faces_command()}},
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
