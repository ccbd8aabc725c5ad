#include <fmt/format.h>

#include <cmath>

#include "commands/invocation.hpp"
#include "commands/options/class_options.hpp"
#include "commands/options/data_arguments.hpp"
#include "commands/options/detail_options.hpp"
#include "commands/options/problem_options.hpp"
#include "core/wording.hpp"
#include "results/graph_header.hpp"

namespace dualgraph::commands {
namespace {

std::string rough_count(double count) {
  return count < 1e15 ? with_commas(std::llround(count)) : fmt::format("{:.1e}", count);
}

std::string rough_seconds(double seconds) {
  constexpr double year = 365.25 * 24 * 3600;
  if (seconds > year / 2) {
    return fmt::format("{:.2g} years", seconds / year);
  }
  return seconds < 10 ? fmt::format("{:.2f} s", seconds) : rough_duration(seconds);
}

void report_advice(Report& report, const EstimateResult& result) {
  report.set("advice/ranks", result.is_lower_bound ? Report::Value() : result.ranks);
  report.set("advice/shards", result.is_lower_bound ? Report::Value() : result.shards);
  const auto each = [&](std::uint64_t parts) {
    const auto count = static_cast<double>(parts);
    return fmt::format("{} and {} each", rough_seconds(result.core_seconds.value / count),
                       rough_bytes(result.build_memory.value / count));
  };
  if (result.is_lower_bound) {
    report.line("advice", "this cannot be built; try a small --box or a --slice");
  } else if (result.ranks == 1) {
    report.line("advice", "one rank will do, with no shards");
  } else {
    report.line("advice", fmt::format("{} ranks or threads, {}", with_commas(result.ranks),
                                      each(result.ranks)));
    if (result.shards > 1) {
      report.line("", fmt::format("or {} shards of one core, {}", with_commas(result.shards),
                                  each(result.shards)));
    }
  }
}

Report run_estimate(const Invocation& run) {
  EstimateOptions options;
  options.population = run.arguments.count("population").value_or(options.population);
  options.seed = run.arguments.count("seed").value_or(options.seed);
  options.edges = run.arguments.choice<EdgeMode>("edges", edge_mode_names);
  options.compact = run.arguments.flag("compact");
  options.boundary = run.arguments.flag("boundary");
  options.winner = winner_of(run.arguments);
  options.output_index = output_index_of(run.arguments);
  options.level = level_of(run.arguments);
  read_details(run.arguments, options);
  const Problem problem = load_problem(run);
  const EstimateResult result = estimate(problem, options, run.context);

  Report report = problem_report(run, problem);
  const auto show = [&](const std::string& key, const std::string& label, Guess guess,
                        std::string (*text)(double)) {
    report.set(key, guess.value);
    report.set("low/" + key, guess.low);
    report.set("high/" + key, result.is_lower_bound ? Report::Value() : guess.high);
    report.line(label, result.is_lower_bound ? "more than " + text(guess.value)
                                             : fmt::format("{} ({} to {})", text(guess.value),
                                                           text(guess.low), text(guess.high)));
  };
  const auto show_if = [&](bool applies, const std::string& key, const std::string& label,
                           Guess guess, std::string (*text)(double)) {
    if (applies) {
      show(key, label, guess, text);
      return;
    }
    for (const char* place : {"", "low/", "high/"}) {
      report.set(place + key, Report::Value());
    }
  };
  show("regions", "regions", result.regions, rough_count);
  show_if(options.edges != EdgeMode::none, "edges", "edges", result.edges, rough_count);
  show("core_seconds", "core time", result.core_seconds, rough_seconds);
  show("bytes", "file size", result.bytes, rough_bytes);
  show("build_memory", "build memory", result.build_memory, rough_bytes);
  show_if(options.edges == EdgeMode::exact, "analysis_memory", "analysis memory",
          result.analysis_memory, rough_bytes);
  if (options.boundary) {
    const bool is_known = result.boundary.has_value();
    const auto [pieces, pairs, bytes, memory] =
        result.boundary.value_or(EstimateResult::Boundary());
    show_if(is_known, "pieces", "pieces", pieces, rough_count);
    show_if(is_known, "adjoining_pairs", "adjoining pairs", pairs, rough_count);
    show_if(is_known, "boundary_bytes", "boundary file", bytes, rough_bytes);
    show_if(is_known, "boundary_memory", "boundary memory", memory, rough_bytes);
  }
  report.set("lower_bound", result.is_lower_bound);
  report_advice(report, result);
  return report;
}

}  // namespace

Command estimate_command() {
  return {"estimate",
          "Predict the size and the cost of a build",
          "NETWORK",
          {"dualgraph estimate network.onnx --box 0:1"},
          {"network"},
          with_data_options(with_problem_options(
              {{"population", "N",
                "the sample's size; a larger one narrows the ranges (default: 4000)"},
               {"seed", "S", "the random seed for the sample (default: 0)"},
               {"edges", "MODE", "as for build: exact (default), hamming or none"},
               {"compact", "", "for a build with --compact"},
               {"witnesses", "", "for a build with --witnesses"},
               {"measures", "", "for a build with --measures"},
               {"geometry", "", "for a build with --geometry"},
               {"half-spaces", "", "for a build with --half-spaces"},
               {"boundary", "", "also predict the decision boundary's size and memory"},
               level_option(),
               output_index_option(),
               lowest_wins_option()})),
          run_estimate};
}

}  // namespace dualgraph::commands
