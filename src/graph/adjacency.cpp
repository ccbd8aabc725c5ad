#include "graph/adjacency.hpp"

#include <limits>
#include <numeric>
#include <utility>

#include "dualgraph/error.hpp"
#include "parallel/delivery.hpp"

namespace dualgraph {
namespace {

void require_32_bits(std::uint64_t count) {
  if (count > std::numeric_limits<std::uint32_t>::max() - tile_size) {
    throw InputError(
        "the graph is too large to search on so few ranks; use more ranks or `threads`");
  }
}

}  // namespace

Tiles::Tiles(const Team& ranks, std::uint64_t regions)
    : blocks_(ranks, regions),
      per_rank_(static_cast<Tile>((blocks_.length() + tile_size - 1) / tile_size)),
      first_own_(per_rank_ * ranks.rank()) {
  require_32_bits(blocks_.length());
  require_32_bits(std::uint64_t{per_rank_} * ranks.size());
}

Adjacency::Adjacency(const Team& ranks, OwnEdges edges, bool is_connected)
    : ranks_(&ranks),
      tiles_(edges.tiles_),
      is_connected_(is_connected),
      bundles_(std::move(edges.bundles_)),
      rising_(std::move(edges.starts_)) {
  ranks.together([&] { rising_.resize(tiles_.per_rank() + 1, bundles_.size()); });
  const std::vector<Tile> tiles_of_received = share_crossing_bundles();
  ranks.together([&] { index_by_higher(tiles_of_received); });
}

/// Collective. The owner of a bundle's higher tile must have it too. Returns that tile for each
/// bundle that came here.
std::vector<Tile> Adjacency::share_crossing_bundles() {
  constexpr std::size_t bundles_per_round = std::size_t{1} << 18;
  struct Crossing {
    Bundle bundle;
    Tile higher;
  };
  std::vector<Tile> received;
  for (std::size_t tile = 0; ranks_->max(tiles_.per_rank() - tile) > 0;) {
    std::vector<Crossing> crossings;
    ranks_->together([&] {
      for (; tile < tiles_.per_rank() && crossings.size() < bundles_per_round; ++tile) {
        for (std::size_t index = rising_[tile]; index < rising_[tile + 1]; ++index) {
          const Bundle& bundle = bundles_.items()[index];
          if (const Tile higher = far_tile(tile, bundle); !tiles_.owns(higher)) {
            crossings.push_back({bundle, higher});
          }
        }
      }
    });
    crossings = deliver(*ranks_, std::move(crossings), 1,
                        [&](auto crossing) { return tiles_.owner(crossing[0].higher); });
    ranks_->together([&] {
      for (const Crossing& crossing : crossings) {
        bundles_.extend(1)[0] = crossing.bundle;
        received.push_back(crossing.higher);
      }
    });
  }
  return received;
}

void Adjacency::index_by_higher(std::span<const Tile> tiles_of_received) {
  require_32_bits(bundles_.size());
  const auto for_each_ending_here = [&](const auto& visit) {
    std::uint32_t index = 0;
    for (std::size_t tile = 0; tile < tiles_.per_rank(); ++tile) {
      for (; index < rising_[tile + 1]; ++index) {
        if (const Tile higher = far_tile(tile, bundles_.items()[index]); tiles_.owns(higher)) {
          visit(higher - tiles_.first_own(), index);
        }
      }
    }
    for (const Tile higher : tiles_of_received) {
      visit(higher - tiles_.first_own(), index++);
    }
  };
  // While the index is filled, entry i + 1 runs from the start of tile i to its end.
  falling_.assign(tiles_.per_rank() + 2, 0);
  for_each_ending_here([&](Tile tile, std::uint32_t /*index*/) { ++falling_[tile + 2]; });
  std::partial_sum(falling_.begin(), falling_.end(), falling_.begin());
  by_higher_.resize(falling_.back());
  for_each_ending_here(
      [&](Tile tile, std::uint32_t index) { by_higher_[falling_[tile + 1]++] = index; });
}

std::vector<RegionId> Adjacency::neighbours(Slot slot) const {
  std::vector<RegionId> found;
  const Word bit = Word{1} << slot % tile_size;
  for_each_bundle(slot / tile_size, [&](Word near, TilePart far) {
    for_each_match((near & bit) != 0 ? near : 0, far.mask, [&](std::size_t from, std::size_t to) {
      if (from == slot % tile_size) {
        found.push_back(tiles_.first_id(far.tile) + to);
      }
    });
  });
  return found;
}

}  // namespace dualgraph
