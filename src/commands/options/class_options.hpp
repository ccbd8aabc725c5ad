// The options of the commands that analyse classes and labelled points.
#pragma once

#include "commands/command.hpp"
#include "dualgraph/network.hpp"

namespace dualgraph::commands {

Option lowest_wins_option();
Winner winner_of(const Arguments& arguments);
/// As a field, and as a line where it is not the usual.
void report_winner(Report& report, Winner winner);

Option skip_outside_option();

}  // namespace dualgraph::commands
