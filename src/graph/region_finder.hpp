// From patterns to ids, in rounds. If regions are taken in order, so are their neighbours across
// any one neuron. Each neuron therefore has a cursor, which seldom moves far.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "graph/distributed_graph.hpp"

namespace dualgraph {

inline constexpr RegionId no_region = std::numeric_limits<RegionId>::max();

class RegionFinder {
 public:
  /// `times_found` is empty, or has a counter for each region of this rank's store.
  explicit RegionFinder(const DistributedGraph& graph, std::span<std::uint32_t> times_found = {});

  /// `neuron` chooses the cursor, so it matters for speed alone.
  void ask(SignView pattern, std::size_t neuron);
  /// Asks for the patterns that differ from this one in one of these neurons, the last first.
  void ask_for_flips(SignView pattern, std::span<const std::uint32_t> neurons);
  [[nodiscard]] std::size_t questions() const { return answers_.size(); }

  /// Collective. Ends a round with an id or `no_region` for each question, in order.
  void answer(std::vector<RegionId>& ids);

 private:
  struct Cursor {
    std::size_t run = 0;
    std::size_t index = 0;
  };

  /// The questions for one other rank.
  struct Outbox {
    std::vector<Word> words;         ///< each pattern, then its neuron
    std::vector<std::size_t> slots;  ///< where the answers belong
  };

  void look_up(SignView pattern, std::size_t neuron);
  const PlacedRun* find_run(SignView pattern, Cursor& cursor) const;
  RegionId find_in_run(SignView pattern, const PlacedRun& run, Cursor& cursor);
  void pack_questions();
  void answer_others();
  void file_replies();

  const DistributedGraph& graph_;
  PatternList first_patterns_;
  PatternList patterns_;
  std::span<std::uint32_t> times_found_;
  std::vector<Cursor> cursors_;
  std::vector<RegionId> answers_;
  std::vector<Outbox> outboxes_;
  Parcels<Word> sent_;
  Parcels<Word> received_;
  SignVector target_;
};

}  // namespace dualgraph
