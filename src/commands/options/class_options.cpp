#include "commands/options/class_options.hpp"

#include <cmath>

#include "commands/invocation.hpp"

namespace dualgraph::commands {

Option lowest_wins_option() {
  return {"lowest-wins", "", "the smallest output gives the class, as in ACAS Xu"};
}

Winner winner_of(const Arguments& arguments) {
  return arguments.flag("lowest-wins") ? Winner::lowest : Winner::highest;
}

void report_winner(Report& report, Winner winner) {
  report.set("lowest_wins", winner == Winner::lowest);
  if (winner == Winner::lowest) {
    report.line("class", "the lowest output wins");
  }
}

Option level_option() {
  return {"level", "V", "find where one output crosses V, not where the class changes"};
}

Option output_index_option() {
  return {"output-index", "K", "the output for --level, from 0; alone, it implies --level 0"};
}

std::optional<double> level_of(const Arguments& arguments) {
  return arguments.real("level", "a finite number",
                        [](double level) { return std::isfinite(level); });
}

std::optional<std::size_t> output_index_of(const Arguments& arguments) {
  return arguments.count("output-index");
}

Option skip_outside_option() {
  return {"skip-outside", "", "leave out the points that lie outside the domain"};
}

}  // namespace dualgraph::commands
