#pragma once

#include <cstdint>
#include <vector>

#include "dualgraph/build_types.hpp"
#include "search/search.hpp"

namespace dualgraph {

struct ShardSplit {
  std::vector<Prefix> prefixes;  ///< of one shard; they may reach beyond the first layer
  /// Of the first prefixes that are dealt, which depend only on the regions and on the shards'
  /// number.
  std::uint64_t checksum = 0;
};

/// Up to this many shards are dealt their prefixes at once, as in every release.
constexpr bool is_dealt_in_stages(Shard shard) {
  return shard.count > 64;
}

/// Throws InputError if there is no such shard.
ShardSplit split_for_shard(RegionSearch& search, const Network& network, Shard shard);

}  // namespace dualgraph
