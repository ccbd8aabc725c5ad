#include <fmt/format.h>

#include "commands/invocation.hpp"
#include "commands/options/data_arguments.hpp"
#include "commands/shared.hpp"
#include "core/wording.hpp"

namespace dualgraph::commands {
namespace {

void report_diagram(Report& report, const std::string& name,
                    const PersistenceResult::Dimension& diagram) {
  const auto& [bars, longest, distance] = diagram;
  report.set(name + "/bars", bars);
  report.set(name + "/longest", longest);
  report.set(name + "/wasserstein", distance);
  report.line(name, fmt::format("{} bars, the longest {:.6g}{}", with_commas(bars), longest,
                                distance ? fmt::format("; distance {:.6g}", *distance) : ""));
}

Report run_persistence(const Invocation& run) {
  PersistenceOptions options{.order = order_choice(run.arguments)};
  const Points data = load_points(run, "data", 2);
  if (run.arguments.has("to")) {
    options.to = load_points(run, "to", 2);
  }
  options.store = run.output();
  const PersistenceResult result = find_persistence(data, options, run.context);

  Report report;
  run.show_file(report, "data");
  report.show("points", data.size());
  report_diagram(report, "h0", result.h0);
  report_diagram(report, "h1", result.h1);
  return run.with_result(report, result.datasets);
}

}  // namespace

Command persistence_command() {
  return {"persistence",
          "Compute the Vietoris-Rips persistence diagrams of points in a plane",
          "DATA -o OUT.h5",
          {"dualgraph persistence train.csv --to test.csv -o diagrams.h5"},
          {"data"},
          with_data_options(
              {output_option(),
               {"to", "DATA", "also give the Wasserstein distances to these points' diagrams"},
               order_option()},
              {"to"}),
          run_persistence};
}

}  // namespace dualgraph::commands
