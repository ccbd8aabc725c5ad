// A table of points: any title rows, perhaps a header, and then a row for each point.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <map>

#include "core/text.hpp"
#include "dualgraph/error.hpp"
#include "io/data/csv_table.hpp"
#include "io/data/stored_data.hpp"

namespace dualgraph {
namespace {

using Fields = std::vector<std::string>;

constexpr std::array<std::string_view, 4> label_headers{"label", "labels", "class", "target"};

std::optional<double> with_either_mark(std::string field) {
  std::ranges::replace(field, ',', '.');
  return parse_double(field);
}

/// Also a damaged number, so that a first row with one is refused and not skipped as a title.
bool looks_numeric(const std::string& field) {
  return with_either_mark(field) ||
         (field.find_first_of("0123456789") != std::string::npos &&
          std::ranges::none_of(field, [](unsigned char c) { return std::isalpha(c) != 0; }));
}

[[noreturn]] void refuse_value(std::size_t line, const std::string& field, std::string_view fault) {
  constexpr std::size_t most_shown = 40;
  throw InputError(fmt::format("line {}: '{}' {}", line, field.substr(0, most_shown), fault));
}

/// Reads numbers, and holds a file to one decimal mark.
class NumberReader {
 public:
  NumberReader(DecimalMark mark, char delimiter) : mark_(mark), delimiter_(delimiter) {}

  double read(const std::string& field, std::size_t line) {
    const bool has_comma = field.find(',') != std::string::npos;
    const auto value = has_comma ? with_either_mark(field) : parse_double(field);
    if (!value || !std::isfinite(*value)) {
      refuse_value(line, field,
                   field.empty() ? "is a missing value"
                                 : "is not a plain, finite number; mend it, or name its column "
                                   "with --ignore or --labels");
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
                   "--decimal point or comma, and otherwise save without separators");
    }
  }

