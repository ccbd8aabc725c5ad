#pragma once

#include <cstdint>

namespace dualgraph {

/// Consecutive rows of a dataset.
struct RowRange {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

}  // namespace dualgraph
