#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "commands/command.hpp"
#include "dualgraph/datasets.hpp"
#include "dualgraph/error.hpp"
#include "dualgraph/points.hpp"

namespace dualgraph::commands {

/// An argument is not of the type that its command needs.
class WrongType : public InputError {
 public:
  using InputError::InputError;
};

/// What a user gave for one option or operand.
struct Argument {
  /// The first alternative stands for a type that no command takes.
  std::variant<std::monostate, std::string, bool, std::uint64_t, double, std::vector<std::int64_t>,
               Domain, Problem, Points, Datasets, std::vector<ResultSource>>
      value;
  std::string shown = {};  ///< how a message quotes the value
  /// It is a text from a command line or a config file, which may spell a number or a list.
  bool is_word = false;
};

/// What a user gave a command, by the names of its options and operands. Everything here throws
/// InputError.
class Arguments {
 public:
  explicit Arguments(const Command& command);
  void set(const std::string& name, Argument argument) { given_[name] = std::move(argument); }

  [[nodiscard]] bool has(const std::string& name) const { return given_.contains(name); }
  void require(const std::string& name) const;
  /// Null unless it was given as that type.
  template <class T>
  [[nodiscard]] const T* held(const std::string& name) const {
    return has(name) ? std::get_if<T>(&given_.at(name).value) : nullptr;
  }

  [[nodiscard]] bool flag(const std::string& name) const;
  [[nodiscard]] std::optional<std::string> text(const std::string& name) const;
  [[nodiscard]] std::string required(const std::string& name) const;
  [[nodiscard]] std::optional<std::uint64_t> count(const std::string& name) const;
  [[nodiscard]] std::uint64_t required_count(const std::string& name) const;
  /// `expected` says which numbers are allowed, as in "a number above 0".
  [[nodiscard]] std::optional<double> real(const std::string& name, std::string_view expected,
                                           bool (*is_allowed)(double)) const;
  /// A word may have ranges, such as 0,5-9.
  [[nodiscard]] std::vector<std::int64_t> integers(const std::string& name) const;

  /// `names` follow the order of Enum, and the first is the default.
  template <class Enum>
  [[nodiscard]] Enum choice(const std::string& name,
                            std::span<const std::string_view> names) const {
    return static_cast<Enum>(index_among(name, names));
  }

  /// Says that an argument needs to be something else.
  [[noreturn]] void refuse(const std::string& name, std::string_view expected) const;

 private:
  [[nodiscard]] const std::string* word(const std::string& name) const;
  [[nodiscard]] std::size_t index_among(const std::string& name,
                                        std::span<const std::string_view> names) const;

  std::string usage_;
  std::map<std::string, Argument> given_;
};

/// How a message names an option: leaky-slope is `leaky_slope`.
std::string in_message(std::string name);

/// Nothing unless the whole text is a number from 0 up that fits.
std::optional<std::uint64_t> parse_whole_number(std::string_view digits);

}  // namespace dualgraph::commands
