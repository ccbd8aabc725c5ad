#include "commands/options/limit_options.hpp"

#include <cmath>

#include "commands/invocation.hpp"
#include "core/text.hpp"

namespace dualgraph::commands {
namespace {

std::optional<double> seconds_option(const Arguments& arguments, const std::string& name) {
  return arguments.real(name, "a number of seconds above 0", [](double time) { return time > 0; });
}

}  // namespace

std::optional<std::uint64_t> memory_option(const Arguments& arguments) {
  const auto* given = arguments.held<std::string>("memory");
  if (given == nullptr) {
    return arguments.count("memory");
  }
  const std::string text = lower_case(*given);
  const std::size_t digits = std::min(text.size(), text.find_first_not_of("0123456789."));
  const std::string_view unit = trim(std::string_view(text).substr(digits));
  const std::optional<double> number = parse_double(text.substr(0, digits));
  int exponent = 0;
  for (const std::string letter : {"", "k", "m", "g", "t"}) {
    if (number && (unit == letter || unit == letter + "b" || unit == letter + "ib")) {
      return static_cast<std::uint64_t>(std::min(std::ldexp(*number, exponent), 0x1p62));
    }
    exponent += 10;
  }
  arguments.refuse("memory", "a size such as 512M or 1.5G");
}

std::vector<Option> with_memory_options(std::vector<Option> options) {
  options.insert(
      options.end(),
      {{"memory", "SIZE", "memory for each rank, as 2G (default: Slurm's or the cgroup's limit)"},
       {"scratch", "DIR", "the folder for what does not fit in memory"},
       {"force", "", "start even if the job is predicted to be far too large"}});
  return options;
}

std::vector<Option> with_limit_options(std::vector<Option> options) {
  options.insert(
      options.end(),
      {{"checkpoint", "DIR", "save finished work there; the same command resumes"},
       {"checkpoint-interval", "S", "seconds between saves (default: 60)"},
       {"time-limit", "S", "stop after S seconds; without --checkpoint the work is lost"}});
  return with_memory_options(std::move(options));
}

std::optional<double> time_limit(const Arguments& arguments) {
  return seconds_option(arguments, "time-limit");
}

GraphOptions limit_options(const Arguments& arguments) {
  GraphOptions limits;
  limits.checkpoint = arguments.text("checkpoint");
  limits.checkpoint_interval =
      seconds_option(arguments, "checkpoint-interval").value_or(limits.checkpoint_interval);
  limits.time_limit = time_limit(arguments);
  read_memory_options(arguments, limits);
  return limits;
}

}  // namespace dualgraph::commands
