#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace dualgraph {

/// Consecutive rows of a dataset.
struct RowRange {
  std::uint64_t first = 0;
  std::uint64_t count = 0;

  [[nodiscard]] bool holds(std::uint64_t row) const { return row >= first && row - first < count; }
};

inline std::uint64_t rows_in(std::span<const RowRange> ranges) {
  std::uint64_t rows = 0;
  for (const RowRange& range : ranges) {
    rows += range.count;
  }
  return rows;
}

/// Lengthens the last range if the new one follows it.
inline void append_range(std::vector<RowRange>& ranges, RowRange range) {
  if (!ranges.empty() && ranges.back().first + ranges.back().count == range.first) {
    ranges.back().count += range.count;
  } else if (range.count > 0) {
    ranges.push_back(range);
  }
}

/// Rows of equal length that one rank has computed, by their number.
template <class Value>
using RowMap = std::map<std::uint64_t, std::vector<Value>>;

}  // namespace dualgraph
