// From patterns to ids, in rounds. If regions are taken in order, so are their neighbours across
// any one neuron. Each neuron therefore has a cursor, which seldom moves far.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "graph/distributed_graph.hpp"
#include "graph/incidences.hpp"

namespace dualgraph {

inline constexpr RegionId no_region = std::numeric_limits<RegionId>::max();

class RegionFinder {
 public:
  /// A region that is found is entered in `found` on its own rank, as the end of an edge.
  explicit RegionFinder(const DistributedGraph& graph, Incidences found = {});

  /// `neuron` chooses the cursor, so it matters for speed alone. The edge counts as a jump.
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
    std::vector<Word> words;         ///< each pattern, then the number of its cursor
    std::vector<std::size_t> slots;  ///< where the answers belong
  };

  /// There is one cursor for the flips of each neuron, and then one for the jumps of each.
  void look_up(SignView pattern, std::size_t cursor_number);
  std::optional<std::size_t> find_run(SignView pattern, Cursor& cursor) const;
  RegionId find_in_run(SignView pattern, const PlacedRun& run, std::size_t cursor_number);
  void pack_questions();
  void answer_others();
  void store_replies();

  const DistributedGraph& graph_;
  PatternList first_patterns_;
  PatternList patterns_;
  std::size_t neurons_;
  Incidences found_;
  std::vector<Cursor> cursors_;
  std::vector<RegionId> answers_;
  std::vector<Outbox> outboxes_;
  Parcels<Word> sent_;
  Parcels<Word> received_;
  SignVector target_;
};

}  // namespace dualgraph
