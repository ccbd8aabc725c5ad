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
  bool has_stages = false;
};

/// Throws InputError if there is no such shard.
ShardSplit split_for_shard(RegionSearch& search, const Network& network, Shard shard);

}  // namespace dualgraph
