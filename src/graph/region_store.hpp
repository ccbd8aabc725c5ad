#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/growing_array.hpp"
#include "enumeration/cell.hpp"
#include "graph/neighbour_log.hpp"
#include "graph/pattern_list.hpp"

namespace dualgraph {

inline std::size_t edge_count(const Neighbours& neighbours, std::size_t words) {
  return neighbours.flips.size() +
         (neighbours.patterns.empty() ? 0 : neighbours.patterns.size() / words);
}

/// Regions that are consecutive both in a store and in the whole graph.
struct Run {
  std::uint64_t first_index = 0;  ///< in the store
  std::uint64_t log_offset = 0;
  std::uint64_t regions = 0;
  std::uint64_t edges = 0;  ///< from these regions to later ones

  [[nodiscard]] std::uint64_t end_index() const { return first_index + regions; }
};

/// The regions that one rank has found. Runs may come in any order.
class RegionStore {
 public:
  /// A budget must outlive the store.
  explicit RegionStore(std::size_t neurons, MemoryBudget* budget = nullptr)
      : neurons_(neurons), budget_(budget), patterns_(budget), log_(neurons, budget) {}

  /// The next region, if there is one, starts a run.
  void end_run() { is_in_run_ = false; }

  /// Throws Error unless `pattern` comes after the last one of its run.
  void add(SignView pattern, const Neighbours& neighbours);
  /// For a store whose neighbours are never read.
  void add(SignView pattern);
  /// A whole run, as it lay in another store.
  void add_run(SignView patterns, std::span<const std::uint8_t> records, std::uint64_t edges);

  [[nodiscard]] std::size_t neurons() const { return neurons_; }
  [[nodiscard]] std::size_t words() const { return words_for(neurons_); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<const Run> runs() const { return runs_; }
  [[nodiscard]] PatternList patterns() const { return {patterns_.items(), words()}; }
  [[nodiscard]] const NeighbourLog& log() const { return log_; }
  [[nodiscard]] SignView pattern_words(std::size_t first, std::size_t count) const {
    return patterns_.items().subspan(first * words(), count * words());
  }
  [[nodiscard]] MemoryBudget* budget() const { return budget_; }
  /// A pass over the store calls this as it goes, so that spilled pages do not pile up in memory.
  void drop_pages() const;

 private:
  std::size_t neurons_;
  MemoryBudget* budget_;
  std::size_t size_ = 0;
  GrowingArray<Word> patterns_;
  NeighbourLog log_;
  std::vector<Run> runs_;
  bool is_in_run_ = false;
};

}  // namespace dualgraph
