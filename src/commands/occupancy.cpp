#include <fmt/format.h>

#include "commands/invocation.hpp"
#include "commands/options/class_options.hpp"
#include "commands/options/data_arguments.hpp"
#include "commands/shared.hpp"
#include "core/wording.hpp"

namespace dualgraph::commands {
namespace {

Report run_occupancy(const Invocation& run) {
  const Graph graph = run.graph();
  const Points data = load_data(run, "data", graph.problem().network);
  const OccupancyResult result =
      count_occupancy(graph, data, {run.arguments.flag("skip-outside"), run.output()}, run.context);

  Report report;
  run.show_file(report, "graph");
  run.show_file(report, "data");
  report.show("points", result.points);
  report.set("skipped_outside", result.skipped_outside);
  report.show("regions", graph.regions());
  report_occupancy(report, "occupied", "", result.regions);
  return run.with_result(report, result.datasets);
}

}  // namespace

void report_occupancy(Report& report, const std::string& label, const std::string& prefix,
                      const OccupiedRegions& regions) {
  const std::optional<std::uint64_t> mixed = regions.with_several_labels;
  report.set(prefix + "occupied", regions.occupied);
  report.set(prefix + "with_one_point", regions.with_one_point);
  report.set(prefix + "with_several_labels", mixed);
  report.set(prefix + "most_points", regions.most_points);
  report.line(label,
              fmt::format("{} ({} with one point{}; the fullest has {})",
                          with_commas(regions.occupied), with_commas(regions.with_one_point),
                          mixed ? fmt::format(", {} with several labels", with_commas(*mixed)) : "",
                          with_commas(regions.most_points)));
}

Command occupancy_command() {
  return {"occupancy",
          "Count the points and labels in each region that holds data",
          "GRAPH.h5 DATA -o OUT.h5",
          {"dualgraph occupancy graph.h5 train.csv -o occupancy.h5"},
          {"graph", "data"},
          with_data_options({output_option(), skip_outside_option()}),
          run_occupancy};
}

}  // namespace dualgraph::commands
