#include "analysis/shard/merge.hpp"

#include "analysis/stopwatch.hpp"
#include "cli/arguments.hpp"
#include "cli/limit_options.hpp"
#include "cli/progress_line.hpp"
#include "cli/report.hpp"
#include "cli/wording.hpp"

namespace dualgraph::cli {
namespace {

Report run_merge(const Context& context) {
  const Stopwatch watch;
  const std::vector<std::string> shards = context.arguments.list("shards");
  ProgressLine progress(stderr);
  const MergeOptions options{{shards.begin(), shards.end()},
                             context.arguments.required("output"),
                             context.command_line,
                             [&](const Progress& now) {
                               if (context.shows_progress) {
                                 progress.show(now);
                               }
                             },
                             limit_options(context.arguments)};
  const GraphHeader header = merge_shards(options, context.ranks);
  const bool has_edges = header.edge_mode != EdgeMode::none;
  Report report;
  report.show("shards", shards.size());
  report.show("regions", header.regions);
  report.set("edges", has_edges ? header.edges : Report::Value());
  report.line("edges", has_edges ? with_commas(header.edges) : "not computed");
  report.show("edge_mode", std::string(name_of(header.edge_mode)));
  report_ending(report, watch.seconds(), options.output.string());
  return report;
}

}  // namespace

Command merge_command() {
  return {"merge",
          "Join the shards of a graph",
          "SHARD.h5... -o GRAPH.h5",
          {"shards"},
          {{"output", "GRAPH.h5", "the graph file to write", 'o'},
           {"memory", "SIZE", "for each rank, as for build"},
           {"scratch", "DIR", "for what does not fit in memory"}},
          run_merge,
          true};
}

}  // namespace dualgraph::cli
