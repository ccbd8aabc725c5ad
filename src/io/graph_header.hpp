#pragma once

#include <cstdint>
#include <string>

#include "dualgraph/build.hpp"

namespace dualgraph {

/// What a graph file says about itself.
struct GraphHeader {
  std::uint64_t regions = 0;
  std::uint64_t edges = 0;
  EdgeMode edge_mode = EdgeMode::exact;
  bool complete = true;  ///< false for a shard or a neighbourhood
  std::string command_line;

  bool operator==(const GraphHeader&) const = default;
};

/// Whether /edges/pairs has 64 bits.
constexpr bool needs_wide_ids(std::uint64_t regions) {
  return regions > std::uint64_t{1} << 32;
}

}  // namespace dualgraph
