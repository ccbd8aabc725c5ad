#include <fmt/format.h>

#include "commands/invocation.hpp"
#include "commands/options/data_arguments.hpp"
#include "commands/options/limit_options.hpp"
#include "commands/options/norm_option.hpp"
#include "commands/options/problem_options.hpp"

namespace dualgraph::commands {
namespace {

Report run_lipschitz(const Invocation& run) {
  const LipschitzOptions options{norm_choice(run.arguments), time_limit(run.arguments)};
  const Problem problem = load_problem(run);
  const LipschitzResult result = find_lipschitz(problem, options, run.context);

  Report report = problem_report(run, problem);
  report.show("norm", name_of(options.norm));
  report.set("lipschitz", result.lipschitz);
  report.set("lower", result.lower);
  report.set("upper", result.upper);
  report.set("sign_vector", result.sign_vector);
  report.line("lipschitz", result.lipschitz ? fmt::format("{:.12g}", *result.lipschitz)
                                            : fmt::format("{} to {}", result.lower, result.upper));
  report_completeness(report, result.lipschitz.has_value());
  report.show_time(run.seconds());
  return report;
}

}  // namespace

Command lipschitz_command() {
  return {
      "lipschitz",
      "Give a network's exact Lipschitz constant",
      "NETWORK [--norm 1|2|inf]",
      {"dualgraph lipschitz network.onnx --box 0:1 --norm inf"},
      {"network"},
      with_data_options(with_problem_options(
          {norm_option(), {"time-limit", "S", "after S seconds, give bounds on the constant"}})),
      run_lipschitz};
}

}  // namespace dualgraph::commands
