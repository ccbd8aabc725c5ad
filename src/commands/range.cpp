#include <fmt/format.h>

#include "commands/invocation.hpp"
#include "commands/options/data_arguments.hpp"
#include "commands/options/limit_options.hpp"
#include "commands/options/problem_options.hpp"

namespace dualgraph::commands {
namespace {

/// An entry is null where there is no point.
void set_points(Report& report, const std::string& name,
                const std::vector<std::vector<double>>& points) {
  for (std::size_t output = 0; const std::vector<double>& point : points) {
    report.set(fmt::format("{}/{}", name, output++), point.empty() ? Report::Value() : point);
  }
}

void report_output_ranges(Report& report, const RangeResult& result) {
  report.set("lower", result.lower);
  report.set("upper", result.upper);
  set_points(report, "argmin", result.argmin);
  set_points(report, "argmax", result.argmax);
  report.set("lowest_found", result.lowest_found);
  report.set("highest_found", result.highest_found);
  for (std::size_t output = 0; output < result.lower.size(); ++output) {
    report.line(fmt::format("output {}", output),
                fmt::format("{}{} to {}", result.is_complete ? "" : "within ", result.lower[output],
                            result.upper[output]));
    if (!result.is_complete && result.lowest_found[output] <= result.highest_found[output]) {
      report.line("  found", fmt::format("{} to {}", result.lowest_found[output],
                                         result.highest_found[output]));
    }
    for (const auto& [label, point] : {std::pair{"  lowest at", &result.argmin[output]},
                                       {"  highest at", &result.argmax[output]}}) {
      if (!point->empty()) {
        report.line(label, abbreviated(*point));
      }
    }
  }
}

Report run_range(const Invocation& run) {
  RangeOptions options{.time_limit = time_limit(run.arguments)};
  const Problem problem = load_problem(run);
  if (run.arguments.has("minus")) {
    options.minus = load_sliced_network(run, "minus").network;
  }
  const RangeResult result = find_range(problem, options, run.context);

  Report report = problem_report(run, problem);
  run.show_file(report, "minus");
  report_output_ranges(report, result);
  report_completeness(report, result.is_complete);
  report.show_time(run.seconds());
  return report;
}

}  // namespace

Command range_command() {
  return {"range",
          "Give each output's lowest and highest value",
          "NETWORK [--minus NETWORK]",
          {"dualgraph range network.onnx --box 0:1"},
          {"network"},
          with_data_options(with_problem_options(
              {{"minus", "NETWORK", "subtract this network's outputs"},
               {"time-limit", "S", "after S seconds, give bounds on the values"}})),
          run_range};
}

}  // namespace dualgraph::commands