 private:
  /// Such as 1,234, or 1.234 where semicolons suggest a country that groups with points.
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

/// Such as #DIV/0!, in any language.
bool is_spreadsheet_error(const std::string& field) {
  return field.starts_with('#') && field.size() > 2 &&
         std::ranges::none_of(field, [](unsigned char c) { return std::islower(c) != 0; }) &&
         (field.ends_with('!') || field.ends_with('?') || field.starts_with("#N/") ||
          field == "#NV");
}

/// What programs write where they have no number. "Na" is sodium.
bool marks_missing(const std::string& field) {
  constexpr std::array<std::string_view, 12> marks{"na",   "n/a", "n.a.",    "<na>", "nat", "null",
                                                   "none", "nil", "missing", "?",    ".",   "\\n"};
  return (field != "Na" && std::ranges::count(marks, lower_case(field)) > 0) ||
         is_spreadsheet_error(field) || field.starts_with("###") || field.starts_with("Err:");
}

bool is_value(const std::string& field) {
  return looks_numeric(field) || marks_missing(field);
}

bool is_word(const std::string& field) {
  return field.find_first_not_of('-') != std::string::npos && !is_value(field);
}

bool is_comment(const Fields& fields) {
  const std::string& first = fields[0];
  if (!first.starts_with('#')) {
    return first.starts_with("```");
  }
  const bool has_values_after = fields.size() > 1 && is_value(fields[1]) && first.size() > 1 &&
                                (first[1] == '#' || std::isupper(first[1] & 0xff) != 0);
  return !has_values_after && !is_spreadsheet_error(first);
}

bool next_row(CsvScanner& scanner, CsvRecord& record) {
  while (scanner.next(record) && is_comment(record.fields)) {
  }
  return !record.fields.empty();
}

std::size_t filled(const Fields& fields) {
  return fields.size() - std::ranges::count(fields, "");
}

/// What pandas calls columns without names: 0, 1, 2, ..., perhaps among named ones and an index.
bool counts_columns(const Fields& fields, std::size_t from) {
  std::size_t next = from;
  for (const std::string& field : std::span(fields).subspan(fields[0].empty() ? 1 : 0)) {
    if (!is_word(field) && field != std::to_string(next++)) {
      return false;
    }
  }
  return next > from && fields.size() > 1;
}

/// Whether one of its words is surely a column's name, and not a point's label.
bool names_a_column(const Fields& fields, const Fields& below, const DataOptions& options) {
  Fields names = options.ignore.empty() ? Fields() : parse_list("ignore", options.ignore);
  names.push_back(options.labels);
  names.insert(names.end(), label_headers.begin(), label_headers.end());
  for (std::size_t column = 0; column < fields.size(); ++column) {
    const bool heads_numbers =
        fields.size() > 2 && column < below.size() && with_either_mark(below[column]);
    if (is_word(fields[column]) &&
        (heads_numbers || std::ranges::count(names, lower_case(fields[column]), lower_case) > 0)) {
      return true;
    }
  }
  return false;
}

/// Throws if it could as well be a point. `rest` starts below the record.
bool is_numbered_header(const CsvRecord& record, CsvScanner rest, const DataOptions& options) {
  const Fields& fields = record.fields;
  CsvRecord below;
  next_row(rest, below);
  const bool is_named = names_a_column(fields, below.fields, options);
  if (!counts_columns(fields, 0)) {
    return is_named && counts_columns(fields, 1);
  }
  if (!is_named && !fields[0].empty()) {
    throw InputError(fmt::format(
        "line {}: 0, 1, ... could be a header or a point; give --header yes or no", record.line));
  }
  return true;
}

/// Whether the table's rows of points start with this one.
bool starts_points(const Fields& fields, std::size_t inputs) {
  const auto values = static_cast<std::size_t>(std::ranges::count_if(fields, is_value));
  return values >= inputs || (!is_word(fields[0]) && std::ranges::any_of(fields, looks_numeric)) ||
         2 * values > fields.size() || (2 * values == fields.size() && fields.size() >= inputs);
}

std::size_t width_of_points(CsvScanner scanner, std::size_t inputs) {
  for (CsvRecord record; next_row(scanner, record);) {
    if (starts_points(record.fields, inputs)) {
      return record.fields.size();
    }
  }
  return inputs;
}

/// numpy.savetxt writes its header as a comment.
Fields without_comment_mark(Fields fields) {
  fields[0] = std::string(trim(std::string_view(fields[0]).substr(1)));
  fields.erase(fields.begin(), fields.begin() + (fields[0].empty() ? 1 : 0));
  return fields;
}

struct Heading {
  Fields header;
  std::vector<std::size_t> doubtful_lines;  ///< skipped, though they could be damaged points
};

/// Reads up to the first point, which is left in `record`.
Heading read_heading(CsvScanner& scanner, CsvRecord& record, const DataOptions& options,
                     std::size_t inputs) {
  const std::size_t width = width_of_points(scanner, inputs);
  Heading heading;
  Fields& header = heading.header;
  bool has_plain_header = false;
  while (scanner.next(record)) {
    const Fields& fields = record.fields;
    if (is_comment(fields)) {
      const Fields names = without_comment_mark(fields);
      header = has_plain_header || header.size() > names.size() ? header : names;
      continue;
    }
    const bool is_full = fields.size() == width;
    const bool is_header =
        header.size() < fields.size() && options.header != HeaderRow::absent &&
        (options.header == HeaderRow::present || is_numbered_header(record, scanner, options));
    if ((!is_header && starts_points(fields, inputs)) ||
        (is_full && options.header == HeaderRow::absent)) {
      break;
    }
    // Of a title, the names and a row of units, the names are the first of the fullest.
    const bool has_names = !has_plain_header || filled(fields) > filled(header);
    const bool is_guess = options.header == HeaderRow::automatic && !fields[0].empty() &&
                          std::ranges::any_of(fields, is_value);
    if (is_full && (!has_names || is_guess)) {
      heading.doubtful_lines.push_back(record.line);
    }
    header = has_names ? fields : header;
    has_plain_header = true;
  }
  return heading;
}

std::string note_on_skipped(std::span<const std::size_t> lines) {
  return lines.size() == 1 ? fmt::format("line {} is taken as a heading, not as a point", lines[0])
                           : fmt::format("lines {} to {} are taken as headings, not as points",
                                         lines.front(), lines.back());
}

/// By name, by number from 1, or as "first" or "last".
std::size_t find_column(const Fields& header, std::size_t width, const std::string& name) {
  if (const auto found = std::ranges::find(header, lower_case(name), lower_case);
      found != header.end()) {
    return found - header.begin();
  }
  if (name == "first" || name == "last") {
    return name == "first" ? 0 : width - 1;
  }
  const double number = parse_double(name).value_or(0);
  if (!is_whole(number) || number < 1 || number > static_cast<double>(width)) {
    throw InputError(fmt::format("has no column '{}'", name));
  }
  return static_cast<std::size_t>(number) - 1;
}

struct Columns {
  std::size_t width = 0;
  std::vector<std::size_t> values;
  std::optional<std::size_t> label;
};

/// Beside an "x" it is a coordinate, unless that is the only input.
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
  columns.label = is_named ? find_column(header, columns.width, options.labels)
                           : label_by_name(header, columns, options, inputs);
  // A file of labels alone is read as points with one value.
  if (!is_named && columns.values.size() == 1) {
    columns.label.reset();
  }
  std::erase(columns.values, columns.label);
  return columns;
}

/// Numbers as they are; otherwise each word becomes its place in `label_names`.
void set_labels(StoredData& data, const Fields& fields) {
  const bool are_numbers = std::ranges::all_of(
      fields, [](const std::string& field) { return with_either_mark(field).has_value(); });
  std::vector<double> labels;
  std::map<std::string, double> places;
  for (const std::string& field : fields) {
    labels.push_back(are_numbers ? *with_either_mark(field)
                                 : places.emplace(field, places.size()).first->second);
    if (places.size() > data.label_names.size()) {
      data.label_names.push_back(field);
    }
  }
  data.labels = PackedArray::of({labels.size()}, labels);
}

}  // namespace

