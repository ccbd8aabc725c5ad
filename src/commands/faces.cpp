#include "commands/invocation.hpp"
#include "commands/options/data_arguments.hpp"
#include "commands/options/limit_options.hpp"
#include "commands/options/problem_options.hpp"

namespace dualgraph::commands {
namespace {

Report run_faces(const Invocation& run) {
  FacesOptions options;
  // Only Python has the flag, which asks for the incidences in memory.
  options.incidences = run.arguments.flag("incidences") || run.arguments.has("output");
  read_memory_options(run.arguments, options);
  const NetworkOrGraph input = load_network_or_graph(run);
  options.store = run.output();
  const FacesResult result = find_faces(input.problem, options, run.context);

  Report report = network_or_graph_report(run, input);
  report.show("faces", result.faces);
  return run.with_result(report, result.datasets);
}

}  // namespace

Command faces_command() {
  return {.name = "faces",
          .summary = "Count the regions' faces of each dimension, and list their incidences",
          .usage = "NETWORK|GRAPH.h5 [-o OUT.h5]",
          .example = {"dualgraph faces network.onnx --box 0:1 -o faces.h5"},
          .operands = {"network"},
          .options = with_data_options(with_problem_options(with_memory_options(
              {{"output", "OUT.h5", "store the vertices, and which faces bound which", 'o'}}))),
          .run = run_faces,
          .operand_alias = "graph"};
}

}  // namespace dualgraph::commands
