#include <fmt/format.h>

#include "commands/invocation.hpp"
#include "commands/options/class_options.hpp"
#include "commands/options/data_arguments.hpp"
#include "core/wording.hpp"

namespace dualgraph::commands {
namespace {

void report_edge_audit(Report& report, const AuditResult& audit, std::uint64_t edges) {
  const double rate = static_cast<double>(audit.false_edges) /
                      static_cast<double>(std::max<std::uint64_t>(edges, 1));
  report.set("hamming_pairs", audit.hamming_pairs);
  report.set("false_edges", audit.false_edges);
  report.set("false_edge_rate", rate);
  report.set("multi_bit_edges", audit.multi_bit_edges);
  report.line("Hamming pairs", with_commas(audit.hamming_pairs) + " are one bit apart");
  report.line("false edges", fmt::format("{} of them share no facet ({:.3g} per true edge)",
                                         with_commas(audit.false_edges), rate));
  report.line("missed edges", with_commas(audit.multi_bit_edges) + " flip several bits");
}

void report_pair_audit(Report& report, const std::string& name, const PairAudit& audit) {
  const std::uint64_t errors = audit.bin_longer + audit.bin_shorter;
  report.set(name + "_pairs/pairs", audit.pairs);
  report.set(name + "_pairs/errors", errors);
  report.set(name + "_pairs/bin_longer", audit.bin_longer);
  report.set(name + "_pairs/bin_shorter", audit.bin_shorter);
  report.set(name + "_pairs/largest_difference", audit.largest_difference);
  std::string text = fmt::format("{} of {} differ in bin and Hamming distance", with_commas(errors),
                                 with_commas(audit.pairs));
  if (errors > 0) {
    text +=
        fmt::format(" (bin longer {}, shorter {}, by at most {})", with_commas(audit.bin_longer),
                    with_commas(audit.bin_shorter), audit.largest_difference);
  }
  report.line(name + " pairs", text);
}

Report run_audit(const Invocation& run) {
  const Arguments& arguments = run.arguments;
  AuditOptions options{.winner = winner_of(arguments),
                       .skip_outside = arguments.flag("skip-outside")};
  options.pairs = arguments.count("pairs").value_or(options.pairs);
  options.seed = arguments.count("seed").value_or(options.seed);
  const Graph graph = run.graph();
  for (const auto& [set, points] : {std::pair{"train", &options.train}, {"test", &options.test}}) {
    if (arguments.has(set)) {
      *points = load_data(run, set, graph.problem().network);
    }
  }
  const AuditResult result = audit(graph, options, run.context);

  Report report;
  run.show_file(report, "graph");
  report.show("regions", graph.regions());
  report.show("edges", *graph.edges());
  report_edge_audit(report, result, *graph.edges());
  report_pair_audit(report, "random", result.random_pairs);
  if (result.data_pairs) {
    report_pair_audit(report, "data", *result.data_pairs);
    report.set("skipped_outside", result.skipped_outside);
    report_winner(report, options.winner);
  }
  report.show_time(run.seconds());
  return report;
}

}  // namespace

Command audit_command() {
  return {
      "audit",
      "Compare Hamming distance with a graph's edges and bin distances",
      "GRAPH.h5",
      {"dualgraph audit graph.h5 --train train.csv --test test.csv"},
      {"graph"},
      with_data_options(
          {{"pairs", "N", "compare this many random pairs of regions (default: 100000)"},
           {"seed", "S", "the random seed for the pairs (default: 0)"},
           {"train", "DATA", "with --test, also compare the pairs that 'generalization' measures"},
           {"test", "DATA", "labelled test points"},
           lowest_wins_option(),
           skip_outside_option()},
          {"train", "test"}),
      run_audit};
}

}  // namespace dualgraph::commands
