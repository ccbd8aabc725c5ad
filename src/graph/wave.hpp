// Breadth-first search, one level at a time. Each region of the frontier carries a value, whose
// meaning a rule gives. Values move along a whole bundle of edges at once, unless it starts outside
// the frontier or ends in finished regions. Those for other ranks go in rounds of bounded size.
//
// M. Then and others, "The More the Merrier: Efficient Multi-Source Graph Traversal", Proceedings
// of the VLDB Endowment 8(4), 2014.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "dualgraph/error.hpp"
#include "graph/adjacency.hpp"
#include "parallel/job.hpp"

namespace dualgraph {

/// Each bit is a search of its own. A wave takes three values for each region, so few searches get
/// a narrow type.
template <class Bits>
struct BitPerSet {
  using Value = Bits;

  static Value combine(Value left, Value right) { return left | right; }
  static Value closed_by(Value arrived) { return arrived; }
  static bool holds(Value value, Value bit) { return (value & bit) != 0; }
};
using FewSets = BitPerSet<std::uint16_t>;
using ManySets = BitPerSet<Word>;

/// One search, in which a region takes the highest label of those that reach it first.
struct HighestLabel {
  using Value = std::uint32_t;

  static Value combine(Value left, Value right) { return std::max(left, right); }
  static Value closed_by(Value /*arrived*/) { return std::numeric_limits<Value>::max(); }
  static bool holds(Value value, Value label) { return value == label; }
};

[[noreturn]] inline void refuse_unconnected() {
  throw InputError("the graph is damaged: it is not connected");
}

template <class Rule>
class Wave {
 public:
  using Value = typename Rule::Value;

  /// Collective. No value has a bit outside `used`. `advance` is called often with 0 steps, so that
  /// the job can be stopped.
  Wave(const Adjacency& graph, Value used, const Advance& advance)
      : graph_(graph), advance_(advance), live_(used) {
    graph.ranks().together([&] {
      states_.resize(tiles_.per_rank());
      values_.resize(states_.size() * tile_size);
      offers_.resize(values_.size());
      open_.resize(values_.size(), used);
      outboxes_.resize(graph.ranks().size());
    });
  }

  /// The region joins the frontier at the next `advance`, unless the value has been there.
  void add_source(RegionId region, Value value) {
    if (graph_.blocks().owns(region)) {
      const Slot slot = graph_.blocks().slot_of(region);
      offers_[slot] = Rule::combine(offers_[slot], value);
      touch(slot / tile_size, Word{1} << slot % tile_size);
    }
  }

  /// Ends the searches of all other bits.
  void keep_only(Value bits) { live_ &= bits; }
  /// Takes a region out of the frontier, so that nothing spreads from it.
  void halt_at(Slot slot) { values_[slot] = 0; }

  /// Collective. Goes to the next level, and returns whether any rank has a frontier there.
  bool advance() {
    const Team& ranks = graph_.ranks();
    for (std::span<const Tile> rest = frontier_; level_ >= 0;) {
      const std::size_t count = std::min(rest.size(), tiles_per_round);
      ranks.together([&] { spread_from(rest.first(count)); });
      ranks.exchange(sent_, received_);
      take_offers();
      rest = rest.subspan(count);
      if (ranks.max(rest.size()) == 0) {
        break;
      }
    }
    enter_next_level();
    return ranks.max(frontier_.size()) > 0;
  }

  [[nodiscard]] std::int32_t level() const { return level_; }
  /// What arrived at this level; 0 outside the frontier.
  [[nodiscard]] Value value_at(Slot slot) const { return values_[slot]; }

  /// Calls `visit(slot)` for this rank's part of the frontier, in ascending order.
  template <class Visit>
  void for_each_reached(const Visit& visit) const {
    for (const Tile tile : frontier_) {
      for_each_bit(states_[tile].frontier,
                   [&](std::size_t bit) { visit(static_cast<Slot>(tile * tile_size + bit)); });
    }
  }

 private:
  static constexpr std::size_t tiles_per_round = 1 << 12;

  /// Masks of a tile's regions.
  struct TileState {
    Word frontier = 0;
    Word touched = 0;            ///< may have an offer
    Word unfinished = ~Word{0};  ///< may still take a value
  };

  void touch(std::size_t tile, Word mask) {
    if (states_[tile].touched == 0) {
      touched_.push_back(static_cast<Tile>(tile));
    }
    states_[tile].touched |= mask;
  }

