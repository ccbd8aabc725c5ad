// A table of points: any title rows, perhaps a header, and then a row for each point.
#include <fmt/core.h>

#include <algorithm>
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

/// A spreadsheet's error value, such as #DIV/0!, is none.
bool is_comment(const Fields& fields) {
  constexpr std::string_view errors = "#N/A #DIV/0! #VALUE! #REF! #NAME? #NUM! #NULL! #SPILL!";
  const std::string& first = fields[0];
  const bool is_error = first.size() > 3 && errors.find(first) != std::string_view::npos;
  const bool has_numbers_after = fields.size() > 1 && looks_numeric(fields[1]) &&
                                 first.size() > 1 &&
                                 (first[1] == '#' || std::isupper(first[1] & 0xff) != 0);
  return (first.starts_with('#') && !has_numbers_after && !is_error) || first.starts_with("```");
}

bool next_row(CsvScanner& scanner, CsvRecord& record) {
  while (scanner.next(record) && is_comment(record.fields)) {
  }
  return !record.fields.empty();
}

std::size_t filled(const Fields& fields) {
  return fields.size() - std::ranges::count(fields, "");
}

/// What pandas calls columns without names: 0, 1, 2, ...
bool counts_columns(const Fields& fields) {
  const std::size_t first = fields[0].empty() ? 1 : 0;
  for (std::size_t column = first; column < fields.size(); ++column) {
    if (fields[column] != std::to_string(column - first)) {
      return false;
    }
  }
  return fields.size() > 1;
}

/// Whether the table's rows of points start with this one.
bool starts_points(const Fields& fields, std::size_t inputs) {
  const auto numbers = static_cast<std::size_t>(std::ranges::count_if(fields, looks_numeric));
  const bool has_words_first = !fields[0].empty() && !looks_numeric(fields[0]);
  return numbers >= inputs || (numbers > 0 && !has_words_first) || 2 * numbers > fields.size() ||
         (2 * numbers == fields.size() && fields.size() >= inputs);
}

/// Reads up to the first point, which is left in `record`, and returns the header if there is one.
Fields read_heading(CsvScanner& scanner, CsvRecord& record, const DataOptions& options,
                    std::size_t inputs) {
  Fields header;
  bool has_plain_header = false;
  while (scanner.next(record)) {
    Fields& fields = record.fields;
    if (is_comment(fields)) {  // numpy.savetxt writes its header as a comment.
      fields[0] = std::string(trim(std::string_view(fields[0]).substr(1)));
      fields.erase(fields.begin(), fields.begin() + (fields[0].empty() ? 1 : 0));
      header = has_plain_header || header.size() > fields.size() ? header : fields;
      continue;
    }
    const bool may_be_header = header.size() < fields.size() && options.header != HeaderRow::absent;
    if (may_be_header && options.header == HeaderRow::automatic && counts_columns(fields) &&
        !fields[0].empty()) {
      throw InputError(fmt::format(
          "line {}: 0, 1, ... could be a header or a point; give --header yes or no", record.line));
    }
    const bool is_header =
        may_be_header && (options.header == HeaderRow::present || counts_columns(fields));
    if (starts_points(fields, inputs) && !is_header) {
      break;
    }
    // Of a title, the names and a row of units, the names are the first of the fullest.
    if (!has_plain_header || filled(fields) > filled(header)) {
      header = fields;
    }
    has_plain_header = true;
  }
  return header;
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

std::optional<std::size_t> label_by_name(const Fields& header, const Columns& columns,
                                         std::size_t inputs) {
  for (const std::string_view name : {"label", "labels", "class", "target", "y"}) {
    for (const std::size_t column : columns.values) {
      if (column < header.size() && lower_case(header[column]) == name &&
          (name != "y" || columns.values.size() != inputs)) {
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
                           : label_by_name(header, columns, inputs);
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
  Fields header = read_heading(scanner, record, options, inputs);
  if (record.fields.empty() && header.size() < inputs) {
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
  return data;
}

}  // namespace dualgraph
