#include "commands/invocation.hpp"
#include "commands/options/class_options.hpp"
#include "commands/options/detail_options.hpp"
#include "core/text.hpp"
#include "results/graph_header.hpp"

namespace dualgraph::commands {
namespace {

Report run_export(const Invocation& run) {
  const std::string output = run.arguments.required("output");
  const Graph graph = run.graph();
  const std::string extension = lower_case(std::filesystem::path(output).extension().string());
  const bool converts = extension == ".h5";
  const ExportOptions options{run.arguments.flag("regions"), winner_of(run.arguments),
                              metric_choice(run.arguments)};
  if (!converts) {
    export_graph(graph, output, options, run.context);
  } else if (run.arguments.flag("regions")) {
    throw InputError("`regions` needs a .csv output");
  } else if (options.winner != Winner::highest || options.metric != SliceMetric::slice) {
    throw InputError("`lowest_wins` and `metric` need a .vtu output");
  } else {
    convert(graph, {run.output()}, run.context);
  }

  Report report;
  run.show_file(report, "graph");
  report.show("regions", graph.regions());
  report.show("edges", graph.edges().value_or(0));
  report.show("edge_mode", std::string(name_of(graph.edge_mode())));
  if (converts) {
    report.show("form", graph.is_compact() ? "plain" : "compact");
  }
  if (extension == ".vtu") {
    report_winner(report, options.winner);
    report_metric(report, graph.problem().network, options.metric);
  }
  report.show("output", output);
  report.is_output_a_result = false;
  return report;
}

}  // namespace

Command export_command() {
  return {"export",
          "Write a graph as text or a mesh, or convert it to or from compact",
          "GRAPH.h5 -o OUT.{graphml,mtx,csv,vtu,h5}",
          {"dualgraph export graph.h5 -o graph.graphml"},
          {"graph"},
          {{"output", "FILE", "the file to write; its extension chooses the format", 'o'},
           {"regions", "", "in a CSV, list the regions rather than the edges"},
           lowest_wins_option(),
           metric_option()},
          run_export};
}

}  // namespace dualgraph::commands
