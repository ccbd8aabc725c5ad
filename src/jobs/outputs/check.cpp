// Whether any input meets a property.

#include "jobs/graphs/text_output.hpp"
#include "jobs/outputs/branch_and_bound.hpp"
#include "jobs/outputs/meeting_regions.hpp"
#include "jobs/outputs/output_values.hpp"
#include "jobs/outputs/witness_search.hpp"
#include "network/simplify.hpp"
#include "network/values_at.hpp"
#include "parallel/stopwatch.hpp"

namespace dualgraph {
namespace {

void describe_witness(const Network& network, const Witness& witness, CheckResult& result) {
  result.input = nearest_doubles(witness.input);
  result.outputs = nearest_doubles(outputs_at(network, witness.input));
  result.holds_in_float32 = witness.grade >= Witness::Grade::in_floats;
  if (witness.grade == Witness::Grade::exact) {
    std::ranges::transform(witness.input, std::back_inserter(result.exact_input),
                           [](const Rational& value) { return value.get_str(); });
  }
}

CheckResult find_verdict(const Job& job, const Network& network,
                         std::span<const Property::Case> cases, std::optional<double> time_limit) {
  std::optional<WitnessSearch> question;
  const auto ask = [&](std::size_t index) -> WitnessSearch& {
    return question.emplace(network, cases[index]);
  };
  const std::vector<Conclusion> conclusions =
      answer(job, {cases.size(), ask, "cases", true}, time_limit);
  CheckResult result;
  const auto met = std::ranges::find_if(conclusions, &Finding::exists, &Conclusion::best);
  if (met != conclusions.end()) {
    result.verdict = Verdict::sat;
    job.ranks().together([&] {
      const Finding& best = met->best;
      const auto grade = static_cast<Witness::Grade>(best.score);
      // A finding holds only doubles, so an exact witness is found again from its region.
      describe_witness(network,
                       grade == Witness::Grade::exact
                           ? ask(met - conclusions.begin()).witness_in(best.pattern).value()
                           : Witness{grade, {best.point.begin(), best.point.end()}},
                       result);
    });
  } else if (std::ranges::all_of(conclusions, &Conclusion::is_complete)) {
    result.verdict = Verdict::unsat;
  }
  result.is_complete = result.verdict != Verdict::unknown;
  return result;
}

void print_for_competition(const CheckResult& result, TextOutput& output) {
  output.print("{}\n", name_of(result.verdict));
  for (std::size_t input = 0; input < result.input.size(); ++input) {
    output.print("{}(X_{} {})", input == 0 ? "(" : "\n ", input, result.input[input]);
  }
  for (std::size_t index = 0; index < result.outputs.size(); ++index) {
    output.print("\n (Y_{} {})", index, result.outputs[index]);
  }
  output.print("{}", result.verdict == Verdict::sat ? ")\n" : "");
  output.commit();
}

}  // namespace

std::string name_of(Verdict verdict) {
  constexpr std::array names{"unknown", "sat", "unsat"};
  return names.at(static_cast<std::size_t>(verdict));
}

CheckResult check_property(const Network& network, const Property& property,
                           const CheckOptions& options, const Context& context) {
  require_whole_model(network);
  check_fit(property, network);
  require_positive_time_limit(options.time_limit);
  if (options.store && !options.all) {
    throw InputError("storing the regions needs `all`");
  }
  const Network sparse = with_sparse_maps(network);
  const std::vector<Property::Case> cases = cases_with_points(property);
  return run_job(context, [&](const Job& job) {
    const Stopwatch clock(job.ranks());
    const Job quiet = job.quiet();
    std::optional<TextOutput> text;
    job.ranks().together([&] {
      if (options.result_file && job.ranks().is_root()) {
        text.emplace(quiet, *options.result_file, property.files);
      }
    });
    std::optional<ResultWriter> writer;
    if (options.store) {
      writer.emplace(job, *options.store, property.files);
    }
    CheckResult result = find_verdict(job, sparse, cases, options.time_limit);
    if (options.all) {
      list_meeting_regions(job, sparse, cases,
                           options.time_limit.value_or(lp::infinity) - clock.seconds(),
                           writer ? &*writer : nullptr, result);
    }
    if (options.result_file && !result.exact_input.empty()) {
      job.note(
          "the input in the result file is rounded, and only the exact one meets the property");
    }
    job.ranks().together([&] {
      if (text) {
        print_for_competition(result, *text);
      }
    });
    return result;
  });
}

}  // namespace dualgraph
