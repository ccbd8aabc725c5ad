#include "commands/options/shard_option.hpp"

#include <fmt/format.h>

#include <charconv>

#include "commands/invocation.hpp"
#include "core/text.hpp"

namespace dualgraph::commands {

std::optional<Shard> shard_option(const Arguments& arguments) {
  if (!arguments.has("shard")) {
    return std::nullopt;
  }
  const auto* text = arguments.held<std::string>("shard");
  if (text == nullptr) {
    const std::vector<std::int64_t> pair = arguments.integers("shard");
    if (pair.size() != 2 || pair[0] < 0 || pair[1] < 0) {
      arguments.refuse("shard", "two ints (I, N) from 0 up");
    }
    return Shard{static_cast<std::size_t>(pair[0]), static_cast<std::size_t>(pair[1])};
  }
  const auto read = [](std::string_view digits, std::size_t& number) {
    const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), number);
    return stop == digits.end() && error == std::errc();
  };
  const std::vector<std::string_view> parts = split(*text, '/');
  Shard shard;
  if (parts.size() != 2 || !read(parts[0], shard.index) || !read(parts[1], shard.count)) {
    arguments.refuse("shard", "I/N, such as 0/64");
  }
  return shard;
}

void report_shard(Report& report, std::optional<Shard> shard) {
  if (shard) {
    report.set("shard", shard->index);
    report.set("shards", shard->count);
    report.line("shard", fmt::format("{}/{}", shard->index, shard->count));
  }
}

}  // namespace dualgraph::commands
