// A table of points: any title rows, perhaps a header, and then a row for each point.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/text.hpp"
#include "io/containers/refuse.hpp"
#include "io/data/csv_heading.hpp"
#include "io/data/stored_data.hpp"

namespace dualgraph {
namespace {

[[noreturn]] void refuse_value(std::size_t line, const std::string& field, std::string_view fault) {
  constexpr std::size_t most_shown = 40;
  refuse("line {}: '{}' {}", line, field.substr(0, most_shown), fault);
}

/// Reads numbers, and refuses a file that mixes decimal points and commas.
class NumberReader {
 public:
  NumberReader(DecimalMark mark, char delimiter) : mark_(mark), delimiter_(delimiter) {}

  double read(const std::string& field, std::size_t line) {
    const bool has_comma = field.find(',') != std::string::npos;
    const auto value = has_comma ? with_either_mark(field) : parse_double(field);
    if (!value || !std::isfinite(*value)) {
      refuse_value(line, field,
                   field.empty() ? "is a missing value"
                                 : "is not a plain, finite number; correct it, or name its column "
                                   "with `ignore` or `labels`");
    }
    if (has_comma || field.find('.') != std::string::npos) {
      note_mark(has_comma ? DecimalMark::comma : DecimalMark::point, field, line);
    }
    return *value;
  }

  void finish() const {
    if (mark_ == DecimalMark::automatic && doubtful_line_ > 0) {
      refuse_value(doubtful_line_, doubtful_,
                   "could have a decimal mark or a thousands separator; for the former give "
                   "`decimal` point or comma, and otherwise save without separators");
    }
  }

 private:
  /// Whether the mark could separate thousands: in 1,234, or in 1.234 between semicolons.
  [[nodiscard]] bool could_be_grouped(std::string_view field, DecimalMark mark) const {
    field.remove_prefix(field.starts_with('-') ? 1 : 0);
    const std::size_t place = field.find_first_of(".,");
    return (mark == DecimalMark::comma || delimiter_ == ';') && place >= 1 && place <= 3 &&
           field[0] != '0' && field.size() == place + 4 &&
           field.find_first_of("eE") == std::string_view::npos;
  }

  void note_mark(DecimalMark mark, const std::string& field, std::size_t line) {
    const DecimalMark so_far = mark_ == DecimalMark::automatic ? seen_ : mark_;
    if (so_far != DecimalMark::automatic && so_far != mark) {
      refuse_value(line, field,
                   fmt::format("does not have the decimal {} of this file; save it without "
                               "thousands separators",
                               so_far == DecimalMark::comma ? "comma" : "point"));
    }
    seen_ = mark;
    if (!could_be_grouped(field, mark)) {
      mark_ = mark;
    } else if (doubtful_line_ == 0) {
      doubtful_ = field;
      doubtful_line_ = line;
    }
  }

