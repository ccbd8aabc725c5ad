#include <fmt/format.h>

#include <algorithm>

#include "commands/invocation.hpp"
#include "commands/options/data_arguments.hpp"

namespace dualgraph::commands {
namespace {

Places load_places(const Invocation& run, const Graph& graph, const std::string& side) {
  const std::string list = side + "-regions";
  if (run.arguments.has(side) == run.arguments.has(list)) {
    throw InputError(
        fmt::format("give either {} DATA or {} LIST", in_message(side), in_message(list)));
  }
  if (run.arguments.has(side)) {
    return load_data(run, side, graph.problem().network);
  }
  const std::vector<std::int64_t> ids = run.arguments.integers(list);
  if (std::ranges::any_of(ids, [](std::int64_t id) { return id < 0; })) {
    throw InputError(in_message(list) + ": ids count from 0");
  }
  return std::vector<std::uint64_t>(ids.begin(), ids.end());
}

Report run_distance(const Invocation& run) {
  const Graph graph = run.graph();
  const Places from = load_places(run, graph, "from");
  const Places to = load_places(run, graph, "to");
  const DistanceResult result = measure_distances(
      graph, from, to, {run.arguments.flag("pairwise"), run.arguments.flag("paths"), run.output()},
      run.context);

  Report report;
  run.show_file(report, "graph");
  report.show("points", result.bin.size());
  report.show("targets", result.targets);
  report_distances(report, "bin", result.bin);
  if (result.only_bounded) {
    report.show("only_bounded", *result.only_bounded);
  }
  report_distances(report, "hamming", result.hamming);
  return run.with_result(report, result.datasets);
}

}  // namespace

Command distance_command() {
  return {
      "distance",
      "Measure bin and Hamming distances between points or regions",
      "GRAPH.h5 --from DATA --to DATA -o OUT.h5",
      {"dualgraph distance graph.h5 --from test.csv --to train.csv -o distances.h5"},
      {"graph"},
      with_data_options({{"from", "DATA", "the points to start from"},
                         {"to", "DATA", "the targets"},
                         {"from-regions", "LIST", "region ids to start from (as 0,5,10-19)"},
                         {"to-regions", "LIST", "region ids as the targets"},
                         {"pairwise", "", "measure from row i to row i, not to the nearest target"},
                         {"paths", "", "store a shortest path for each point"},
                         output_option()},
                        {"from", "to"}),
      run_distance};
}

}  // namespace dualgraph::commands
