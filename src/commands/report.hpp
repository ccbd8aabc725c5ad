#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "dualgraph/datasets.hpp"

namespace dualgraph::commands {

/// A command's result in two forms: fields for programs, and lines for people.
class Report {
 public:
  using Value = std::variant<std::monostate, bool, std::uint64_t, double, std::string,
                             std::vector<std::size_t>, std::vector<double>>;

  /// A path such as "seconds/total" or "layers/0/name" makes nested objects and arrays.
  void set(std::string path, Value value) {
    fields_.emplace_back(std::move(path), std::move(value));
  }
  /// An absent value is null.
  template <class T>
  void set(std::string path, const std::optional<T>& value) {
    set(std::move(path), value ? Value(*value) : Value());
  }

  void line(const std::string& label, const std::string& text);
  /// A field and a line of the same name.
  void show(const std::string& name, const std::string& text);
  void show(const std::string& name, std::uint64_t count);
  void show(const std::string& name, const std::vector<std::uint64_t>& counts);

  /// The same for a count that is null, and "not computed", if it is absent.
  void show_if_computed(const std::string& name, std::optional<std::uint64_t> count);
  void show_time(double seconds);

  [[nodiscard]] nlohmann::ordered_json fields() const;
  [[nodiscard]] std::string json() const;
  [[nodiscard]] const std::string& text() const { return text_; }

  Datasets datasets;  ///< if the command stored its result in memory
  /// False if the output file is a text or an export, which Python does not open as a result.
  bool is_output_a_result = true;

 private:
  std::vector<std::pair<std::string, Value>> fields_;
  std::string text_;
};

/// As a field, and as a line if a time limit cut the job short.
void report_completeness(Report& report, bool is_complete);

/// For a line: the first few entries of a long list, and its length.
std::string abbreviated(const std::vector<std::string>& entries);
std::string abbreviated(const std::vector<double>& values);

/// Adds the mean and the largest distance. A distance of -1 is unknown, and is left out.
void report_distances(Report& report, const std::string& metric,
                      std::vector<std::int32_t> distances);

}  // namespace dualgraph::commands
