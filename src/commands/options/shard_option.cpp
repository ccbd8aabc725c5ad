#include "commands/options/shard_option.hpp"

#include <fmt/format.h>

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
  const std::vector<std::string_view> parts = split(*text, '/');
  const auto index = parts.size() == 2 ? parse_whole_number(parts[0]) : std::nullopt;
  const auto count = parts.size() == 2 ? parse_whole_number(parts[1]) : std::nullopt;
  if (!index || !count) {
    arguments.refuse("shard", "I/N, such as 0/64");
  }
  return Shard{*index, *count};
}

void report_shard(Report& report, std::optional<Shard> shard) {
  if (shard) {
    report.set("shard", shard->index);
    report.set("shards", shard->count);
    report.line("shard", fmt::format("{}/{}", shard->index, shard->count));
  }
}

}  // namespace dualgraph::commands
