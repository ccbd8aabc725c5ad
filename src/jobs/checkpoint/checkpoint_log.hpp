// A file of a checkpoint, to which one rank appends parts. In 64-bit words, a part is:
//
//   its heading: regions, edges, words of patterns, bytes of neighbours, their checksum, the range
//   the checksum of the heading
//   the patterns and the neighbours, as they lie in a RegionStore
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "enumeration/pattern_range.hpp"
#include "system/output_file.hpp"

namespace dualgraph {

/// Stands for all the regions in a range. A part does not depend on any other part.
struct PartHeading {
  std::uint64_t regions = 0;
  std::uint64_t edges = 0;
  std::uint64_t pattern_words = 0;  ///< 0 if the regions were only counted
  std::uint64_t neighbour_bytes = 0;
  std::uint64_t checksum = 0;
  PatternRange range;

  /// How many words it takes, if a pattern takes `words`.
  static std::size_t size_for(std::size_t words) { return 5 + 2 * (1 + words); }
  static PartHeading from_words(std::span<const Word> words);
  void append_to(std::vector<Word>& words) const;
};

struct PartContents {
  std::vector<Word> patterns;
  std::vector<std::uint8_t> neighbours;
};

/// Failures throw Error with the cause alone, and leave the earlier parts as they were.
class LogWriter {
 public:
  /// `file` must not exist.
  explicit LogWriter(const std::filesystem::path& file);

  /// Fills in the heading's sizes and checksum. The part then outlives the process.
  void append(PartHeading heading, SignView patterns, std::span<const std::uint8_t> neighbours);
  /// Waits until the parts are on the disk, so that they survive a crash of the machine.
  void sync() const { file_.sync(); }

 private:
  Descriptor file_;
  std::uint64_t size_ = 0;
};

class LogReader {
 public:
  struct Entry {
    PartHeading heading;
    std::uint64_t offset = 0;  ///< of the contents
  };

  explicit LogReader(const std::filesystem::path& file);

  /// The undamaged parts, for patterns of that many words. Adds the others to `damaged`. A damaged
  /// heading hides what follows it.
  std::vector<Entry> scan(std::size_t words, std::uint64_t& damaged) const;
  /// False if the contents are damaged.
  bool read(const Entry& entry, PartContents& contents) const;

 private:
  Descriptor file_;
  std::uint64_t size_;
};

}  // namespace dualgraph
