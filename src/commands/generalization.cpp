#include <fmt/format.h>

#include "commands/invocation.hpp"
#include "commands/options/class_options.hpp"
#include "commands/options/data_arguments.hpp"
#include "commands/options/problem_options.hpp"
#include "commands/shared.hpp"
#include "core/wording.hpp"

namespace dualgraph::commands {
namespace {

void report_set(Report& report, const std::string& name, const GeneralizationResult::Set& set) {
  report.set(name + "/points", set.points);
  report.set(name + "/correct", set.correct);
  report.set(name + "/skipped_outside", set.skipped_outside);
  const std::string skipped =
      fmt::format(", and {} skipped outside the domain", with_commas(set.skipped_outside));
  report.line(name + " points",
              fmt::format("{} ({} correct){}", with_commas(set.points), with_commas(set.correct),
                          set.skipped_outside > 0 ? skipped : ""));
  if (set.regions) {
    report_occupancy(report, name + " regions", name + "/", *set.regions);
  }
}

using Means = std::initializer_list<std::pair<const char*, std::optional<double>>>;

/// A row of the table, and the same numbers as fields below `path`.
void report_row(Report& report, const std::string& label, const std::string& path, Means means,
                std::optional<double> auc) {
  std::string row;
  for (const auto& [key, mean] : means) {
    report.set(path + "/" + key, mean);
    row += mean ? fmt::format("{:<#16.4g}", *mean) : fmt::format("{:<16}", "-");
  }
  report.set(path + "/auc", auc);
  report.line(label, fmt::format("{:<48}{}", row, auc ? fmt::format("{:.4f}", *auc) : "-"));
}

void report_generalization(Report& report, const GeneralizationResult& result) {
  report_set(report, "train", result.train);
  report_set(report, "test", result.test);
  if (const auto shared = result.test_in_train_regions) {
    report.set("test/in_train_regions", shared);
    report.line("shared", with_commas(*shared) + " test points lie in a training point's region");
  }
  report.set("missing_distances", result.missing_distances);
  if (result.missing_distances > 0) {
    report.line("left out", with_commas(result.missing_distances) +
                                " distances to a class with no correct training point");
  }
  report.line("with true label", "mean distance to a class; the AUC is that of the true class");
  report.line("", "correct         wrong to true   to predicted    AUC");
  for (const auto& [name, correct, to_true, to_predicted, auc] : result.metrics) {
    report_row(
        report, name, "metrics/" + name,
        {{"correct", correct}, {"wrong_to_true", to_true}, {"wrong_to_predicted", to_predicted}},
        auc);
    report.set("uses_label/" + name, true);
  }
  report.line("label-free",
              "means, with distances to the predicted class; rank only these AUCs together");
  report.line("", "correct         wrong                           AUC");
  for (std::size_t row = 0; const auto& [name, correct, wrong, auc] : result.predictors) {
    report_row(report, row < result.metrics.size() ? result.metrics[row++].name : name,
               "predictors/" + name, {{"correct", correct}, {"wrong", wrong}}, auc);
    report.set("uses_label/" + name, false);
  }
}

Report run_generalization(const Invocation& run) {
  const Arguments& arguments = run.arguments;
  std::optional<Graph> graph;
  if (run.is_result("network")) {
    if (arguments.has("leaky-slope") || arguments.has("tensor")) {
      throw InputError("`leaky_slope` and `tensor` are for a network; a graph holds its own");
    }
    graph = run.graph("network");
  }
  const Problem problem = graph ? graph->problem() : load_problem(run);
  const Points train = load_data(run, "train", problem.network);
  const Points test = load_data(run, "test", problem.network);
  const GeneralizationOptions options{winner_of(arguments), arguments.flag("skip-outside"),
                                      run.output(), arguments.flag("nearest")};
  const GeneralizationResult result =
      graph ? analyse_generalization(*graph, train, test, options, run.context)
            : analyse_generalization(problem, train, test, options, run.context);

  Report report;
  run.show_file(report, graph ? "graph" : "network", "network");
  if (graph) {
    report.show("regions", graph->regions());
  }
  report_winner(report, options.winner);
  report_generalization(report, result);
  return run.with_result(report, result.datasets);
}

}  // namespace

Command generalization_command() {
  return {
      "generalization",
      "Measure how far test points lie from the training points of a class",
      "GRAPH.h5|NETWORK --train DATA --test DATA -o OUT.h5",
      {"dualgraph generalization graph.h5 --train train.csv --test test.csv -o generalization.h5"},
      {"network"},
      with_data_options(
          with_network_options(
              {{"train", "DATA", "labelled training points"},
               {"test", "DATA", "labelled test points"},
               output_option(),
               {"nearest", "", "add the exact distance to the nearest other class as a predictor"},
               lowest_wins_option(),
               skip_outside_option()}),
          {"train", "test"}),
      run_generalization};
}

}  // namespace dualgraph::commands
