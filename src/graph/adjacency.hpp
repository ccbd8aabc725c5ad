// The edges of a graph, for searching. Each rank cuts its block of regions into tiles of 64.
//
// Flipping one neuron keeps the order of the patterns. So the edges across a neuron that join two
// tiles need only two masks: the i-th region of one is joined to the i-th region of the other. Such
// a bundle often holds dozens of edges. An edge that fits no bundle starts one of its own.
#pragma once

#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/growing_array.hpp"
#include "graph/blocks.hpp"
#include "parallel/team.hpp"

namespace dualgraph {

/// Numbered over all ranks. Bit i of a mask, from the lowest, is the tile's i-th region.
using Tile = std::uint32_t;
inline constexpr std::size_t tile_size = word_bits;

class Tiles {
 public:
  /// Throws InputError if a rank would own more than 2^32 regions.
  Tiles(const Team& ranks, std::uint64_t regions);

  [[nodiscard]] const Blocks& blocks() const { return blocks_; }
  /// Each rank has this many, of which the last may be empty.
  [[nodiscard]] std::size_t per_rank() const { return per_rank_; }
  [[nodiscard]] Tile first_own() const { return first_own_; }
  [[nodiscard]] bool owns(Tile tile) const { return tile - first_own_ < per_rank_; }
  [[nodiscard]] std::size_t owner(Tile tile) const { return tile / per_rank_; }

  /// 64 times the region's tile, plus its bit.
  [[nodiscard]] std::uint64_t place_of(RegionId region) const {
    return blocks_.owns(region)
               ? first_own_ * tile_size + blocks_.slot_of(region)
               : blocks_.owner(region) * per_rank_ * tile_size + region % blocks_.length();
  }
  [[nodiscard]] RegionId first_id(Tile tile) const {
    return owner(tile) * blocks_.length() + tile % per_rank_ * tile_size;
  }

 private:
  Blocks blocks_;
  Tile per_rank_;
  Tile first_own_;
};

/// Some regions of one tile.
struct TilePart {
  Tile tile;
  Word mask;
};

/// Calls `visit` with the index of each set bit, from the lowest.
template <class Visit>
void for_each_bit(Word mask, const Visit& visit) {
  for (; mask != 0; mask &= mask - 1) {
    visit(static_cast<std::size_t>(std::countr_zero(mask)));
  }
}

/// Calls `visit` with the two bits of each edge of a bundle.
template <class Visit>
void for_each_match(Word near, Word far, const Visit& visit) {
  for (; near != 0; near &= near - 1, far &= far - 1) {
    visit(static_cast<std::size_t>(std::countr_zero(near)),
          static_cast<std::size_t>(std::countr_zero(far)));
  }
}

// Bundles are most of a loaded graph, so they have no padding.
#pragma pack(push, 4)
struct Bundle {
  Word lower_mask;
  Word higher_mask;
  Tile link;  ///< the exclusive or of its two tiles, so that each gives the other
};
#pragma pack(pop)

/// The edges whose lower end this rank owns.
class OwnEdges {
 public:
  OwnEdges(const Tiles& tiles, std::size_t neurons) : tiles_(tiles), latest_(neurons + 1) {}

  /// The lower ends must ascend. `neuron` chooses the bundle, so it matters for size alone.
  void add(RegionId lower, RegionId higher, std::size_t neuron) {
    assert(tiles_.blocks().owns(lower));
    const Slot from = tiles_.blocks().slot_of(lower);
    const std::uint64_t to = tiles_.place_of(higher);
    while (starts_.size() <= from / tile_size) {
      starts_.push_back(bundles_.size());
    }
    const Bundle edge{Word{1} << from % tile_size, Word{1} << to % tile_size,
                      static_cast<Tile>((tiles_.first_own() + from / tile_size) ^ to / tile_size)};
    if (latest_[neuron] > starts_.back()) {
      // A bit is greater than a mask if it comes after all of the mask's.
      if (Bundle& open = bundles_.writable_items()[latest_[neuron] - 1];
          open.link == edge.link && open.lower_mask < edge.lower_mask &&
          open.higher_mask < edge.higher_mask) {
        open.lower_mask |= edge.lower_mask;
        open.higher_mask |= edge.higher_mask;
        return;
      }
    }
    bundles_.extend(1)[0] = edge;
    latest_[neuron] = bundles_.size();
  }

 private:
  friend class Adjacency;

  Tiles tiles_;
  GrowingArray<Bundle> bundles_;
  std::vector<std::size_t> starts_;  ///< of each tile's bundles, up to the tile in hand
  std::vector<std::size_t> latest_;  ///< by neuron: its last bundle, counted from 1
};

class Adjacency {
 public:
  /// With its place in the index of its higher tile.
  static constexpr std::size_t bytes_per_bundle = sizeof(Bundle) + sizeof(std::uint32_t);

  /// Collective. `ranks` must outlive this. Throws InputError if a rank has over 2^32 bundles.
  Adjacency(const Team& ranks, OwnEdges edges, bool is_connected = true);

  /// Whether the graph should be connected, so that a search may call it damaged if it is not.
  [[nodiscard]] bool is_connected() const { return is_connected_; }
  [[nodiscard]] const Team& ranks() const { return *ranks_; }
  [[nodiscard]] const Tiles& tiles() const { return tiles_; }
  [[nodiscard]] const Blocks& blocks() const { return tiles_.blocks(); }

  /// Calls `visit(mask in the tile, far part)` for the bundles that lead to later regions from this
  /// rank's tile number `own`, counted from 0.
  template <class Visit>
  void for_each_rising(std::size_t own, const Visit& visit) const {
    for (const Bundle& bundle :
         bundles_.items().subspan(rising_[own], rising_[own + 1] - rising_[own])) {
      visit(bundle.lower_mask, TilePart{far_tile(own, bundle), bundle.higher_mask});
    }
  }

  /// The same in both directions.
  template <class Visit>
  void for_each_bundle(std::size_t own, const Visit& visit) const {
    for_each_rising(own, visit);
    const std::span<const Bundle> bundles = bundles_.items();
    for (const std::uint32_t index :
         std::span(by_higher_).subspan(falling_[own], falling_[own + 1] - falling_[own])) {
      const Bundle& bundle = bundles[index];
      visit(bundle.higher_mask, TilePart{far_tile(own, bundle), bundle.lower_mask});
    }
  }

  /// They come in no particular order.
  [[nodiscard]] std::vector<RegionId> neighbours(Slot slot) const;

 private:
  [[nodiscard]] Tile far_tile(std::size_t own, const Bundle& bundle) const {
    return static_cast<Tile>(tiles_.first_own() + own) ^ bundle.link;
  }
  std::vector<Tile> share_crossing_bundles();
  void index_by_higher(std::span<const Tile> tiles_of_received);

  const Team* ranks_;
  Tiles tiles_;
  bool is_connected_;
  /// Those whose lower tile is this rank's, in its order; then those that other ranks' lead here.
  GrowingArray<Bundle> bundles_;
  std::vector<std::uint32_t> by_higher_;  ///< those whose higher tile is this rank's, in its order
  std::vector<std::size_t> rising_;       ///< where each tile starts in `bundles_`
  std::vector<std::uint32_t> falling_;    ///< and in `by_higher_`
};

}  // namespace dualgraph
