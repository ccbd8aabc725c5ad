#include "commands/invocation.hpp"
#include "commands/options/data_arguments.hpp"
#include "commands/options/detail_options.hpp"
#include "commands/options/problem_options.hpp"

namespace dualgraph::commands {
namespace {

Report run_explore(const Invocation& run) {
  const Arguments& arguments = run.arguments;
  ExploreOptions options{.radius = arguments.required_count("radius"),
                         .metric = metric_choice(arguments)};
  read_details(arguments, options);
  options.max_regions = arguments.count("max-regions").value_or(options.max_regions);
  const Problem problem = load_problem(run);
  const Points points = load_data(run, "around", problem.network);
  options.store = run.output();
  const ExploreResult result = explore(problem, points, options, run.context);

  Report report = problem_report(run, problem);
  report.show("points", points.size());
  report.show("radius", result.radius);
  report.set("capped", result.radius < options.radius);
  report.show("regions", result.regions);
  report.show("edges", result.edges);
  report.show("rim", result.rim);
  if (options.measures) {
    report_metric(report, problem.network, options.metric);
  }
  return run.with_result(report, result.datasets);
}

}  // namespace

Command explore_command() {
  return {
      "explore",
      "Compute the part of the dual graph around some points",
      "NETWORK --around DATA --radius K -o GRAPH.h5",
      {"dualgraph explore network.onnx --around test.csv --rows 0 --radius 3 -o neighbourhood.h5"},
      {"network"},
      with_data_options(
          with_problem_options(with_detail_options(
              {{"around", "DATA", "the points to start from"},
               {"radius", "K", "take the regions within this bin distance of a point"},
               {"output", "GRAPH.h5", "the graph file to write", 'o'},
               {"max-regions", "N", "stop at this many regions (default: 100000)"},
               metric_option()})),
          {"around", "slice"}),
      run_explore};
}

}  // namespace dualgraph::commands
