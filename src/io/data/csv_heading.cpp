#include "io/data/csv_heading.hpp"

#include <algorithm>
#include <cctype>
#include <span>

#include "core/text.hpp"
#include "io/containers/refuse.hpp"

namespace dualgraph {
namespace {

/// A damaged number counts too, so that a first row with one is refused and not taken for a title.
bool looks_numeric(const std::string& field) {
  return with_either_mark(field) ||
         (field.find_first_of("0123456789") != std::string::npos &&
          std::ranges::none_of(field, [](unsigned char c) { return std::isalpha(c) != 0; }));
}

/// Recognises errors such as #DIV/0!, in any language.
bool is_spreadsheet_error(const std::string& field) {
  return field.starts_with('#') && field.size() > 2 &&
         std::ranges::none_of(field, [](unsigned char c) { return std::islower(c) != 0; }) &&
         (field.ends_with('!') || field.ends_with('?') || field.starts_with("#N/") ||
          field == "#NV");
}

bool is_value(const std::string& field) {
  return looks_numeric(field) || marks_missing(field);
}

bool is_word(const std::string& field) {
  return field.find_first_not_of('-') != std::string::npos && !is_value(field);
}

bool is_comment(const CsvRecord& record) {
  const Fields& fields = record.fields;
  const std::string& first = fields[0];
  if (!first.starts_with('#')) {
    return first.starts_with("```");
  }
  const bool has_values_after =
      fields.size() > 1 && is_value(fields[1]) && first.size() > 1 &&
      (record.starts_quoted || first[1] == '#' || std::isupper(first[1] & 0xff) != 0);
  return !has_values_after && !is_spreadsheet_error(first);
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

/// Whether the record is a header 0, 1, 2, ... Throws if it could as well be a point. `rest` starts
/// below the record.
bool is_numbered_header(const CsvRecord& record, CsvScanner rest, const DataOptions& options) {
  const Fields& fields = record.fields;
  CsvRecord below;
  next_row(rest, below);
  const bool is_named = names_a_column(fields, below.fields, options);
  if (!counts_columns(fields, 0)) {
    return is_named && counts_columns(fields, 1);
  }
  if (!is_named && !fields[0].empty()) {
    refuse("line {}: 0, 1, ... could be a header or a point; give `header` yes or no", record.line);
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

/// R's write.table starts each row with a name in quotes, for which the header has no field.
/// Without quotes such a header looks like a title, so the user must ignore the first column.
bool has_row_names(const Fields& header, bool is_header_quoted, const CsvRecord& row,
                   const DataOptions& options) {
  if (header.empty() || header.size() + 1 != row.fields.size()) {
    return false;
  }
  const Fields ignored = options.ignore.empty() ? Fields() : parse_list("ignore", options.ignore);
  const bool is_ignored = std::ranges::any_of(
      ignored, [](const std::string& name) { return name == "first" || name == "1"; });
  const bool is_name = is_header_quoted && row.starts_quoted && row.quoted < row.fields.size() &&
                       row.fields[0].find(',') == std::string::npos;
  return std::ranges::any_of(row.fields, looks_numeric) &&
         (is_name || (is_ignored && header.size() > 1));
}

/// Takes a row above the points for the header, or else for a title or units.
void add_heading_row(Heading& heading, const CsvRecord& record, bool is_first, bool is_full,
                     const DataOptions& options) {
  const Fields& fields = record.fields;
  // Among a title, the names and a row of units, the names are the first row with the most fields.
  const bool has_names = is_first || filled(fields) > filled(heading.header);
  const bool is_guess = options.header == HeaderRow::automatic && !fields[0].empty() &&
                        std::ranges::any_of(fields, is_value);
  if (is_full && (!has_names || is_guess)) {
    heading.doubtful_lines.push_back(record.line);
  }
  if (has_names) {
    heading.header = fields;
  }
}

}  // namespace

std::optional<double> with_either_mark(std::string field) {
  std::ranges::replace(field, ',', '.');
  return parse_double(field);
}

bool marks_missing(const std::string& field) {
  constexpr std::array<std::string_view, 12> marks{"na",   "n/a", "n.a.",    "<na>", "nat", "null",
                                                   "none", "nil", "missing", "?",    ".",   "\\n"};
  // "Na" is sodium.
  return (field != "Na" && std::ranges::count(marks, lower_case(field)) > 0) ||
         is_spreadsheet_error(field) || field.starts_with("###") || field.starts_with("Err:");
}

std::size_t filled(const Fields& fields) {
  return fields.size() - std::ranges::count(fields, "");
}

bool next_row(CsvScanner& scanner, CsvRecord& record) {
  while (scanner.next(record) && is_comment(record)) {
  }
  return !record.fields.empty();
}

Heading read_heading(CsvScanner& scanner, CsvRecord& record, const DataOptions& options,
                     std::size_t inputs) {
  const std::size_t width = width_of_points(scanner, inputs);
  Heading heading;
  Fields& header = heading.header;
  bool has_plain_header = false;
  bool follows_quotes = false;
  while (scanner.next(record)) {
    const Fields& fields = record.fields;
    if (is_comment(record)) {
      const Fields names = without_comment_mark(fields);
      header = has_plain_header || header.size() > names.size() ? header : names;
      continue;
    }
    if (has_plain_header && has_row_names(header, follows_quotes, record, options)) {
      header.insert(header.begin(), "");
      break;
    }
    const bool is_full = fields.size() == width;
    const bool is_header =
        header.size() < fields.size() && options.header != HeaderRow::absent &&
        (options.header == HeaderRow::present || is_numbered_header(record, scanner, options));
    if ((!is_header && starts_points(fields, inputs)) ||
        (is_full && options.header == HeaderRow::absent)) {
      break;
    }
    add_heading_row(heading, record, !has_plain_header, is_full, options);
    has_plain_header = true;
    follows_quotes = record.quoted == fields.size();
  }
  return heading;
}

}  // namespace dualgraph
