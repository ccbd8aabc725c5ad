// The neighbours of one region after another, as bytes. A record is:
//
//   2 * (number of flips) + (1 if there are whole patterns)
//   the flips: a packed mask of all neurons, or the gaps between them if that is shorter
//   if there are whole patterns: their number of words, then the words. If they are nearly the
//     region's own: 0, their number, and for each the number of its differing bits and
//     the gaps between them
//
// Numbers take 7 bits a byte, low bits first, so most take one byte.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/growing_array.hpp"
#include "enumeration/cell.hpp"

namespace dualgraph {

class NeighbourLog {
 public:
  explicit NeighbourLog(std::size_t neurons, MemoryBudget* budget = nullptr)
      : mask_bytes_(bytes_for(neurons)), bytes_(budget) {}

  /// Throws Error unless the flips ascend.
  void append(SignView pattern, const Neighbours& neighbours);
  /// Whole records, from the `bytes` of another log.
  void append_records(std::span<const std::uint8_t> records) { bytes_.append(records); }

  /// Reads the record at `offset`, and returns the offset of the next.
  std::size_t read(std::size_t offset, SignView pattern, Neighbours& neighbours) const;

  /// The offset of the next record to be appended.
  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  [[nodiscard]] std::span<const std::uint8_t> bytes() const { return bytes_.items(); }

 private:
  [[nodiscard]] bool prefers_mask(std::size_t flips) const { return flips >= mask_bytes_; }
  void append_patterns(SignView own, std::span<const Word> patterns);
  void read_patterns(std::size_t& offset, SignView own, std::vector<Word>& patterns) const;
  void append_number(std::uint64_t number);
  std::uint64_t read_number(std::size_t& offset) const;

  std::size_t mask_bytes_;
  GrowingArray<std::uint8_t> bytes_;
  std::vector<std::uint64_t> differences_;
};

}  // namespace dualgraph
