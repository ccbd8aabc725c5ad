#include "commands/invocation.hpp"
#include "commands/options/limit_options.hpp"
#include "commands/shared.hpp"
#include "core/about.hpp"
#include "parallel/job.hpp"
#include "results/format.hpp"
#include "results/graph_header.hpp"

namespace dualgraph::commands {
namespace {

std::string format_of(const ResultSource& shard, const Context& context) {
  return processes_of(context).together([&] {
    const Datasets root = shard.open();
    if (!about(shard.name, [&] { return result_kind(root); })) {
      throw InputError(shard.name + ": is not a result of dualgraph");
    }
    return root.text("format");
  });
}

Report run_merge(const Invocation& run) {
  const GraphOptions limits = limit_options(run.arguments);
  const std::vector<ResultSource> shards = run.results("shards");
  const Store output = run.output();

  Report report;
  report.show("shards", shards.size());
  if (format_of(shards.front(), run.context) == "dualgraph-expressivity") {
    for (const std::string flag : {"compact", "geometry", "half-spaces"}) {
      if (run.arguments.flag(flag)) {
        throw InputError(in_message(flag) +
                         " is for the shards of a graph, not those of expressivity");
      }
    }
    const ExpressivityResult result = merge_expressivity(shards, {output}, run.context);
    report_expressivity(report, result, {});
    return run.with_result(report, result.datasets);
  }
  const MergeResult result =
      merge(shards,
            {limits.memory, limits.scratch, output, run.arguments.flag("compact"),
             run.arguments.flag("geometry"), run.arguments.flag("half-spaces")},
            run.context);
  report.show("regions", result.regions);
  report.show_if_computed("edges", result.edges);
  report.show("edge_mode", std::string(name_of(result.edge_mode)));
  return run.with_result(report, result.datasets);
}

}  // namespace

Command merge_command() {
  return {"merge",
          "Join the shards of build or expressivity",
          "SHARD.h5... -o OUT.h5",
          {"for i in 0 1 2; do dualgraph build network.onnx --shard $i/3 -o shard$i.h5; done",
           "dualgraph merge shard*.h5 -o graph.h5"},
          {"shards"},
          {output_option(),
           {"compact", "", "write a compact graph, as for build"},
           {"geometry", "", "store affine maps and vertices, as for build"},
           {"half-spaces", "", "store the geometry and the half-spaces, as for build"},
           {"memory", "SIZE", "memory for each rank, as for build"},
           {"scratch", "DIR", "the folder for what does not fit in memory"}},
          run_merge,
          true};
}

}  // namespace dualgraph::commands
