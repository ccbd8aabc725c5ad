#include "commands/invocation.hpp"
#include "commands/options/data_arguments.hpp"
#include "commands/options/problem_options.hpp"
#include "core/wording.hpp"

namespace dualgraph::commands {
namespace {

Report run_path(const Invocation& run) {
  const Arguments& arguments = run.arguments;
  PathOptions options;
  options.budget = arguments.count("budget").value_or(options.budget);
  if (arguments.has("prove")) {
    options.prove = arguments.flag("prove");
  }
  const Problem problem = load_problem(run);
  const Points from = load_data(run, "from", problem.network);
  const Points to = load_data(run, "to", problem.network);
  options.store = run.output();
  const PathResult result = find_paths(problem, from, to, options, run.context);

  Report report = problem_report(run, problem);
  report.show("pairs", from.size());
  report_distances(report, "lower", result.lower);
  report_distances(report, "hamming", result.hamming);
  report_distances(report, "upper", result.upper);
  report.show("shortest", result.shortest);
  report.set("shortest_unless_shared", result.shortest_unless_shared);
  report.line("", with_commas(result.shortest_unless_shared) + " more if no facet is shared");
  report.show("unproven", result.unproven);
  return run.with_result(report, result.datasets);
}

}  // namespace

Command path_command() {
  return {
      "path",
      "Bound the bin distance between pairs of points, without a graph",
      "NETWORK --from DATA --to DATA -o OUT.h5",
      {"dualgraph path network.onnx --from train.csv --to test.csv --rows 0-9 -o paths.h5"},
      {"network"},
      with_data_options(
          with_problem_options(
              {{"from", "DATA", "the points to start from"},
               {"to", "DATA", "the targets: row i of --from goes to row i of these"},
               output_option(),
               {"budget", "N", "the most regions to search for each pair (default: 2000)"},
               {"prove", "", "also search for a higher lower bound (default for small networks)"}}),
          {"from", "to", "slice"}),
      run_path};
}

}  // namespace dualgraph::commands
