#include <fmt/format.h>

#include "commands/invocation.hpp"
#include "commands/options/class_options.hpp"
#include "commands/options/data_arguments.hpp"
#include "commands/options/problem_options.hpp"
#include "core/wording.hpp"

namespace dualgraph::commands {
namespace {

void report_accuracy(Report& report, std::optional<std::uint64_t> correct, std::size_t points) {
  report.set("correct", correct);
  if (correct && points > 0) {
    const double accuracy = static_cast<double>(*correct) / static_cast<double>(points);
    report.set("accuracy", accuracy);
    report.line("accuracy",
                fmt::format("{:.2f}% ({} right)", 100 * accuracy, with_commas(*correct)));
  } else {
    report.set("accuracy", Report::Value());
  }
}

Report run_eval(const Invocation& run) {
  const Arguments& arguments = run.arguments;
  const Problem problem = load_problem(run);
  const Points data = load_data(run, "data", problem.network);
  // The network has values outside its file's domain too, so only the user's own is enforced.
  const EvalOptions options{winner_of(arguments), !arguments.has("box") && !arguments.has("domain"),
                            run.output()};
  const EvalResult result = evaluate(problem, data, options, run.context);

  Report report = problem_report(run, problem);
  run.show_file(report, "data");
  report.show("points", data.size());
  report_winner(report, options.winner);
  report_accuracy(report, result.correct, data.size());
  return run.with_result(report, result.datasets);
}

}  // namespace

Command eval_command() {
  return {"eval",
          "Compute a network's outputs and sign vectors on data",
          "NETWORK DATA -o OUT.h5",
          {"dualgraph eval network.onnx test.csv -o outputs.h5"},
          {"network", "data"},
          with_data_options(with_problem_options({output_option(), lowest_wins_option()}),
                            {"data", "slice"}),
          run_eval};
}

}  // namespace dualgraph::commands
