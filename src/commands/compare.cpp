#include <fmt/format.h>

#include "commands/invocation.hpp"
#include "core/wording.hpp"

namespace dualgraph::commands {
namespace {

void report_turnovers(Report& report, const std::string& what, std::span<const ResultSource> graphs,
                      std::span<const Turnover> turnovers) {
  const auto row = [](const auto&... cells) {
    return fmt::format("{:>13} {:>13} {:>13} {:>13}  {}", cells...);
  };
  report.line(what, row("count", "kept", "born", "lost", "graph"));
  for (std::size_t index = 0; index < turnovers.size(); ++index) {
    const auto [count, kept, born, lost] = turnovers[index];
    report.line("", row(with_commas(count), with_commas(kept), with_commas(born), with_commas(lost),
                        graphs[index].name));
    for (const auto& [name, value] :
         {std::pair{"count", count}, {"kept", kept}, {"born", born}, {"lost", lost}}) {
      report.set(fmt::format("graphs/{}/{}/{}", index, what, name), value);
    }
  }
}

Report run_compare(const Invocation& run) {
  const std::vector<ResultSource> graphs = run.results("graphs");
  const CompareResult result = compare(graphs, {run.output()}, run.context);

  Report report;
  for (std::size_t index = 0; index < graphs.size(); ++index) {
    report.set(fmt::format("graphs/{}/file", index), graphs[index].name);
  }
  report_turnovers(report, "regions", graphs, result.regions);
  if (!result.edges.empty()) {
    report_turnovers(report, "edges", graphs, result.edges);
  }
  if (run.arguments.has("output")) {
    run.show_file(report, "output");
  }
  report.datasets = result.datasets;
  return report;
}

}  // namespace

Command compare_command() {
  return {"compare",
          "Count the regions and edges kept, born and lost between graphs",
          "GRAPH.h5 GRAPH.h5...",
          {"dualgraph compare before.h5 after.h5 -o changes.h5"},
          {"graphs"},
          {{"output", "OUT.h5", "also store the table, for dualgraph-plot", 'o'}},
          run_compare,
          true};
}

}  // namespace dualgraph::commands
