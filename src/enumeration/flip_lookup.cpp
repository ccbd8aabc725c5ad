#include "enumeration/flip_lookup.hpp"

#include <utility>

namespace dualgraph {

void FlipLookup::add(SignView pattern, const Neighbours& neighbours, double share) {
  if (count_ == entries_.size()) {
    entries_.emplace_back();
  }
  Entry& region = entries_[count_++];
  region.pattern.assign(pattern.begin(), pattern.end());
  region.neighbours = neighbours;
  region.share = share;
  region.key = 0;
  for (std::size_t neuron = first_neuron_; neuron < end_neuron_; ++neuron) {
    region.key |= static_cast<std::size_t>(is_active(pattern, neuron)) << (neuron - first_neuron_);
  }
  exists_.set(region.key);
}

std::span<const FlipLookup::Entry> FlipLookup::complete() {
  const std::span<Entry> regions = std::span(entries_).first(std::exchange(count_, 0));
  for (Entry& region : regions) {
    std::vector<std::uint32_t>& flips = region.neighbours.flips;
    while (!flips.empty() && flips.back() >= first_neuron_) {
      flips.pop_back();
    }
    std::size_t count = flips.size();
    flips.resize(count + end_neuron_ - first_neuron_);
    for (std::size_t neuron = first_neuron_; neuron < end_neuron_; ++neuron) {
      const std::size_t other = region.key ^ std::size_t{1} << (neuron - first_neuron_);
      flips[count] = static_cast<std::uint32_t>(neuron);
      // A branch here could not be predicted.
      count +=
          static_cast<std::size_t>(other > region.key) & static_cast<std::size_t>(exists_[other]);
    }
    flips.resize(count);
  }
  for (const Entry& region : regions) {
    exists_[region.key] = false;
  }
  return regions;
}

}  // namespace dualgraph
