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
        "the graph is too large to search on so few ranks: each can hold 2^32 regions, and all "
        "2^38");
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
      bundles_(std::move(edges.bundles_)) {
  // The owner of a bundle's higher tile must have it too. Rounds keep the copies few.
  constexpr std::size_t bundles_per_round = std::size_t{1} << 20;
  const std::size_t own = bundles_.size();
  for (std::size_t next = 0; ranks.max(own - next) > 0;) {
    std::vector<Bundle> crossing;
    ranks.together([&] {
      for (; next < own && crossing.size() < bundles_per_round; ++next) {
        if (!tiles_.owns(bundles_.items()[next].higher)) {
          crossing.push_back(bundles_.items()[next]);
        }
      }
    });
    crossing = deliver(ranks, std::move(crossing), 1,
                       [&](auto bundle) { return tiles_.owner(bundle[0].higher); });
    ranks.together([&] { bundles_.append(crossing); });
  }
  ranks.together([&] { index_bundles(); });
}

void Adjacency::index_bundles() {
  require_32_bits(bundles_.size());
  rising_.assign(tiles_.per_rank() + 1, 0);
  // While the index is filled, entry i + 1 runs from the start of tile i to its end.
  falling_.assign(tiles_.per_rank() + 2, 0);
  for (const Bundle& bundle : bundles_.items()) {
    if (tiles_.owns(bundle.lower)) {
      ++rising_[bundle.lower - tiles_.first_own() + 1];
    }
    if (tiles_.owns(bundle.higher)) {
      ++falling_[bundle.higher - tiles_.first_own() + 2];
    }
  }
  std::partial_sum(rising_.begin(), rising_.end(), rising_.begin());
  std::partial_sum(falling_.begin(), falling_.end(), falling_.begin());
  by_higher_.resize(falling_.back());
  for (std::uint32_t index = 0; index < bundles_.size(); ++index) {
    if (const Tile higher = bundles_.items()[index].higher; tiles_.owns(higher)) {
      by_higher_[falling_[higher - tiles_.first_own() + 1]++] = index;
    }
  }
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
