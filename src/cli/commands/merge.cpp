
#include "cli/commands/shared.hpp"
#include "cli/invocation.hpp"
#include "cli/options/limit_options.hpp"
#include "results/graph_header.hpp"

namespace dualgraph::cli {
namespace {

Report run_merge(const Invocation& run) {
  const GraphOptions limits = limit_options(run.arguments);
  const std::vector<ResultSource> shards = run.results("shards");
  const Store output = run.output();

  Report report;
  report.show("shards", shards.size());
  if (read_result(shards.front().name, run.context).text("format") == "dualgraph-expressivity") {
    for (const std::string flag : {"compact", "geometry", "half-spaces"}) {
      if (run.arguments.flag(flag)) {
        throw InputError("--" + flag + " is for the shards of a graph, not those of expressivity");
      }
    }
    report_study(report, merge_expressivity(shards, {output}, run.context), {});
  } else {
    const MergeResult result =
        merge(shards,
              {limits.memory, limits.scratch, output, run.arguments.flag("compact"),
               run.arguments.flag("geometry"), run.arguments.flag("half-spaces")},
              run.context);
    report.show("regions", result.regions);
    report.show_if_computed("edges", result.edges);
    report.show("edge_mode", std::string(name_of(result.edge_mode)));
  }
  return run.with_ending(report);
}

}  // namespace

Command merge_command() {
  return {"merge",
          "Join the shards of build or expressivity",
          "SHARD.h5... -o OUT.h5",
          {"shards"},
          {{"output", "OUT.h5", "the file to write", 'o'},
           {"compact", "", "write a compact graph, as for build"},
           {"geometry", "", "store affine maps and vertices, as for build"},
           {"half-spaces", "", "store the half-spaces too"},
           {"memory", "SIZE", "for each rank, as for build"},
           {"scratch", "DIR", "for what does not fit in memory"}},
          run_merge,
          true};
}

}  // namespace dualgraph::cli
