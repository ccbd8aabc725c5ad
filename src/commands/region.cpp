#include <fmt/format.h>

#include "commands/invocation.hpp"
#include "commands/options/data_arguments.hpp"
#include "commands/options/detail_options.hpp"
#include "commands/options/problem_options.hpp"

namespace dualgraph::commands {
namespace {

Report run_region(const Invocation& run) {
  const std::optional<std::uint64_t> id = run.arguments.count("id");
  if (id.has_value() == run.arguments.has("at")) {
    throw InputError("give either `id` I, with a graph, or `at` DATA");
  }
  const auto [problem, graph] = load_network_or_graph(run, id.has_value());
  const auto at = id ? std::nullopt : std::optional(load_unlabelled(run, "at", problem.network));
  const RegionOptions options{run.output(), metric_choice(run.arguments)};
  const RegionResult region = id ? describe_region(*graph, *id, options, run.context)
                                 : describe_region(problem, *at, options, run.context);

  Report report = problem_report(run, problem);
  report.set("pattern", region.sign_vector);
  report.show("facets", region.facets.size());
  report.set("bounded", region.is_bounded);
  report.line("bounded", region.is_bounded ? "yes" : "no");
  for (const auto& [name, value] : {std::pair{"inradius", std::optional(region.inradius)},
                                    {"volume", region.volume},
                                    {"jacobian_norm", region.jacobian_norm},
                                    {"spectral_norm", region.spectral_norm}}) {
    if (value) {
      report.set(name, value);
      report.line(name, fmt::format("{:.6g}", *value));
    }
  }
  report_metric(report, problem.network, options.metric);
  return run.with_result(report, region.datasets);
}

}  // namespace

Command region_command() {
  return {
      "region",
      "Give one region's affine map, facets and measures",
      "(GRAPH.h5 --id I | NETWORK --at DATA) -o OUT.h5",
      {"dualgraph region network.onnx --at test.csv --rows 0 -o region.h5"},
      {"network"},
      with_data_options(with_problem_options(
                            {{"id", "I", "the id of a region of the graph"},
                             {"at", "DATA", "the region of this point: a file, or typed as 0.5,-1"},
                             output_option(),
                             metric_option()}),
                        {"at", "slice"}),
      run_region};
}

}  // namespace dualgraph::commands
