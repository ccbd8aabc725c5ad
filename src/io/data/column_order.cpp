// Tables that feed one network must give each input the same column.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "core/text.hpp"
#include "io/containers/refuse.hpp"
#include "io/data/stored_data.hpp"

namespace dualgraph {
namespace {

using Header = std::vector<std::string>;

/// Programs respell names: R turns "Sepal length" into "Sepal.length", and others use '_'.
Header without_case_and_punctuation(Header names) {
  for (std::string& name : names) {
    name = lower_case(name);
    std::erase_if(name, [](unsigned char c) { return std::ispunct(c) != 0 || c == ' '; });
  }
  return names;
}

/// For each wanted name its place in `names`. Empty unless both have the same names, each once.
std::vector<std::size_t> places_by_name(const Header& names, const Header& wanted) {
  std::map<std::string_view, std::size_t> unused;
  for (std::size_t place = 0; place < names.size(); ++place) {
    unused.emplace(names[place], place);
  }
  std::vector<std::size_t> places;
  for (const std::string& name : wanted) {
    const auto entry = unused.extract(name);
    if (!entry) {
      return {};
    }
    places.push_back(entry.mapped());
  }
  return places;
}

/// Whether the names only number the columns, as x0, x1, ... or x1, x2, ... do.
bool are_numbered_from(const Header& names, std::size_t from) {
  const std::string stem = names[0].substr(0, names[0].find_first_of("0123456789"));
  return std::ranges::all_of(names, [&, next = from](const std::string& name) mutable {
    return name == stem + std::to_string(next++);
  });
}

/// Whether one name starts with the other, as "width", "w" and "width (cm)" do.
bool are_alike(const std::string& one, const std::string& other) {
  return !one.empty() && !other.empty() && (one.starts_with(other) || other.starts_with(one));
}

/// The first column whose name is like one that `wanted` has, but elsewhere.
std::optional<std::size_t> misplaced_column(const Header& names, const Header& wanted) {
  if ((are_numbered_from(names, 0) && are_numbered_from(wanted, 1)) ||
      (are_numbered_from(names, 1) && are_numbered_from(wanted, 0))) {
    return std::nullopt;
  }
  Header sorted = wanted;
  std::ranges::sort(sorted);
  for (std::size_t place = 0; place < names.size(); ++place) {
    const std::string& name = names[place];
    const auto next = std::ranges::lower_bound(sorted, name);
    const bool is_elsewhere = next != sorted.end() && *next == name && name != wanted[place];
    const bool is_like_another = (next != sorted.end() && are_alike(name, *next)) ||
                                 (next != sorted.begin() && are_alike(name, next[-1]));
    if (is_elsewhere || (is_like_another && !are_alike(name, wanted[place]))) {
      return place;
    }
  }
  return std::nullopt;
}

void reorder_columns(PackedArray& table, std::span<const std::size_t> places) {
  const std::size_t bytes = table.type.bytes;
  std::vector<char> row(places.size() * bytes);
  for (std::size_t start = 0; start < table.bytes.size(); start += row.size()) {
    std::copy_n(&table.bytes[start], row.size(), row.begin());
    for (std::size_t column = 0; column < places.size(); ++column) {
      std::copy_n(&row[places[column] * bytes], bytes, &table.bytes[start + column * bytes]);
    }
  }
}

}  // namespace

void match_columns(StoredData& table, const ColumnNames& wanted) {
  if (table.columns.empty() && !wanted.allows_others) {
    table.notes.push_back("has no header, and is taken to have the column order of " + wanted.file);
  }
  // A table of another width is refused for that.
  if (table.columns.size() != wanted.names.size() || table.columns == wanted.names) {
    return;
  }
  const Header names = without_case_and_punctuation(table.columns);
  const Header wanted_names = without_case_and_punctuation(wanted.names);
  std::vector<std::size_t> places = places_by_name(table.columns, wanted.names);
  if (places.empty() && names == wanted_names) {
    return;
  }
  if (places.empty()) {
    places = places_by_name(names, wanted_names);
  }
  if (!places.empty()) {
    reorder_columns(table.points, places);
    table.columns = wanted.names;
    table.notes.push_back("the columns are taken by name, in the order of " + wanted.file);
    return;
  }
  if (wanted.allows_others) {
    return;
  }
  if (const auto place = misplaced_column(names, wanted_names)) {
    refuse(
        "has the column '{:.40}' where {} has '{:.40}', and the two cannot be matched by name; "
        "give both tables the same names",
        table.columns[*place], wanted.file, wanted.names[*place]);
  }
  const auto first = std::ranges::mismatch(names, wanted_names).in1 - names.begin();
  table.notes.push_back(
      fmt::format("the columns are taken by position, though '{:.40}' is called '{:.40}' in {}",
                  table.columns[first], wanted.names[first], wanted.file));
}

}  // namespace dualgraph
