
#include <fmt/format.h>

#include <cmath>

#include "cli/invocation.hpp"
#include "cli/options/data_arguments.hpp"
#include "cli/options/problem_options.hpp"
#include "core/wording.hpp"

namespace dualgraph::cli {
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

Report run_estimate(const Invocation& run) {
  EstimateOptions options;
  options.population = run.arguments.count("population").value_or(options.population);
  options.seed = run.arguments.count("seed").value_or(options.seed);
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
  show("regions", "regions", result.regions, rough_count);
  show("edges", "edges", result.edges, rough_count);
  show("core_seconds", "core time", result.core_seconds, rough_seconds);
  show("bytes", "file size", result.bytes, rough_bytes);
  report.set("lower_bound", result.is_lower_bound);
  return report;
}

}  // namespace

Command estimate_command() {
  return {"estimate",
          "Predict the size and the cost of a build",
          "NETWORK",
          {"network"},
          with_data_options(with_problem_options(
              {{"population", "N", "cells to follow; more narrow the intervals (default: 4000)"},
               {"seed", "S", "chooses them (default: 0)"}})),
          run_estimate};
}

}  // namespace dualgraph::cli
