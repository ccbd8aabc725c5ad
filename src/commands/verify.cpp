#include <fmt/format.h>

#include "commands/invocation.hpp"
#include "core/wording.hpp"
#include "results/graph_reader.hpp"

namespace dualgraph::commands {
namespace {

void report_checked(Report& report, const std::string& name, std::uint64_t checked,
                    std::uint64_t all) {
  report.set("checked_" + name, checked);
  report.line(name, fmt::format("{} of {} checked", with_commas(checked), with_commas(all)));
}

void report_unchecked(Report& report, const std::string& key,
                      const std::vector<std::string>& phrases) {
  for (std::size_t index = 0; index < phrases.size(); ++index) {
    report.set(fmt::format("{}/{}", key, index), phrases[index]);
    report.line("not checked", phrases[index]);
  }
}

Report run_verify(const Invocation& run) {
  const VerifyOptions options{run.arguments.count("sample"),
                              run.arguments.count("seed").value_or(0)};
  const Graph graph = run.graph();
  const VerifyResult result = verify(graph, options, run.context);
  const std::uint64_t edges = graph.reader().header().edges;

  Report report;
  run.show_file(report, "graph");
  report.set("regions", graph.regions());
  report.set("edges", edges);
  report.set("edge_mode", std::string(name_of(graph.edge_mode())));
  report.set("complete", graph.is_complete());
  report_checked(report, "regions", result.checked_regions, graph.regions());
  report_checked(report, "edges", result.checked_edges, edges);
  report_checked(report, "witnesses", result.checked_witnesses,
                 graph.datasets().has("regions/witness") ? graph.regions() : 0);

  const bool is_proven = result.not_checked.empty();
  report.set("proven", is_proven);
  report.line("result", is_proven ? "proven: this is the whole dual graph" : "no fault found");
  report_unchecked(report, "not_checked", result.not_checked);
  report_unchecked(report, "also_not_checked", result.also_not_checked);
  report.show_time(run.seconds());
  return report;
}

}  // namespace

Command verify_command() {
  return {"verify",
          "Prove that a graph file is correct, independently of build",
          "GRAPH.h5",
          {"dualgraph verify graph.h5"},
          {"graph"},
          {{"sample", "N", "check N random regions (default: all)"},
           {"seed", "S", "the random seed for the sample (default: 0)"}},
          run_verify};
}

}  // namespace dualgraph::commands
