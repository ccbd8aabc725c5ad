#include "commands/invocation.hpp"

#include "core/text.hpp"

namespace dualgraph::commands {

Invocation::Invocation(const Arguments& its_arguments, Context its_context)
    : arguments(its_arguments), context(std::move(its_context)) {
  if (arguments.count("threads") == 0U) {
    throw InputError("`threads` must be at least 1");
  }
  context.threads = arguments.count("threads").value_or(0);
}

bool Invocation::is_result(const std::string& operand) const {
  return arguments.held<Problem>(operand) == nullptr &&
         (arguments.held<Datasets>(operand) != nullptr ||
          is_result_file(arguments.required(operand), context));
}

Datasets Invocation::result(const std::string& operand) const {
  const auto* datasets = arguments.held<Datasets>(operand);
  return datasets != nullptr ? *datasets : read_result(arguments.required(operand), context);
}

Graph Invocation::graph(const std::string& operand) const {
  const auto* datasets = arguments.held<Datasets>(operand);
  return datasets != nullptr ? Graph(*datasets) : read_graph(arguments.required(operand), context);
}

std::vector<ResultSource> Invocation::results(const std::string& operand) const {
  if (const auto* sources = arguments.held<std::vector<ResultSource>>(operand)) {
    return *sources;
  }
  // A config file separates them by commas.
  const std::string joined = arguments.required(operand);
  std::vector<ResultSource> sources;
  for (const std::string_view file : split(joined, ',')) {
    sources.push_back(result_file(trim(file)));
  }
  return sources;
}

Store Invocation::output() const {
  return arguments.has("output") ? file_store(arguments.required("output")) : Store();
}

void Invocation::show_file(Report& report, const std::string& key, const std::string& name) const {
  if (const auto* file = arguments.held<std::string>(name)) {
    report.show(key, *file);
  } else {
    report.set(key, Report::Value());
  }
}

Report Invocation::with_result(Report report, Datasets datasets) const {
  report.datasets = std::move(datasets);
  report.show_time(seconds());
  show_file(report, "output");
  return report;
}

}  // namespace dualgraph::commands