  DecimalMark mark_;  ///< once it is certain
  DecimalMark seen_ = DecimalMark::automatic;
  char delimiter_;
  std::string doubtful_;
  std::size_t doubtful_line_ = 0;
};

std::string note_on_skipped(std::span<const std::size_t> lines) {
  return lines.size() == 1 ? fmt::format("line {} is taken as a heading, not as a point", lines[0])
                           : fmt::format("lines {} to {} are taken as headings, not as points",
                                         lines.front(), lines.back());
}

/// Finds a column by its name, by its number from 1, or as "first" or "last".
std::size_t find_column(const Fields& header, std::size_t width, const std::string& name) {
  if (const auto found = std::ranges::find(header, name); found != header.end()) {
    return found - header.begin();
  }
  if (const auto found = std::ranges::find(header, lower_case(name), lower_case);
      found != header.end()) {
    return found - header.begin();
  }
  if (name == "first" || name == "last") {
    return name == "first" ? 0 : width - 1;
  }
  const double number = parse_double(name).value_or(0);
  if (!is_whole(number) || number < 1 || number > static_cast<double>(width)) {
    refuse("has no column '{}'", name);
  }
  return static_cast<std::size_t>(number) - 1;
}

struct Columns {
  std::size_t width = 0;
  std::vector<std::size_t> values;
  std::optional<std::size_t> label;
  bool is_label_needed = false;  ///< since the user named it
};

/// A column "y" beside a column "x" is a coordinate, unless the network has only one input.
bool is_y_a_label(const Fields& header, const Columns& columns, const DataOptions& options,
                  std::size_t inputs) {
  if (inputs != 1 && std::ranges::find(header, "x", lower_case) != header.end()) {
    return false;
  }
  return inputs == any_inputs ? !names_label_file(options) : columns.values.size() != inputs;
}

std::optional<std::size_t> label_by_name(const Fields& header, const Columns& columns,
                                         const DataOptions& options, std::size_t inputs) {
  std::vector names(label_headers.begin(), label_headers.end());
  if (is_y_a_label(header, columns, options, inputs)) {
    names.emplace_back("y");
  }
  for (const std::string_view name : names) {
    for (const std::size_t column : columns.values) {
      if (column < header.size() && lower_case(header[column]) == name) {
        return column;
      }
    }
  }
  return std::nullopt;
}

Columns assign_columns(const Fields& header, const Fields& first_row, const DataOptions& options,
                       std::size_t inputs) {
  Columns columns{std::max(header.size(), first_row.size()), {}, {}};
  for (std::size_t column = 0; column < columns.width; ++column) {
    // Without a name it is a margin, a spacer or a data frame's index.
    const bool is_unnamed = column < header.size()
                                ? header[column].empty() || header[column] == "Unnamed: 0"
                                : first_row[column].empty() && filled(first_row) >= inputs;
    if (!is_unnamed) {
      columns.values.push_back(column);
    }
  }
  if (!options.ignore.empty()) {
    for (const std::string& name : parse_list("ignore", options.ignore)) {
      std::erase(columns.values, find_column(header, columns.width, name));
    }
  }
  const bool is_named =
      !options.labels.empty() && options.wants_labels() && !names_label_file(options);
  columns.is_label_needed = is_named || options.is_label_file;
  columns.label = is_named ? find_column(header, columns.width, options.labels)
                           : label_by_name(header, columns, options, inputs);
  // A file of labels alone is read as points with one value.
  if (!is_named && columns.values.size() == 1) {
    columns.label.reset();
  }
  std::erase(columns.values, columns.label);
  return columns;
}

struct LabelField {
  std::string text;
  std::size_t line = 0;
};

/// An empty label is missing, and so is NA among numbers unless `classes` leaves its row out.
void refuse_missing_labels(const std::vector<LabelField>& labels, const DataOptions& options) {
  const auto is_number = [](const LabelField& label) {
    return with_either_mark(label.text).has_value();
  };
  const bool refuses_marks = options.classes.empty() && std::ranges::any_of(labels, is_number) &&
                             std::ranges::all_of(labels, [&](const LabelField& label) {
                               return is_number(label) || marks_missing(label.text);
                             });
  for (const auto& [text, line] : labels) {
    if (text.empty() || (refuses_marks && marks_missing(text))) {
      refuse("line {} has no label; `labels` none reads the points alone", line);
    }
  }
}

/// Numbers as they are; otherwise each word becomes its place in `label_names`.
void set_labels(StoredData& data, const std::vector<LabelField>& fields) {
  const bool are_numbers = std::ranges::all_of(
      fields, [](const LabelField& field) { return with_either_mark(field.text).has_value(); });
  std::vector<double> labels;
  std::map<std::string, double> places;
  for (const LabelField& field : fields) {
    labels.push_back(are_numbers ? *with_either_mark(field.text)
                                 : places.emplace(field.text, places.size()).first->second);
    if (places.size() > data.label_names.size()) {
      data.label_names.push_back(field.text);
    }
  }
  data.labels = PackedArray::of({labels.size()}, labels);
}

/// Whether the first of each row's values is 0, 1, 2, ... or 1, 2, 3, ..., as an index is.
bool starts_with_row_numbers(std::span<const double> values, std::size_t width) {
  constexpr std::size_t least_rows = 4;
  if (width < 2 || values.size() < least_rows * width || (values[0] != 0 && values[0] != 1)) {
    return false;
  }
  for (std::size_t place = width; place < values.size(); place += width) {
    if (values[place] != values[place - width] + 1) {
      return false;
    }
  }
  return true;
}

/// Reads the heading when it is made, and the points on demand.
class TableReader {
 public:
  TableReader(std::string& text, const DataOptions& options, std::size_t inputs)
      : options_(options),
        delimiter_(prepare_csv(text, options.decimal == DecimalMark::comma)),
        scanner_(text, delimiter_) {
    const std::size_t least_width = inputs == any_inputs ? 2 : inputs;
    heading_ = read_heading(scanner_, record_, options, least_width);
    Fields& header = heading_.header;
    const Fields& first_row = record_.fields;
    if (first_row.empty() && (header.size() < least_width || !heading_.doubtful_lines.empty())) {
      refuse("has no rows of numbers, and is in no other known format");
    }
    if (header.size() < first_row.size() ||
        (delimiter_ == ' ' && !first_row.empty() && header.size() > first_row.size())) {
      header.clear();  // It was a title.
    }
    columns_ = assign_columns(header, first_row, options, inputs);
  }

