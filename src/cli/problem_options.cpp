#include "cli/problem_options.hpp"

#include <fmt/core.h>

#include <cmath>

#include "cli/arguments.hpp"
#include "cli/wording.hpp"
#include "core/text.hpp"
#include "dualgraph/error.hpp"

namespace dualgraph::cli {

std::vector<Option> with_network_options(std::vector<Option> options) {
  options.push_back(
      {"leaky-slope", "SLOPE", "for a file that names no activation (default: ReLU)"});
  return options;
}

std::vector<Option> with_problem_options(std::vector<Option> options) {
  options.insert(options.end(),
                 {{"box", "LO:HI[,LO:HI...]", "bounds for all inputs, or for each"},
                  {"domain", "FILE", "VNN-LIB, or half-spaces A x <= b in .npz, HDF5 or JSON"},
                  {"domain-branch", "I", "the branch of a VNN-LIB disjunction, from 0"}});
  return with_network_options(std::move(options));
}

std::optional<double> leaky_slope(const Arguments& arguments) {
  const std::optional<std::string> given = arguments.text("leaky-slope");
  if (!given) {
    return std::nullopt;
  }
  const std::optional<double> slope = parse_double(*given);
  if (!slope || !std::isfinite(*slope)) {
    throw InputError(fmt::format("--leaky-slope needs a number, not '{}'", *given));
  }
  return slope;
}

ProblemOptions problem_options(const Arguments& arguments) {
  return {.network = arguments.required("network"),
          .leaky_slope = leaky_slope(arguments),
          .box = arguments.text("box"),
          .domain_file = arguments.text("domain"),
          .domain_branch = arguments.count("domain-branch"),
          .on_notice = show_notice};
}

void show_notice(const std::string& notice) {
  fmt::print(stderr, "dualgraph: note: {}\n", on_one_line(notice));
}

}  // namespace dualgraph::cli
