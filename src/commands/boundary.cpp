#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

#include "commands/invocation.hpp"
#include "commands/options/class_options.hpp"
#include "commands/options/data_arguments.hpp"
#include "commands/options/detail_options.hpp"
#include "commands/options/limit_options.hpp"
#include "commands/options/problem_options.hpp"
#include "core/wording.hpp"

namespace dualgraph::commands {
namespace {

BoundaryOptions boundary_options(const Invocation& run) {
  const Arguments& arguments = run.arguments;
  BoundaryOptions options;
  options.regions_only = arguments.flag("regions-only");
  options.winner = winner_of(arguments);
  options.metric = metric_choice(arguments);
  options.geometry = arguments.flag("geometry");
  options.output_index = output_index_of(arguments);
  options.level = level_of(arguments);
  options.betti = arguments.flag("betti");
  options.mesh = arguments.text("mesh");
  // Only Python sets keep-datasets, since the program has no use for datasets in memory.
  options.count_only = !arguments.flag("keep-datasets") && !arguments.has("output");
  read_memory_options(arguments, options);
  return options;
}

void report_classes(Report& report, const BoundaryOptions& options) {
  if (!options.level && !options.output_index) {
    report_winner(report, options.winner);
    return;
  }
  const std::size_t index = options.output_index.value_or(0);
  const double level = options.level.value_or(0);
  const bool is_lowest = options.winner == Winner::lowest;
  report.set("lowest_wins", is_lowest);
  report.set("output_index", index);
  report.set("level", level);
  report.line("class", fmt::format("1 where output {} is {} {}", index,
                                   is_lowest ? "below" : "above", level));
}

/// Classes or pairs, by their Betti numbers. Many have the same, and then share a line.
using BettiGroups = std::map<BettiNumbers, std::vector<std::string>>;

void report_groups(Report& report, const std::string& label, const BettiGroups& groups) {
  constexpr std::size_t most_lines = 16;
  for (std::size_t lines = 0; const auto& [betti, names] : groups) {
    if (++lines == most_lines && groups.size() > most_lines) {
      report.line("", fmt::format("... (the JSON has {} more)", groups.size() - lines + 1));
      return;
    }
    report.line(lines == 1 ? label : "",
                fmt::format("({}) for {}", fmt::join(betti, ", "), abbreviated(names)));
  }
}

void report_topology(Report& report, const BoundaryTopology& topology) {
  report.show("faces", topology.faces);
  report.show("betti", topology.betti);

  BettiGroups pairs;
  report.set("pair_betti", Shape());  // An empty list, for the pairs to be added to.
  for (std::size_t index = 0; const auto& [lower, higher, betti] : topology.pairs) {
    report.set(fmt::format("pair_betti/{}/classes", index), Shape{lower, higher});
    report.set(fmt::format("pair_betti/{}/betti", index++), betti);
    pairs[betti].push_back(fmt::format("{}|{}", lower, higher));
  }
  if (topology.pairs.size() > 1) {
    report_groups(report, "pair_betti", pairs);
  }

  BettiGroups classes;
  report.set("class_betti", Report::Value());
  for (std::size_t index = 0; const BettiNumbers& betti : topology.classes) {
    report.set(fmt::format("class_betti/{}", index), betti);
    classes[betti].push_back(std::to_string(index++));
  }
  report_groups(report, "class_betti", classes);
}

void report_regions(Report& report, const Graph& graph, const BoundaryResult& result) {
  report.show("regions", graph.regions());
  report.show("boundary_regions", result.boundary_regions);
  report.set("largest_distance", result.largest_distance);
  report.line("largest_distance",
              result.largest_distance ? with_commas(*result.largest_distance) : "none");
}

Report run_boundary(const Invocation& run) {
  BoundaryOptions options = boundary_options(run);
  const NetworkOrGraph input = load_network_or_graph(run);
  options.store = run.output();
  const BoundaryResult result = input.graph ? find_boundary(*input.graph, options, run.context)
                                            : find_boundary(input.problem, options, run.context);

  Report report = network_or_graph_report(run, input);
  report_classes(report, options);
  if (input.graph) {
    report_regions(report, *input.graph, result);
  }
  if (result.pieces) {
    report.show("pieces", result.pieces->count);
    report.show("adjoining_pairs", result.pieces->adjoining_pairs);
    report.show("components", result.pieces->components);
  }
  if (result.measure) {
    report.set("measure", result.measure);
    report.line("measure", fmt::format("{:.6g}", *result.measure));
    report_metric(report, input.problem.network, options.metric);
  }
  if (result.topology) {
    report_topology(report, *result.topology);
  }
  if (options.mesh) {
    run.show_file(report, "mesh");
  }
  return run.with_result(report, result.datasets);
}

}  // namespace

Command boundary_command() {
  return {
      .name = "boundary",
      .summary = "Find the decision boundary, with its Betti numbers and its mesh",
      .usage = "NETWORK|GRAPH.h5 [--betti] [--mesh OUT.{ply,obj,vtu}] [-o OUT.h5]",
      .example = {"dualgraph boundary network.onnx --box 0:1 --betti --mesh boundary.vtu"},
      .operands = {"network"},
      .options = with_data_options(with_problem_options(with_memory_options(
          {{"output", "OUT.h5", "store its flat pieces; for a graph, also each region's distance",
            'o'},
           {"betti", "", "give Betti numbers: in all, by pair of classes, and by class"},
           {"mesh", "FILE", "write lines or triangles as .ply, .obj or .vtu"},
           level_option(),
           output_index_option(),
           {"regions-only", "",
            "for a graph, find the regions' classes and distances, but no pieces"},
           {"geometry", "", "find vertices and measures with 4 to 6 inputs too (default: up to 3)"},
           lowest_wins_option(),
           metric_option()}))),
      .run = run_boundary,
      .operand_alias = "graph"};
}

}  // namespace dualgraph::commands
