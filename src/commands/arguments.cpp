#include "commands/arguments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "core/text.hpp"
#include "io/data/data_options.hpp"

namespace dualgraph::commands {

std::string in_message(std::string name) {
  std::ranges::replace(name, '-', '_');
  return "`" + name + "`";
}

std::optional<std::uint64_t> parse_whole_number(std::string_view digits) {
  std::uint64_t value = 0;
  const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), value);
  return stop == digits.end() && error == std::errc() ? std::optional(value) : std::nullopt;
}

Arguments::Arguments(const Command& command)
    : usage_(fmt::format("dualgraph {} {}", command.name, command.usage)) {}

void Arguments::require(const std::string& name) const {
  if (!has(name)) {
    throw InputError(fmt::format("no {} was given; usage: {}", name, usage_));
  }
}

void Arguments::refuse(const std::string& name, std::string_view expected) const {
  throw WrongType(
      fmt::format("{} needs {}, not {}", in_message(name), expected, given_.at(name).shown));
}

const std::string* Arguments::word(const std::string& name) const {
  return has(name) && given_.at(name).is_word ? held<std::string>(name) : nullptr;
}

bool Arguments::flag(const std::string& name) const {
  if (const std::string* spelled = word(name)) {
    return *spelled == "true";
  }
  if (has(name) && held<bool>(name) == nullptr) {
    refuse(name, "a bool");
  }
  return has(name) && *held<bool>(name);
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  if (has(name) && held<std::string>(name) == nullptr) {
    refuse(name, "a string");
  }
  return has(name) ? std::optional(*held<std::string>(name)) : std::nullopt;
}

std::string Arguments::required(const std::string& name) const {
  require(name);
  return *text(name);
}

std::optional<std::uint64_t> Arguments::count(const std::string& name) const {
  if (!has(name)) {
    return std::nullopt;
  }
  if (const auto* number = held<std::uint64_t>(name)) {
    return *number;
  }
  if (const std::string* digits = word(name)) {
    if (const std::optional<std::uint64_t> value = parse_whole_number(*digits)) {
      return value;
    }
  }
  refuse(name, word(name) != nullptr ? "a whole number from 0 up" : "an int from 0 up");
}

std::uint64_t Arguments::required_count(const std::string& name) const {
  require(name);
  return *count(name);
}

std::optional<double> Arguments::real(const std::string& name, std::string_view expected,
                                      bool (*is_allowed)(double)) const {
  std::optional<double> value;
  if (const std::string* digits = word(name)) {
    value = parse_double(*digits);
  } else if (const auto* number = held<double>(name)) {
    value = *number;
  } else if (const auto* whole = held<std::uint64_t>(name)) {
    value = static_cast<double>(*whole);
  }
  if (has(name) && !(value && is_allowed(*value))) {
    refuse(name, expected);
  }
  return value;
}

std::vector<std::int64_t> Arguments::integers(const std::string& name) const {
  require(name);
  if (const std::string* list = word(name)) {
    return parse_integers(name, *list);
  }
  if (held<std::vector<std::int64_t>>(name) == nullptr) {
    refuse(name, "a sequence of ints");
  }
  return *held<std::vector<std::int64_t>>(name);
}

std::size_t Arguments::index_among(const std::string& name,
                                   std::span<const std::string_view> names) const {
  std::string chosen(has(name) ? "" : names[0]);
  if (const auto* spelled = held<std::string>(name)) {
    chosen = *spelled;
  } else if (const auto* number = held<std::uint64_t>(name)) {
    chosen = std::to_string(*number);
  }
  if (const auto found = std::ranges::find(names, chosen); found != names.end()) {
    return found - names.begin();
  }
  throw WrongType(fmt::format("{} must be one of {}, not {}", in_message(name),
                              fmt::join(names, ", "), given_.at(name).shown));
}

}  // namespace dualgraph::commands
