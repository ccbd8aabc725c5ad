// The options of the commands that analyse classes and labelled points.
#pragma once

#include "commands/command.hpp"
#include "dualgraph/network.hpp"

namespace dualgraph::commands {

Option lowest_wins_option();
Winner winner_of(const Arguments& arguments);
/// Adds a field, and a line if the lowest output wins.
void report_winner(Report& report, Winner winner);

/// With either of these, the two classes are the inputs where one output is above or below a level.
Option level_option();
Option output_index_option();
std::optional<double> level_of(const Arguments& arguments);
std::optional<std::size_t> output_index_of(const Arguments& arguments);

Option skip_outside_option();

}  // namespace dualgraph::commands
