#include <fmt/core.h>

#include "cli/arguments.hpp"
#include "cli/report.hpp"
#include "cli/result_info.hpp"
#include "cli/wording.hpp"
#include "io/array.hpp"
#include "io/graph_reader.hpp"
#include "io/input_file.hpp"
#include "io/network_file.hpp"
#include "parallel/communicator.hpp"

namespace dualgraph::cli {
namespace {

void report_network(Report& report, const Network& network) {
  report.show("inputs", network.inputs());
  report.show("outputs", network.outputs());
  report.show("neurons", network.neurons());
  Shape widths;
  report.set("layers", widths);  // An empty list, for the layers to be added to.
  for (const Layer& layer : network.layers()) {
    const Node& node = network.nodes()[layer.node];
    const std::string path = fmt::format("layers/{}/", widths.size());
    report.set(path + "name", node.name);
    report.set(path + "shape", node.shape);
    report.set(path + "first_neuron", layer.first_neuron);
    widths.push_back(layer.width);
    report.line(fmt::format("layer {}", widths.size()),
                fmt::format("{} {}, neurons {} to {}", node.name, describe(node.shape),
                            layer.first_neuron, layer.end_neuron() - 1));
  }
  report.set("layer_widths", widths);
}

void report_graph_file(Report& report, const GraphReader& graph) {
  const GraphHeader& header = graph.header();
  const bool has_edges = header.edge_mode != EdgeMode::none;
  report.show("regions", header.regions);
  report.set("edges", has_edges ? header.edges : Report::Value());
  report.line("edges", has_edges ? with_commas(header.edges) : "not computed");
  report.show("edge_mode", std::string(name_of(header.edge_mode)));
  report.set("complete", header.complete);
  report.line("complete", header.complete ? "yes" : "no");
  report.show("domain", describe(graph.domain()));
  report_network(report, graph.network());
  report.show("program_version", graph.program_version());
  report.show("command_line", header.command_line);
}

Report describe_file(const std::string& file) {
  Report report;
  if (report_result_file(report, file)) {
    return report;
  }
  if (about(file, [&] { return kind_of(file); }) == FileKind::hdf5) {
    report.show("kind", "graph");
    report_graph_file(report, GraphReader(file));
  } else {
    report.show("kind", "network");
    report_network(report, read_network(file));
  }
  return report;
}

Report run_info(const Context& context) {
  const std::string file = context.arguments.required("file");
  return context.ranks.together(
      [&] { return context.ranks.is_root() ? describe_file(file) : Report(); });
}

}  // namespace

Command info_command() {
  return {"info", "Describe a network or a graph file", "FILE", {"file"}, {}, run_info};
}

}  // namespace dualgraph::cli
