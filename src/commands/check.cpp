#include <fmt/format.h>

#include <array>

#include "commands/invocation.hpp"
#include "commands/options/limit_options.hpp"
#include "commands/options/problem_options.hpp"
#include "core/text.hpp"
#include "core/wording.hpp"
#include "io/domains/domain_choice.hpp"
#include "parallel/job.hpp"

namespace dualgraph::commands {
namespace {

CheckOptions check_options(const Invocation& run) {
  CheckOptions options{run.arguments.flag("all"), time_limit(run.arguments)};
  const std::optional<std::filesystem::path> file = run.arguments.text("output");
  if (file && is_listed(".h5 .hdf5", lower_case(file->extension().string()))) {
    options.store = run.output();
    return options;
  }
  options.result_file = file;
  // Only Python sets keep-datasets, since the program has no use for regions in memory.
  if (options.all && run.arguments.flag("keep-datasets")) {
    options.store = Store();
  }
  return options;
}

void note_mismatched_units(const Invocation& run, const Property& property, const Domain& own) {
  const Team& processes = processes_of(run.context);
  processes.together([&] {
    for (const Property::Case& each : property.cases) {
      const std::optional<std::string> note = note_on_units("property", each.domain, own);
      if (note && processes.is_root() && run.context.on_note) {
        run.context.on_note(*note);
        return;
      }
    }
  });
}

void report_verdict(Report& report, const CheckResult& result) {
  constexpr std::array meanings{"the time limit came first", "this input meets all the assertions",
                                "no input meets all the assertions"};
  report.set("verdict", name_of(result.verdict));
  report.line("verdict", fmt::format("{}: {}", name_of(result.verdict),
                                     meanings.at(static_cast<std::size_t>(result.verdict))));
  if (result.verdict != Verdict::sat) {
    return;
  }
  report.set("input", result.input);
  report.line("input", abbreviated(result.input));
  for (std::size_t index = 0; const std::string& fraction : result.exact_input) {
    report.set(fmt::format("exact_input/{}", index++), fraction);
  }
  if (!result.exact_input.empty()) {
    report.line("exact_input", abbreviated(result.exact_input));
  }
  report.set("outputs", result.outputs);
  report.line("outputs", abbreviated(result.outputs));
  report.set("holds_in_float32", result.holds_in_float32);
  report.line("in float32", result.holds_in_float32 ? "it does too" : "it does not");
}

void report_meeting_regions(Report& report, const CheckResult& result) {
  const std::string_view at_least = result.is_complete ? "" : "at least ";
  report.set("regions", result.regions);
  report.line("regions", fmt::format("{}{}", at_least, with_commas(result.regions)));
  report.set("volume_share", result.volume_share);
  if (result.volume_share) {
    report.line("volume_share", fmt::format("{}{:.6g}", at_least, *result.volume_share));
  }
}

Report run_check(const Invocation& run) {
  const CheckOptions options = check_options(run);
  const Problem problem = load_problem(run);
  Property property =
      read_property(run.arguments.required("property"), problem.network, run.context);
  property.files.insert(property.files.end(), problem.files.begin(), problem.files.end());
  note_mismatched_units(run, property, problem.domain);
  const CheckResult result = check_property(problem.network, property, options, run.context);

  Report report;
  report_verdict(report, result);
  if (options.all) {
    report_meeting_regions(report, result);
  }
  report_completeness(report, result.is_complete);
  run.show_file(report, "network");
  run.show_file(report, "property");
  report.is_output_a_result = !options.result_file;
  return run.with_result(report, result.datasets);
}

}  // namespace

Command check_command() {
  return {"check",
          "Find an input that meets a VNN-LIB property, or prove that none does",
          "NETWORK PROPERTY.vnnlib [--all] [-o RESULT]",
          {"dualgraph check network.onnx property.vnnlib --time-limit 60"},
          {"network", "property"},
          with_network_options(
              {{"all", "", "count all regions in which an input meets the property"},
               {"time-limit", "S", "after S seconds, give the verdict 'unknown'"},
               {"output", "RESULT",
                "write VNN-COMP's result file, or with --all the regions as .h5", 'o'}}),
          run_check};
}

}  // namespace dualgraph::commands
