#include "commands/options/problem_options.hpp"

#include <cmath>

#include "commands/invocation.hpp"
#include "commands/options/data_arguments.hpp"
#include "io/domains/domain_choice.hpp"
#include "network/domain.hpp"
#include "network/slice.hpp"
#include "results/result_writer.hpp"

namespace dualgraph::commands {
namespace {

/// With the domain that its file has, if any.
Problem load_network(const Invocation& run, const std::string& operand) {
  if (const auto* problem = run.arguments.held<Problem>(operand)) {
    return *problem;
  }
  ProblemOptions options;
  options.network = run.arguments.required(operand);
  options.leaky_slope = leaky_slope(run.arguments);
  options.tensor = run.arguments.text("tensor");
  return read_problem(options, run.context);
}

Problem sliced_problem(const Problem& whole, const Points& corners) {
  check_slice_size(corners.size());
  std::vector<std::vector<double>> points(corners.size());
  for (std::size_t row = 0; row < corners.size(); ++row) {
    points[row] = corners.point(row);
  }
  Problem problem{sliced(whole.network, points)};
  problem.files = files_of(whole, corners);
  return problem;
}

}  // namespace

std::vector<Option> with_network_options(std::vector<Option> options) {
  return with_section(
      std::move(options), "How to read the network",
      {{"tensor", "NAME", "end it at this output or inner tensor; :logits is before a softmax"},
       {"leaky-slope", "SLOPE",
        "the slope below zero, if the file names no activation (default: 0)"}});
}

std::vector<Option> with_problem_options(std::vector<Option> options) {
  options = with_section(
      std::move(options), "The domain (default: that of a .nnet or JSON file, or else unbounded)",
      {{"box", "LO:HI[,LO:HI...]", "a box: one interval for all inputs, or one for each"},
       {"domain", "FILE", "a VNN-LIB file, or A x <= b in .npz, HDF5 or JSON"},
       {"domain-branch", "I", "the branch of a VNN-LIB disjunction, from 0"},
       {"slice", "DATA", "the affine span of these points; --box then bounds its coordinates"}});
  return with_network_options(std::move(options));
}

std::optional<double> leaky_slope(const Arguments& arguments) {
  return arguments.real("leaky-slope", "a number",
                        [](double slope) { return std::isfinite(slope); });
}

std::optional<Domain> box_option(const Arguments& arguments, std::size_t inputs) {
  if (const auto* box = arguments.held<Domain>("box")) {
    return box_for(*box, inputs);
  }
  const std::optional<std::string> text = arguments.text("box");
  return text ? std::optional(parse_box(*text, inputs)) : std::nullopt;
}

Problem load_sliced_network(const Invocation& run, const std::string& operand) {
  Problem whole = load_network(run, operand);
  if (!run.arguments.has("slice")) {
    return whole;
  }
  const Points corners = load_data(run, "slice", whole.network);
  return processes_of(run.context).together([&] { return sliced_problem(whole, corners); });
}

Problem load_problem(const Invocation& run, const std::string& operand) {
  const Arguments& arguments = run.arguments;
  Problem problem = load_sliced_network(run, operand);
  DomainChoice choice{box_option(arguments, problem.network.inputs())};
  if (const auto* half_spaces = arguments.held<Domain>("domain")) {
    choice.half_spaces = half_spaces->half_spaces;
  } else {
    choice.file = arguments.text("domain");
  }
  choice.branch = arguments.count("domain-branch");
  return with_domain(std::move(problem), choice, run.context);
}

NetworkOrGraph load_network_or_graph(const Invocation& run, bool needs_graph) {
  if (!needs_graph && !run.is_result("network")) {
    return {load_problem(run)};
  }
  const Graph graph = run.graph("network");
  for (const Option& option : with_problem_options({})) {
    if (run.arguments.has(option.name)) {
      throw InputError("a graph holds its own network and domain, which no option changes here");
    }
  }
  return {graph.problem(), graph};
}

Report problem_report(const Invocation& run, const Problem& problem) {
  Report report;
  run.show_file(report, "network");
  report.show("domain", describe(problem.domain));
  return report;
}

Report network_or_graph_report(const Invocation& run, const NetworkOrGraph& input) {
  if (!input.graph) {
    return problem_report(run, input.problem);
  }
  Report report;
  run.show_file(report, "graph", "network");
  return report;
}

}  // namespace dualgraph::commands
