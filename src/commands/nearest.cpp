#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "commands/invocation.hpp"
#include "commands/options/class_options.hpp"
#include "commands/options/data_arguments.hpp"
#include "commands/options/limit_options.hpp"
#include "commands/options/norm_option.hpp"
#include "commands/options/problem_options.hpp"

namespace dualgraph::commands {
namespace {

/// Over the points for which a class was found.
void report_class_distances(Report& report, std::vector<double> distances) {
  std::erase_if(distances, [](double distance) { return !std::isfinite(distance); });
  report.show("found", distances.size());
  std::optional<double> least;
  std::optional<double> mean;
  std::optional<double> largest;
  if (!distances.empty()) {
    least = std::ranges::min(distances);
    mean = std::accumulate(distances.begin(), distances.end(), 0.0) /
           static_cast<double>(distances.size());
    largest = std::ranges::max(distances);
    report.line("distance", distances.size() == 1 ? fmt::format("{:.9g}", *least)
                                                  : fmt::format("{:.6g} to {:.6g}, mean {:.6g}",
                                                                *least, *largest, *mean));
  }
  report.set("distance/least", least);
  report.set("distance/mean", mean);
  report.set("distance/largest", largest);
}

Report run_nearest(const Invocation& run) {
  const Arguments& arguments = run.arguments;
  const NearestOptions options{norm_choice(arguments), arguments.count("target"),
                               winner_of(arguments), time_limit(arguments), run.output()};
  const Problem problem = load_problem(run);
  const Points at = load_unlabelled(run, "at", problem.network);
  const NearestResult result = find_nearest_class(problem, at, options, run.context);

  Report report = problem_report(run, problem);
  report.show("norm", name_of(options.norm));
  report_winner(report, options.winner);
  report.set("target", options.target);
  if (options.target) {
    report.line("target", fmt::format("class {}", *options.target));
  }
  report.show("points", at.size());
  report_class_distances(report, result.distance);
  report_distances(report, "bin_lower", result.bin_lower);
  report_distances(report, "bin_upper", result.bin_upper);
  if (result.unfinished > 0) {
    report.show("unfinished", result.unfinished);
  } else {
    report.set("unfinished", result.unfinished);
  }
  report_completeness(report, result.unfinished == 0);
  return run.with_result(report, result.datasets);
}

}  // namespace

Command nearest_command() {
  return {
      "nearest",
      "Find the smallest change to each point that gives another class",
      "NETWORK --at DATA -o OUT.h5",
      {"dualgraph nearest network.onnx --at test.csv --box 0:1 --norm inf -o nearest.h5"},
      {"network"},
      with_data_options(with_problem_options(
                            {{"at", "DATA", "the points: a file, or one typed as 0.5,-1"},
                             output_option(),
                             norm_option(),
                             {"target", "CLASS", "the class to reach, from 0 (default: any other)"},
                             lowest_wins_option(),
                             {"time-limit", "S",
                              "after S seconds in all, give bounds for the remaining points"}}),
                        {"at", "slice"}),
      run_nearest};
}

}  // namespace dualgraph::commands
