#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "dualgraph/files.hpp"

namespace dualgraph {

/// The names of the columns that hold a table's points.
struct ColumnNames {
  std::string file;
  std::vector<std::string> names;
  bool allows_others = false;  ///< whether a table with other names is taken without a note
};

/// The user's options, and what the readers of the formats need besides.
struct DataOptions : PointsOptions {
  std::optional<ColumnNames> column_order = {};  ///< those of `columns_like`
  bool is_label_file = false;
  bool is_for_network = true;  ///< otherwise labels need no order, and are only told apart

  [[nodiscard]] bool wants_labels() const { return labels != "none"; }
  /// Whether labels are not read. A column that `labels` names is still left out of the points.
  [[nodiscard]] bool ignores_labels() const {
    return !needs_labels && classes.empty() && !per_class;
  }
  [[nodiscard]] const std::string& wanted_part() const { return part.empty() ? usual_part : part; }
};

/// The items of "a,b,c". Throws InputError, naming the option, for an empty one.
std::vector<std::string> parse_list(const std::string& option, const std::string& text);

/// Finite numbers, between separators.
std::vector<double> parse_numbers(const std::string& option, const std::string& text,
                                  char separator = ',');

/// Whole numbers and ranges such as 1-15, in the order given.
std::vector<std::int64_t> parse_integers(const std::string& option, const std::string& text);

}  // namespace dualgraph
