#include <fmt/format.h>

#include <algorithm>

#include "commands/invocation.hpp"
#include "commands/options/problem_options.hpp"
#include "commands/options/shard_option.hpp"
#include "core/about.hpp"
#include "core/wording.hpp"
#include "network/network.hpp"
#include "network/shape.hpp"
#include "parallel/job.hpp"
#include "results/format.hpp"
#include "results/graph_header.hpp"

namespace dualgraph::commands {
namespace {

/// `prefix` starts the keys, and `noun` names what the layers count.
void report_layers(Report& report, std::span<const HiddenLayer> layers, const std::string& prefix,
                   std::string_view noun, bool has_lines) {
  Shape widths;
  report.set(prefix + "layers", widths);  // An empty list, for the layers to be added to.
  for (const auto& [name, shape, first_neuron, width] : layers) {
    const std::string path = fmt::format("{}layers/{}/", prefix, widths.size());
    report.set(path + "name", name);
    report.set(path + "shape", shape);
    report.set(path + "first_neuron", first_neuron);
    widths.push_back(width);
    if (has_lines) {
      report.line(fmt::format("layer {}", widths.size()),
                  fmt::format("{} {}, {} {} to {}", name, describe(shape), noun, first_neuron,
                              first_neuron + width - 1));
    }
  }
  report.set(prefix + "layer_widths", widths);
}

void report_network(Report& report, const Network& network) {
  const bool has_pooling = has_max_pool(network);
  report.show("inputs", network.inputs());
  report.show("outputs", network.outputs());
  report.show("neurons", network.neurons());
  report_layers(report, network.hidden_layers(), "", "neurons", !has_pooling);
  report.set("pattern_bits", network.bits());
  if (has_pooling) {
    report.line("pattern_bits", with_commas(network.bits()));
  }
  report_layers(report, network.pattern_layers(), "pattern_", "bits", has_pooling);
}

void report_graph(Report& report, const Graph& graph) {
  report.show("regions", graph.regions());
  report.show_if_computed("edges", graph.edges());
  report.show("edge_mode", std::string(name_of(graph.edge_mode())));
  report.set("complete", graph.is_complete());
  report.line("complete", graph.is_complete() ? "yes" : "no");
  if (graph.datasets().has("regions/rim")) {
    report.show("rim",
                std::ranges::count(
                    about(graph.datasets().name(),
                          [&] { return graph.datasets()["regions/rim"].read<std::uint8_t>(); }),
                    1));
  }
  report_shard(report, graph.shard());
  report.show("domain", describe(graph.problem().domain));
  report_network(report, graph.problem().network);
}

void report_datasets(Report& report, const Datasets& root) {
  root.check();
  for (std::size_t number = 0; const std::string& path : root.dataset_paths()) {
    report.set(fmt::format("datasets/{}/name", number), "/" + path);
    report.set(fmt::format("datasets/{}/shape", number++), root[path].shape());
    report.line("dataset", fmt::format("/{} {}", path, describe(root[path].shape())));
  }
}

Report describe_result(const Datasets& root) {
  Report report;
  const std::string kind = root.text("format").substr(std::string_view("dualgraph-").size());
  report.show("kind", kind);
  if (is_graph(root)) {
    report_graph(report, Graph(root));
  }
  about(root.name(), [&] {
    if (!is_graph(root)) {
      report_datasets(report, root);
    }
    for (const std::string name : {"metric", "program_version", "command_line"}) {
      if (root.has_attribute(name)) {
        report.show(name, root.text(name));
      }
    }
  });
  return report;
}

Report describe_network(Invocation run) {
  std::vector<std::string> notes;
  run.context.on_note = [&](const std::string& note) { notes.push_back(run.spell_options(note)); };
  const Problem problem = load_problem(run, "file");

  Report report;
  report.show("kind", "network");
  report_network(report, problem.network);
  report.set("input_shape", problem.network.input_shape());
  report.line("input_shape", describe(problem.network.input_shape()));
  report.show("parameters", problem.network.parameters());
  report.show("domain", describe(problem.domain));
  report.set("notices", Shape());
  for (std::size_t index = 0; const std::string& note : notes) {
    report.set(fmt::format("notices/{}", index++), note);
    report.line("note", note);
  }
  return report;
}

Report run_info(const Invocation& run) {
  if (!run.is_result("file")) {
    return describe_network(run);
  }
  const Datasets root = run.result("file");
  if (run.arguments.has("tensor")) {
    throw InputError(root.name() + ": is a result, which `tensor` does not change here");
  }
  const Team& ranks = processes_of(run.context);
  return ranks.together([&] { return ranks.is_root() ? describe_result(root) : Report(); });
}

}  // namespace

Command info_command() {
  return {"info",   "Describe a network, a graph or another result file",
          "FILE",   {"dualgraph info network.onnx"},
          {"file"}, with_network_options({}),
          run_info};
}

}  // namespace dualgraph::commands