  /// Calls `offer` with the offers of the part's tile, unless all of the part is finished.
  template <class Offer>
  void offer_to(TilePart part, const Offer& offer) {
    const std::size_t tile = part.tile - tiles_.first_own();
    if (const Word wanted = part.mask & states_[tile].unfinished; wanted != 0) {
      offer(&offers_[tile * tile_size]);
      touch(tile, wanted);
    }
  }

  void spread_from(std::span<const Tile> tiles) {
    advance_(0);
    for (const Tile tile : tiles) {
      const Word frontier = states_[tile].frontier;
      const Value* const values = &values_[tile * tile_size];
      graph_.for_each_bundle(tile, [&](Word near, TilePart far) {
        if ((near & frontier) == 0) {
          return;
        }
        if (!tiles_.owns(far.tile)) {
          post(values, near, far);
          return;
        }
        offer_to(far, [&](Value* offers) {
          for_each_match(near, far.mask, [&](std::size_t from, std::size_t to) {
            offers[to] = Rule::combine(offers[to], values[from]);
          });
        });
      });
    }
    sent_.items.clear();
    sent_.counts.clear();
    for (std::vector<Word>& outbox : outboxes_) {
      sent_.items.insert(sent_.items.end(), outbox.begin(), outbox.end());
      sent_.counts.push_back(outbox.size());
      // Over many rounds, every outbox would keep the memory of its fullest.
      outbox = std::vector<Word>();
    }
  }

  /// A message is the far tile, its mask, and a value for each bit of that.
  void post(const Value* values, Word near, TilePart far) {
    std::vector<Word>& outbox = outboxes_[tiles_.owner(far.tile)];
    outbox.insert(outbox.end(), {far.tile, far.mask});
    for_each_bit(near, [&](std::size_t from) { outbox.push_back(values[from]); });
  }

  void take_offers() {
    for (SignView rest = received_.items; !rest.empty();) {
      const TilePart part{static_cast<Tile>(rest[0]), rest[1]};
      offer_to(part, [&](Value* offers) {
        auto value = rest.begin() + 2;
        for_each_bit(part.mask, [&](std::size_t to) {
          offers[to] = Rule::combine(offers[to], static_cast<Value>(*value++));
        });
      });
      rest = rest.subspan(2 + std::popcount(part.mask));
    }
  }

  void enter_next_level() {
    for (const Tile tile : frontier_) {
      for_each_bit(std::exchange(states_[tile].frontier, 0),
                   [&](std::size_t bit) { values_[tile * tile_size + bit] = 0; });
    }
    frontier_.clear();
    std::ranges::sort(touched_);
    for (const Tile tile : touched_) {
      accept_offers(tile);
      if (states_[tile].frontier != 0) {
        frontier_.push_back(tile);
      }
    }
    touched_.clear();
    ++level_;
  }

  /// The offers at a finished region are never read, so they need not be cleared.
  void accept_offers(Tile tile) {
    TileState& state = states_[tile];
    Word reached = 0;
    Word finished = 0;
    for_each_bit(std::exchange(state.touched, 0) & state.unfinished, [&](std::size_t bit) {
      const std::size_t slot = tile * tile_size + bit;
      const Value open = open_[slot] & live_;
      const Value fresh = values_[slot] = std::exchange(offers_[slot], 0) & open;
      open_[slot] = fresh != 0 ? open & ~Rule::closed_by(fresh) : open;
      reached |= Word{fresh != 0} << bit;
      finished |= Word{open_[slot] == 0} << bit;
    });
    state.frontier = reached;
    state.unfinished &= ~finished;
  }

  const Adjacency& graph_;
  const Tiles tiles_ = graph_.tiles();
  const Advance& advance_;
  Value live_;
  std::vector<TileState> states_;
  std::vector<Value> values_;
  std::vector<Value> offers_;  ///< for the next level
  std::vector<Value> open_;    ///< the bits that may still arrive
  // These two list tiles of this rank, counted from 0.
  std::vector<Tile> frontier_;
  std::vector<Tile> touched_;
  std::vector<std::vector<Word>> outboxes_;
  Parcels<Word> sent_;
  Parcels<Word> received_;
  std::int32_t level_ = -1;
};

/// Collective. The bits that are set on any rank.
inline Word bits_of_any_rank(const Team& ranks, Word own) {
  Word all = 0;
  for (const Word bits : ranks.gather(own)) {
    all |= bits;
  }
  return all;
}

}  // namespace dualgraph
