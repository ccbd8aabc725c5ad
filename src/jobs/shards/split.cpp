// Prefixes differ widely in size, and the sizes follow patterns. So a shard takes many of them:
// from each N consecutive prefixes one, chosen at random with a fixed seed.
//
// Among many shards, listing the prefixes of all would take longer than one's search. They are then
// dealt in stages: first to a few groups of shards, and a group's are refined and dealt again.
#include "jobs/shards/split.hpp"

#include <algorithm>

#include "core/random.hpp"
#include "dualgraph/error.hpp"
#include "jobs/shards/shard_file.hpp"
#include "results/format.hpp"
#include "search/population.hpp"

namespace dualgraph {
namespace {

constexpr std::size_t most_prefixes = 256;
constexpr std::size_t most_groups = 8;

/// Stops guessing above `enough`. All shards get the same number.
double rough_regions(RegionSearch& search, const Network& network, double enough) {
  return grow_population(search, network.bits(), {.size = 8, .enough = enough}).regions;
}

/// One stage gives the split of the first release, so it is kept where it takes a fraction of a
/// second, or little time compared to a shard's search.
bool needs_stages(RegionSearch& search, const Network& network, std::size_t shards) {
  if (shards > 64) {
    return true;
  }
  // A cell takes time in rough proportion to the entries of its linear programs.
  if (shards <= most_groups || shards * network.inputs() * network.bits() <= 450'000) {
    return false;
  }
  // Listing a prefix costs as much as up to 4 regions.
  const auto enough = static_cast<double>(40 * most_prefixes * shards * shards);
  return rough_regions(search, network, enough) < enough;
}

/// The prefixes for each group of a stage. More of them make the shards more even, but over all
/// stages each costs as much as 100 regions. That should be a tenth of a shard's search, or else a
/// fraction of a second.
std::size_t prefixes_in_stages(RegionSearch& search, const Network& network, std::size_t shards) {
  const double scale = 1000 * static_cast<double>(shards);
  const double regions = rough_regions(search, network, scale * most_prefixes);
  const double affordable = 1.5e6 / static_cast<double>(1 + network.parameters());
  return static_cast<std::size_t>(
      std::clamp<double>(std::max(regions / scale, affordable), 64, most_prefixes));
}

/// The prefixes of some consecutive shards, all of one length.
class ShardGroup {
 public:
  ShardGroup(RegionSearch& search, std::size_t neurons, Shard shard)
      : search_(search), neurons_(neurons), shard_(shard) {}

  [[nodiscard]] std::size_t shards() const { return end_ - first_; }
  [[nodiscard]] std::vector<Prefix>& prefixes() { return prefixes_; }

  /// Lengthens the prefixes until there are at least `wanted`, or until they are whole regions.
  void refine(std::size_t wanted) {
    const std::vector<Prefix> coarse = prefixes_;
    // One more neuron at most doubles their number, so a step of 1 always succeeds.
    while (length_ < neurons_ && prefixes_.size() < wanted) {
      step_ = std::min(step_, neurons_ - length_);
      if (auto longer = refine_all(search_, coarse, length_ + step_, 2 * wanted)) {
        length_ += step_;
        step_ *= 2 * longer->size() < 3 * prefixes_.size() ? 2 : 1;
        prefixes_ = std::move(*longer);
      } else if (step_ /= 2; step_ == 0) {
        throw Error("the search contradicts itself about the prefixes of the shards");
      }
    }
  }

  /// Splits into that many groups, and becomes the one with this job's shard. Each prefix goes to
  /// a shard's group, so a larger group gets more.
  void narrow(std::size_t groups) {
    const std::size_t count = shards();
    const std::size_t own = (shard_.index - first_) * groups / count;
    Random random = count == shard_.count ? Random(count) : Random(count, first_);
    std::vector<Prefix> kept;
    for (std::size_t index = 0, offset = 0; index < prefixes_.size(); ++index) {
      offset = index % groups == 0 ? count - random.below(count) : offset;
      if ((offset + index % groups * count / groups) % count * groups / count == own) {
        kept.push_back(std::move(prefixes_[index]));
      }
    }
    prefixes_ = std::move(kept);
    end_ = first_ + ((own + 1) * count + groups - 1) / groups;
    first_ += (own * count + groups - 1) / groups;
  }

 private:
  RegionSearch& search_;
  std::size_t neurons_;
  Shard shard_;
  std::size_t first_ = 0;
  std::size_t end_ = shard_.count;
  std::vector<Prefix> prefixes_{Prefix::root(neurons_)};
  std::size_t length_ = 0;
  std::size_t step_ = 1;
};

}  // namespace

ShardSplit split_for_shard(RegionSearch& search, const Network& network, Shard shard) {
  check_shard(shard);
  const bool has_stages = needs_stages(search, network, shard.count);
  const std::size_t prefixes_per_group =
      has_stages ? prefixes_in_stages(search, network, shard.count) : most_prefixes;
  ShardGroup group(search, network.bits(), shard);
  group.refine(prefixes_per_group * (has_stages ? most_groups : shard.count));
  std::uint64_t checksum = has_stages ? prefixes_per_group : 0;
  for (const Prefix& prefix : group.prefixes()) {
    add_to_checksum(checksum, std::as_bytes(std::span(prefix.signs)));
    add_to_checksum(checksum, std::as_bytes(std::span(&prefix.length, 1)));
  }
  while (group.shards() > 1) {
    const std::size_t groups = has_stages ? std::min(most_groups, group.shards()) : shard.count;
    group.refine(prefixes_per_group * groups);
    group.narrow(groups);
  }
  for (Prefix& prefix : group.prefixes()) {
    prefix.share = 1 / static_cast<double>(group.prefixes().size());
  }
  return {std::move(group.prefixes()), checksum, has_stages};
}

}  // namespace dualgraph
