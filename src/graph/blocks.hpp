#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/row_range.hpp"
#include "graph/distributed_graph.hpp"
#include "parallel/team.hpp"

namespace dualgraph {

/// A region's place in its rank's block.
using Slot = std::uint32_t;

/// Which rank owns which ids. The blocks follow each other in the order of the ranks.
class Blocks {
 public:
  Blocks(const Team& ranks, std::uint64_t regions)
      : length_(regions / ranks.size() + 1),
        first_(std::min(regions, length_ * ranks.rank())),
        count_(std::min(length_, regions - first_)) {}

  /// That of every block but the last few.
  [[nodiscard]] std::uint64_t length() const { return length_; }
  [[nodiscard]] RowRange own() const { return {first_, count_}; }
  [[nodiscard]] bool owns(RegionId region) const { return region - first_ < count_; }
  [[nodiscard]] std::size_t owner(RegionId region) const { return region / length_; }
  /// The region must be one that this rank owns.
  [[nodiscard]] Slot slot_of(RegionId region) const { return static_cast<Slot>(region - first_); }
  [[nodiscard]] RegionId id_of(Slot slot) const { return first_ + slot; }

 private:
  std::uint64_t length_;
  RegionId first_;
  std::uint64_t count_;
};

}  // namespace dualgraph
