#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <vector>

#include "commands/arguments.hpp"
#include "commands/report.hpp"
#include "dualgraph/dualgraph.hpp"

namespace dualgraph::commands {

/// One run of a command. Its inputs are files or values in memory.
struct Invocation {
  /// Takes the number of threads from the arguments.
  Invocation(const Arguments& its_arguments, Context its_context);

  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  /// Whether an operand is a graph or another result, rather than a network.
  [[nodiscard]] bool is_result(const std::string& operand) const;
  [[nodiscard]] Datasets result(const std::string& operand) const;
  [[nodiscard]] Graph graph(const std::string& operand = "graph") const;
  /// The results that a repeated operand names.
  [[nodiscard]] std::vector<ResultSource> results(const std::string& operand) const;

  /// The file of the option `output`, or else memory.
  [[nodiscard]] Store output() const;

  /// Adds a field and a line for the file of an operand or option. Without one, the field is null.
  void show_file(Report& report, const std::string& name) const { show_file(report, name, name); }
  void show_file(Report& report, const std::string& key, const std::string& name) const;

  /// Adds the datasets that the command stored, and the lines for its time and its output file.
  [[nodiscard]] Report with_result(Report report, Datasets datasets) const;

  const Arguments& arguments;
  Context context;
  /// Turns the names of options in a note into those that the user knows.
  std::function<std::string(std::string)> spell_options = std::identity();
  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
};

}  // namespace dualgraph::commands
