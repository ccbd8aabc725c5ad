#include <fmt/format.h>

#include <array>

#include "commands/invocation.hpp"
#include "commands/options/data_arguments.hpp"
#include "commands/options/detail_options.hpp"
#include "commands/options/limit_options.hpp"
#include "commands/options/problem_options.hpp"
#include "commands/options/shard_option.hpp"
#include "core/wording.hpp"
#include "results/graph_header.hpp"

namespace dualgraph::commands {
namespace {

constexpr std::array<std::string_view, 2> method_names{"auto", "reference"};

GraphOptions graph_options(const Arguments& arguments) {
  GraphOptions options = limit_options(arguments);
  options.count_only = arguments.flag("count-only");
  read_details(arguments, options);
  options.metric = metric_choice(arguments);
  options.compact = arguments.flag("compact");
  options.edges = arguments.choice<EdgeMode>("edges", edge_mode_names);
  options.method = arguments.choice<Method>("method", method_names);
  options.shard = shard_option(arguments);
  return options;
}

void report_graph(Report& report, const BuildSummary& summary, EdgeMode mode) {
  report.show("regions", summary.regions);
  report.show_if_computed("edges", summary.edges);
  report.show("edge_mode", std::string(name_of(mode)));
  report.set("mean_degree", summary.mean_degree);
  report.set("degree_deviation", summary.degree_deviation);
  if (summary.mean_degree) {
    const auto deviation = summary.degree_deviation;
    report.line("degree",
                fmt::format("mean {:.3f}{}", *summary.mean_degree,
                            deviation ? fmt::format(", deviation {:.3f}", *deviation) : ""));
  }
  report.show("exact_decisions", summary.exact_decisions);
}

void report_time(Report& report, const BuildSummary::Seconds& seconds) {
  std::string phases;
  for (const auto& [name, time] : {std::pair{"setup", seconds.setup},
                                   {"search", seconds.search},
                                   {"resolve", seconds.resolve},
                                   {"write", seconds.write}}) {
    report.set(fmt::format("seconds/{}", name), time);
    phases += fmt::format("{}{} {:.2f}", phases.empty() ? "" : ", ", name, time);
  }
  report.set("seconds/total", seconds.total);
  report.line("time", fmt::format("{:.2f} s ({})", seconds.total, phases));
}

void report_ranks(Report& report, const BuildResult& summary) {
  report.show("ranks", summary.ranks);
  report.show("threads", summary.threads);
  report.set("balance", summary.balance);
  report.set("steals", summary.steals);
  report.set("fewest_regions", summary.fewest_regions);
  report.set("most_regions", summary.most_regions);
  if (summary.ranks > 1) {
    report.line("balance",
                fmt::format("{:.0f}% busy, {} to {} regions a rank, {} steals",
                            100 * summary.balance, with_commas(summary.fewest_regions),
                            with_commas(summary.most_regions), with_commas(summary.steals)));
  }
}

Report run_build(const Invocation& run) {
  GraphOptions options = graph_options(run.arguments);
  const Problem problem = load_problem(run);
  options.store = options.count_only ? Store() : run.output();
  const double reading_seconds = run.seconds();
  BuildResult summary = build(problem, options, run.context);
  summary.seconds.setup += reading_seconds;
  summary.seconds.total += reading_seconds;

  Report report;
  run.show_file(report, "network");
  report.show("inputs", summary.inputs);
  report.show("neurons", summary.neurons);
  report.show("domain", summary.domain);
  report.show("method", std::string(method_names[static_cast<std::size_t>(options.method)]));
  report_shard(report, options.shard);
  report_graph(report, summary, options.edges);
  if (options.measures) {
    report_metric(report, problem.network, options.metric);
  }
  report_time(report, summary.seconds);
  report_ranks(report, summary);
  report.set("resumed_regions", summary.resumed_regions);
  report.set("spilled", summary.spilled);
  if (options.count_only) {
    report.set("output", Report::Value());
    report.line("output", "none (--count-only)");
  } else {
    run.show_file(report, "output");
  }
  report.datasets = summary.datasets;
  return report;
}

}  // namespace

Command build_command() {
  return {"build",
          "Compute a network's dual graph",
          "NETWORK -o GRAPH.h5",
          {"dualgraph build network.onnx --box 0:1 -o graph.h5"},
          {"network"},
          with_data_options(with_problem_options(with_limit_options(with_detail_options(
              {{"output", "GRAPH.h5", "the graph file to write", 'o'},
               {"edges", "MODE", "exact (shared facets; default), hamming (one bit apart) or none"},
               {"compact", "", "write a smaller file: a bit for each facet, not a list of edges"},
               {"method", "METHOD",
                "auto (default), or reference (slow, in floating point; to compare)"},
               {"shard", "I/N", "build only shard I of N (from 0); merge joins the shards"},
               metric_option(),
               {"count-only", "", "count regions and edges, and write no file"}})))),
          run_build};
}

}  // namespace dualgraph::commands