StoredData read_csv(std::string text, const DataOptions& options, std::size_t inputs) {
  const char delimiter = prepare_csv(text, options.decimal == DecimalMark::comma);
  CsvScanner scanner(text, delimiter);
  CsvRecord record;
  const std::size_t least_width = inputs == any_inputs ? 2 : inputs;
  auto [header, doubtful_lines] = read_heading(scanner, record, options, least_width);
  if (record.fields.empty() && header.size() < least_width) {
    throw InputError("has no rows of numbers, and is in no other known format");
  }
  if (header.size() < record.fields.size() ||
      (delimiter == ' ' && !record.fields.empty() && header.size() > record.fields.size())) {
    header.clear();  // It was a title.
  }
  const Columns columns = assign_columns(header, record.fields, options, inputs);
  NumberReader numbers(options.decimal, delimiter);
  std::vector<double> values;
  Fields labels;
  std::size_t rows = 0;
  for (bool has_row = !record.fields.empty(); has_row;
       has_row = next_row(scanner, record), ++rows) {
    if (record.fields.size() != columns.width) {
      throw InputError(fmt::format("line {} has {} values, but the table has {} columns",
                                   record.line, record.fields.size(), columns.width));
    }
    for (const std::size_t column : columns.values) {
      values.push_back(numbers.read(record.fields[column], record.line));
    }
    if (columns.label && labels.emplace_back(record.fields[*columns.label]).empty()) {
      throw InputError(fmt::format("line {} has no label", record.line));
    }
  }
  numbers.finish();
  StoredData data(PackedArray::of({rows, columns.values.size()}, values));
  if (columns.label) {
    set_labels(data, labels);
  }
  if (!doubtful_lines.empty()) {
    data.notes.push_back(note_on_skipped(doubtful_lines));
  }
  return data;
}

}  // namespace dualgraph
