#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>

#include "commands/invocation.hpp"
#include "commands/options/data_arguments.hpp"
#include "commands/options/problem_options.hpp"

namespace dualgraph::commands {
namespace {

/// The job checks the radius too, but only after the data has been read.
double cube_radius(const Arguments& arguments) {
  arguments.require("radius");
  return *arguments.real("radius", "a finite number above 0",
                         [](double radius) { return radius > 0 && std::isfinite(radius); });
}

/// A row of the table, and the same numbers as fields below `name`.
void report_complexity(Report& report, const std::string& name, const ComplexityResult::Set& set) {
  report.set(name + "/points", set.regions.size());
  std::string row = fmt::format("{:>8}", set.regions.size());
  const auto add = [&]<class Number>(const char* key, Number ComplexityResult::Summary::* figure) {
    const auto value = set.summary ? std::optional(*set.summary.*figure) : std::nullopt;
    report.set(name + "/" + key, value);
    constexpr int decimals = std::is_integral_v<Number> ? 0 : 2;
    row += value ? fmt::format(" {:>10.{}f}", static_cast<double>(*value), decimals)
                 : fmt::format(" {:>10}", "-");
  };
  add("mean", &ComplexityResult::Summary::mean);
  add("deviation", &ComplexityResult::Summary::deviation);
  add("least", &ComplexityResult::Summary::least);
  add("lower_quartile", &ComplexityResult::Summary::lower_quartile);
  add("median", &ComplexityResult::Summary::median);
  add("upper_quartile", &ComplexityResult::Summary::upper_quartile);
  add("most", &ComplexityResult::Summary::most);
  report.line(name, row);
}

Report run_complexity(const Invocation& run) {
  const Arguments& arguments = run.arguments;
  ComplexityOptions options{.radius = cube_radius(arguments), .store = run.output()};
  options.dimensions = arguments.count("dimensions").value_or(options.dimensions);
  options.seed = arguments.count("seed").value_or(options.seed);
  const Problem problem = load_problem(run);
  const Points around = load_unlabelled(run, "around", problem.network);
  if (arguments.has("test")) {
    options.test = load_unlabelled(run, "test", problem.network);
  }
  const ComplexityResult result = measure_complexity(problem, around, options, run.context);

  Report report;
  run.show_file(report, "network");
  report.set("radius", options.radius);
  report.line("radius", fmt::format("{}", options.radius));
  report.show("dimensions", options.dimensions);
  report.show("seed", options.seed);
  constexpr std::array headings{"mean", "deviation", "least", "25%", "median", "75%", "most"};
  report.line("regions", fmt::format("{:>8} {:>10}", "points", fmt::join(headings, " ")));
  report_complexity(report, "around", result.around);
  if (result.test) {
    report_complexity(report, "test", *result.test);
  }
  return run.with_result(report, result.datasets);
}

}  // namespace

Command complexity_command() {
  return {"complexity",
          "Count the regions in a small random slice around each data point",
          "NETWORK --around DATA --radius R -o OUT.h5",
          {"dualgraph complexity network.onnx --around train.csv --radius 0.1 -o complexity.h5"},
          {"network"},
          with_data_options(
              with_network_options(
                  {{"around", "DATA", "the points, such as the training set"},
                   {"test", "DATA", "a second set of points, to compare with the first"},
                   {"radius", "R", "half the side of the cube in which regions are counted"},
                   {"dimensions", "K", "the dimension of each slice (default: 2)"},
                   {"seed", "S", "the random seed for the slices (default: 0)"},
                   output_option()}),
              {"around", "test"}),
          run_complexity};
}

}  // namespace dualgraph::commands
