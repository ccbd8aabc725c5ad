#include <fmt/format.h>

#include "commands/invocation.hpp"
#include "commands/options/class_options.hpp"
#include "commands/options/detail_options.hpp"
#include "core/wording.hpp"

namespace dualgraph::commands {
namespace {

Report run_boundary(const Invocation& run) {
  const Graph graph = run.graph();
  const BoundaryOptions options{run.arguments.flag("regions-only"), winner_of(run.arguments),
                                run.output(), metric_choice(run.arguments),
                                run.arguments.flag("geometry")};
  const BoundaryResult result = find_boundary(graph, options, run.context);

  Report report;
  run.show_file(report, "graph");
  report_winner(report, options.winner);
  report.show("regions", graph.regions());
  report.show("boundary_regions", result.boundary_regions);
  report.set("largest_distance", result.largest_distance);
  report.line("largest_distance",
              result.largest_distance ? with_commas(*result.largest_distance) : "none");
  if (result.pieces) {
    report.show("pieces", result.pieces->count);
    report.show("adjoining_pairs", result.pieces->adjoining_pairs);
    report.show("components", result.pieces->components);
  }
  if (result.measure) {
    report.set("measure", result.measure);
    report.line("measure", fmt::format("{:.6g}", *result.measure));
    report_metric(report, graph.problem().network, options.metric);
  }
  return run.with_ending(report, result.datasets);
}

}  // namespace

Command boundary_command() {
  return {"boundary",
          "Find the decision boundary, and each region's distance from it",
          "GRAPH.h5 -o OUT.h5",
          {"graph"},
          {{"output", "OUT.h5", "the file to write", 'o'},
           {"regions-only", "", "classes and distances, without the pieces; much faster"},
           {"geometry", "", "vertices and measures with 4 to 6 inputs too, as with up to 3"},
           lowest_wins_option(),
           metric_option()},
          run_boundary};
}

}  // namespace dualgraph::commands
