#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"

namespace dualgraph::cli {

/// By the name of an option or operand. A flag is "true" or "false".
using Settings = std::map<std::string, std::string>;

/// What the user gave a command. Everything here throws InputError.
class Arguments {
 public:
  /// Reads the words after the command's name, then the config file that they name.
  Arguments(const Command& command, std::span<const std::string> words);

  [[nodiscard]] bool flag(const std::string& name) const { return text(name) == "true"; }
  [[nodiscard]] std::optional<std::string> text(const std::string& name) const;
  [[nodiscard]] std::string required(const std::string& name) const;
  /// The values of a repeated operand. A config file separates them by commas.
  [[nodiscard]] std::vector<std::string> list(const std::string& name) const;
  [[nodiscard]] std::optional<std::uint64_t> count(const std::string& name) const;
  [[nodiscard]] std::uint64_t required_count(const std::string& name) const;

  /// `names` follow the order of Enum, and the first is the default.
  template <class Enum>
  [[nodiscard]] Enum choice(const std::string& name,
                            std::span<const std::string_view> names) const {
    return static_cast<Enum>(index_among(name, names));
  }

 private:
  [[nodiscard]] std::size_t index_among(const std::string& name,
                                        std::span<const std::string_view> names) const;

  std::string usage_;
  Settings settings_;
  std::vector<std::string> repeated_;  ///< from the command line
};

/// Adds an option's value, which for a flag may be true, yes, on, 1 or their opposites.
void add_setting(Settings& settings, const Option& option, std::string_view value);

/// The words as a shell would take them.
std::string quoted_for_shell(std::span<const std::string> words);

}  // namespace dualgraph::cli
