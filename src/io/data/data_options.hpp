#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace dualgraph {

enum class ChannelOrder : std::uint8_t { automatic, first, last };
enum class HeaderRow : std::uint8_t { automatic, present, absent };
enum class DecimalMark : std::uint8_t { automatic, point, comma };

/// Of the columns of a table that hold its points.
struct ColumnNames {
  std::string file;
  std::vector<std::string> names;
  bool allows_others = false;  ///< whether a table with other names is taken without a word
};

/// How to read a data set and what to do to it, in the order of the steps. docs/data.md explains
/// the options of the same names. Lists are as the user typed them.
struct DataOptions {
  std::string path;
  std::string part;
  std::string usual_part;  ///< taken from a file that has several, if `part` is empty
  std::string array;
  std::string labels;
  HeaderRow header = HeaderRow::automatic;
  DecimalMark decimal = DecimalMark::automatic;
  std::string ignore;
  std::optional<ColumnNames> column_order;  ///< of another data set, which this one must follow

  std::string classes;
  std::optional<std::uint64_t> per_class;
  std::string rows;

  std::string shape;
  bool transpose = false;
  std::size_t shrink = 1;
  std::string scale = "1";
  std::string mean = "0";
  std::string deviation = "1";
  ChannelOrder channels = ChannelOrder::automatic;  ///< as the network takes them

  bool is_label_file = false;
  bool is_for_network = true;  ///< otherwise labels need no order, and are only told apart

  [[nodiscard]] bool wants_labels() const { return labels != "none"; }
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
