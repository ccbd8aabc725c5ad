#include "commands/invocation.hpp"
#include "commands/options/data_arguments.hpp"

namespace dualgraph::commands {
namespace {

Report run_voronoi(const Invocation& run) {
  VoronoiOptions options;
  options.points = run.arguments.count("points").value_or(options.points);
  options.seed = run.arguments.count("seed").value_or(options.seed);
  const Points data = load_points(run, "data", std::nullopt);
  options.store = run.output();
  const VoronoiResult result = sample_voronoi_boundary(data, options, run.context);

  Report report;
  run.show_file(report, "data");
  report.show("labelled_points", result.labelled_points);
  report.show("dimension", data.inputs());
  report.show("points", options.points);
  return run.with_result(report, result.datasets);
}

}  // namespace

Command voronoi_command() {
  return {"voronoi",
          "Sample the Voronoi boundary between the classes of labelled points",
          "DATA -o OUT.h5",
          {"dualgraph voronoi train.csv -o boundary-points.h5"},
          {"data"},
          with_data_options({output_option(),
                             {"points", "N", "the number of points to sample (default: 1000)"},
                             {"seed", "S", "the random seed for the points (default: 0)"}}),
          run_voronoi};
}

}  // namespace dualgraph::commands
