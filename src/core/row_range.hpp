#pragma once

#include <cstdint>
#include <span>

namespace dualgraph {

/// Consecutive rows of a dataset.
struct RowRange {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

inline std::uint64_t rows_in(std::span<const RowRange> ranges) {
  std::uint64_t rows = 0;
  for (const RowRange& range : ranges) {
    rows += range.count;
  }
  return rows;
}

}  // namespace dualgraph