  [[nodiscard]] Fields column_names() const {
    Fields names;
    if (!heading_.header.empty()) {
      for (const std::size_t column : columns_.values) {
        names.push_back(heading_.header[column]);
      }
    }
    return names;
  }

  StoredData read_points() {
    NumberReader numbers(options_.decimal, delimiter_);
    std::vector<double> values;
    std::vector<LabelField> labels;
    std::size_t rows = 0;
    for (bool has_row = !record_.fields.empty(); has_row;
         has_row = next_row(scanner_, record_), ++rows) {
      fit_row_to_table();
      for (const std::size_t column : columns_.values) {
        values.push_back(numbers.read(record_.fields[column], record_.line));
      }
      if (columns_.label) {
        labels.push_back({record_.fields[*columns_.label], record_.line});
      }
    }
    numbers.finish();
    StoredData data(PackedArray::of({rows, columns_.values.size()}, values));
    data.columns = column_names();
    if (columns_.label && options_.wants_labels() && !options_.ignores_labels() &&
        !names_label_file(options_)) {
      add_labels(data, labels);
    }
    if (!heading_.doubtful_lines.empty()) {
      data.notes.push_back(note_on_skipped(heading_.doubtful_lines));
    }
    if (data.columns.empty() && starts_with_row_numbers(values, columns_.values.size())) {
      data.notes.push_back(fmt::format(
          "column {0} counts the rows, but is read as an input; `ignore` {0} leaves it out",
          columns_.values[0] + 1));
    }
    return data;
  }

 private:
  /// The scanner drops empty fields at the end, which may belong to the table.
  void fit_row_to_table() {
    if (record_.fields.size() > columns_.width || record_.width < columns_.width) {
      refuse("line {} has {} values, but the table has {} columns", record_.line,
             record_.fields.size(), columns_.width);
    }
    record_.fields.resize(columns_.width);
  }

  void add_labels(StoredData& data, const std::vector<LabelField>& labels) const {
    // As in a test set whose answers are withheld.
    if (!labels.empty() && !columns_.is_label_needed &&
        std::ranges::all_of(labels, &std::string::empty, &LabelField::text)) {
      data.notes.push_back(fmt::format("the column '{}' is empty, so the points have no labels",
                                       heading_.header[*columns_.label]));
      return;
    }
    refuse_missing_labels(labels, options_);
    set_labels(data, labels);
  }

  const DataOptions& options_;
  char delimiter_;
  CsvScanner scanner_;
  CsvRecord record_;
  Heading heading_;
  Columns columns_;
};

}  // namespace

StoredData read_csv(std::string text, const DataOptions& options, std::size_t inputs) {
  return TableReader(text, options, inputs).read_points();
}

std::vector<std::string> read_csv_columns(std::string text, const DataOptions& options,
                                          std::size_t inputs) {
  return TableReader(text, options, inputs).column_names();
}

}  // namespace dualgraph
