
#include "cli/invocation.hpp"
#include "core/text.hpp"
#include "results/graph_header.hpp"

namespace dualgraph::cli {
namespace {

Report run_export(const Invocation& run) {
  const std::string output = run.arguments.required("output");
  const Graph graph = run.graph();
  const bool converts = lower_case(std::filesystem::path(output).extension().string()) == ".h5";
  if (!converts) {
    export_graph(graph, output, {run.arguments.flag("regions")}, run.context);
  } else if (run.arguments.flag("regions")) {
    throw InputError("--regions needs a .csv output");
  } else {
    convert(graph, {run.output()}, run.context);
  }

  Report report;
  report.show("graph", run.arguments.required("graph"));
  report.show("regions", graph.regions());
  report.show("edges", graph.edges().value_or(0));
  report.show("edge_mode", std::string(name_of(graph.edge_mode())));
  if (converts) {
    report.show("form", graph.is_compact() ? "plain" : "compact");
  }
  report.show("output", output);
  return report;
}

}  // namespace

Command export_command() {
  return {"export",
          "Write a graph as text, or convert between plain and compact",
          "GRAPH.h5 -o OUT.{graphml,mtx,csv,h5}",
          {"graph"},
          {{"output", "FILE", "the file to write; its extension chooses the format", 'o'},
           {"regions", "", "in a CSV, list the regions rather than the edges"}},
          run_export};
}

}  // namespace dualgraph::cli
