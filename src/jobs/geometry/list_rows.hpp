// Some of a rank's `RaggedLists`, as they go into a file.
#pragma once

#include <string>
#include <vector>

#include "graph/ragged_lists.hpp"
#include "results/result_writer.hpp"

namespace dualgraph {

class ListRows {
 public:
  /// Lists must come in the order of their rows.
  void add(const RaggedLists& lists, std::size_t index, std::uint64_t row) {
    const RowRange place = lists.place_of(index);
    append_range(items_, place);
    if (row == 0) {
      add_offset(0, 0);
    }
    add_offset(row + 1, place.first + place.count);
  }
  /// Adds the first offset, which is 0. One rank must call this if no rank has a list.
  void add_none() { add_offset(0, 0); }

  /// The rows of the lists' items.
  [[nodiscard]] std::span<const RowRange> items() const { return items_; }
  /// Collective.
  void write_offsets(ResultWriter& writer, const std::string& group) const {
    writer.write(group + "/offsets", offset_rows_, offsets_);
  }

 private:
  void add_offset(std::uint64_t row, std::uint64_t offset) {
    append_range(offset_rows_, {row, 1});
    offsets_.push_back(offset);
  }

  std::vector<RowRange> items_;
  std::vector<RowRange> offset_rows_;
  std::vector<std::uint64_t> offsets_;
};

}  // namespace dualgraph
