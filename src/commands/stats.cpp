#include <fmt/format.h>

#include <algorithm>

#include "commands/invocation.hpp"
#include "commands/options/limit_options.hpp"
#include "core/wording.hpp"

namespace dualgraph::commands {
namespace {

void report_degrees(Report& report, const StatsResult& result) {
  report.set("mean_degree", result.mean_degree);
  report.set("degree_deviation", result.degree_deviation);
  report.set("degrees", result.degrees);
  const auto least = std::ranges::find_if(result.degrees, [](auto count) { return count > 0; });
  report.line("degree",
              fmt::format("{} to {}, mean {:.3f}, deviation {:.3f}", least - result.degrees.begin(),
                          result.degrees.size() - 1, result.mean_degree, result.degree_deviation));
}

void report_cuts(Report& report, std::span<const StatsResult::Cut> cuts) {
  using Cut = StatsResult::Cut;
  for (const auto& [name, member] : {std::pair{"cuts/edges", &Cut::edges},
                                     {"cuts/active", &Cut::active},
                                     {"cuts/inactive", &Cut::inactive}}) {
    std::vector<std::size_t> column(cuts.size());
    std::ranges::transform(cuts, column.begin(), member);
    report.set(name, column);
  }
  if (!cuts.empty()) {
    const auto largest = std::ranges::max_element(cuts, {}, &Cut::edges);
    report.line("largest cut",
                fmt::format("neuron {}: {} edges, between {} active and {} inactive",
                            largest - cuts.begin(), with_commas(largest->edges),
                            with_commas(largest->active), with_commas(largest->inactive)));
    report.line("empty cuts", fmt::format("{} of {} neurons keep their sign",
                                          std::ranges::count(cuts, 0U, &Cut::edges), cuts.size()));
  }
}

Report run_stats(const Invocation& run) {
  StatsOptions options;
  options.time_limit = time_limit(run.arguments).value_or(options.time_limit);
  options.store = run.output();
  const Graph graph = run.graph();
  const StatsResult result = stats(graph, options, run.context);

  Report report;
  run.show_file(report, "graph");
  report.show("regions", graph.regions());
  report.show("edges", *graph.edges());
  report_degrees(report, result);
  report_cuts(report, result.cuts);
  const bool is_complete = result.diameter_lower == result.diameter_upper;
  report.set("diameter_lower", result.diameter_lower);
  report.set("diameter_upper", result.diameter_upper);
  report.set("complete", is_complete);
  report.line("diameter", is_complete ? with_commas(result.diameter_lower)
                                      : fmt::format("{} to {}; a longer --time-limit narrows this",
                                                    result.diameter_lower, result.diameter_upper));
  return run.with_result(report, result.datasets);
}

}  // namespace

Command stats_command() {
  return {
      "stats",
      "Give a graph's degrees, its diameter and the edges that each neuron cuts",
      "GRAPH.h5 [-o OUT.h5]",
      {"dualgraph stats graph.h5 -o stats.h5"},
      {"graph"},
      {{"time-limit", "S", "after S seconds, give bounds on the diameter (default: 60; or inf)"},
       {"output", "OUT.h5", "store the degrees and the cuts", 'o'}},
      run_stats};
}

}  // namespace dualgraph::commands
