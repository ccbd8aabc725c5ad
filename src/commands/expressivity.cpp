#include <fmt/format.h>
#include <fmt/ranges.h>

#include "commands/invocation.hpp"
#include "commands/options/problem_options.hpp"
#include "commands/options/shard_option.hpp"
#include "commands/shared.hpp"

namespace dualgraph::commands {
namespace {

constexpr std::array<std::string_view, 2> boundary_kinds{"voronoi", "exact"};

/// Ranges are refused, since a user who writes 2-10 means two layers and not nine.
std::vector<std::size_t> plain_counts(const Arguments& arguments, const std::string& name) {
  const auto* text = arguments.held<std::string>(name);
  if (text != nullptr && text->find('-') != std::string::npos) {
    arguments.refuse(name, "whole numbers between commas");
  }
  const std::vector<std::int64_t> numbers = arguments.integers(name);
  if (std::ranges::any_of(numbers, [](std::int64_t number) { return number < 0; })) {
    arguments.refuse(name, "ints from 0 up");
  }
  return {numbers.begin(), numbers.end()};
}

Sampling sampling_options(const Arguments& arguments) {
  Sampling sampling{plain_counts(arguments, "widths")};
  sampling.samples = arguments.count("samples").value_or(sampling.samples);
  sampling.points = arguments.count("points").value_or(sampling.points);
  sampling.seed = arguments.count("seed").value_or(sampling.seed);
  if (arguments.has("boundary")) {
    sampling.boundary = arguments.choice<BoundaryKind>("boundary", boundary_kinds);
  }
  sampling.leaky_slope = leaky_slope(arguments).value_or(0);
  sampling.grid = arguments.count("grid").value_or(sampling.grid);
  sampling.is_scattered = arguments.flag("scatter");
  sampling.box = box_option(arguments, sampling.box.inputs()).value_or(sampling.box);
  if (arguments.has("between")) {
    const std::vector<std::size_t> ends = plain_counts(arguments, "between");
    if (ends.size() != 2) {
      throw InputError("`between` needs the numbers of two samples, as 0,1");
    }
    sampling.between = {ends[0], ends[1]};
  }
  return sampling;
}

Report run_expressivity(const Invocation& run) {
  const Sampling sampling = sampling_options(run.arguments);
  const ExpressivityOptions options{order_choice(run.arguments), run.arguments.flag("keep-points"),
                                    shard_option(run.arguments), run.output()};
  const ExpressivityResult result = measure_expressivity(sampling, options, run.context);
  Report report;
  report_expressivity(report, result, options.shard);
  return run.with_result(report, result.datasets);
}

void report_spread(Report& report, const std::string& key, const std::string& label,
                   ExpressivityResult::Spread spread) {
  report.set(key + "/value", spread.value);
  report.set(key + "/low", spread.low);
  report.set(key + "/high", spread.high);
  report.line(label, fmt::format("{:.4f} ({:.4f} to {:.4f}) at t = 1", spread.value, spread.low,
                                 spread.high));
}

}  // namespace

Option order_option() {
  return {"order", "1|2", "the order of the Wasserstein distance (default: 1)"};
}

int order_choice(const Arguments& arguments) {
  return 1 + arguments.choice<int>("order", std::array<std::string_view, 2>{"1", "2"});
}

void report_expressivity(Report& report, const ExpressivityResult& summary,
                         std::optional<Shard> shard) {
  const Sampling& sampling = summary.sampling;
  report.set("widths", sampling.widths);
  report.line("widths", fmt::format("{}", fmt::join(sampling.widths, ",")));
  report.show("parameters", sampling.parameters());
  report.show("boundary", std::string(boundary_kinds[static_cast<std::size_t>(sampling.boundary)]));
  report_shard(report, shard);
  report.show("samples", summary.samples);
  report.show("with_boundary", summary.with_boundary);
  for (std::size_t dimension = 0; const auto& [histogram, mean, low, high] : summary.betti) {
    const std::string key = fmt::format("betti/{}/", dimension);
    report.set(key + "histogram", std::vector<std::size_t>(histogram.begin(), histogram.end()));
    report.set(key + "mean/value", mean);
    report.set(key + "mean/low", low);
    report.set(key + "mean/high", high);
    report.line(fmt::format("mean b{}", dimension++),
                fmt::format("{:.4f} ({:.4f} to {:.4f}), at most {}", mean, low, high,
                            histogram.size() - 1));
  }
  for (const auto& [name, all, with_boundary] : summary.spreads) {
    report_spread(report, "spread/" + name, "spread " + name, all);
    report_spread(report, "spread_with_boundary/" + name, "  with boundary", with_boundary);
  }
}

Command expressivity_command() {
  return {"expressivity",
          "Measure the topological variety of an architecture's decision boundaries",
          "--widths 2,5,5,1 -o OUT.h5",
          {"dualgraph expressivity --widths 2,5,5,1 --samples 200 -o expressivity.h5"},
          {},
          {{"widths", "LIST", "the widths of the input (2 to 4), each hidden layer and the output"},
           output_option(),
           {"samples", "N", "the number of random networks (default: 2000)"},
           {"points", "N", "points sampled on each boundary, with 2 inputs (default: 1000)"},
           {"seed", "S", "the random seed for the networks and the points (default: 0)"},
           {"boundary", "KIND", "voronoi (from a labelled grid; default with 2 inputs) or exact"},
           order_option(),
           {"keep-points", "", "store the points of each boundary"},
           {"shard", "I/N", "do only shard I of N (from 0); merge joins the shards"},
           {"box", "LO:HI[,...]", "the domain (default: -1:1)"},
           {"leaky-slope", "SLOPE", "the activation's slope below zero (default: 0)"},
           {"grid", "N", "for voronoi, label a grid of N x N points (default: 100)"},
           {"scatter", "", "for voronoi, label N x N random points instead of a grid"},
           {"between", "I,J", "take the networks on the segment from sample I to sample J"}},
          run_expressivity};
}

}  // namespace dualgraph::commands
