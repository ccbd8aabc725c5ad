#include "enumeration/flip_lookup.hpp"

#include <utility>

namespace dualgraph {

std::size_t FlipLookup::key_of(SignView pattern) const {
  const std::size_t count = end_neuron_ - first_neuron_;
  if (count == 0) {
    return 0;
  }
  // The bits lie in one word or two, and the lowest neuron has the highest.
  const std::size_t offset = first_neuron_ % word_bits;
  const Word first = pattern[first_neuron_ / word_bits] << offset;
  const Word second = offset + count > word_bits
                          ? pattern[first_neuron_ / word_bits + 1] >> (word_bits - offset)
                          : 0;
  return (first | second) >> (word_bits - count);
}

void FlipLookup::add(SignView pattern, const Neighbours& neighbours, double share) {
  if (count_ == entries_.size()) {
    entries_.emplace_back();
  }
  Entry& region = entries_[count_++];
  region.pattern.assign(pattern.begin(), pattern.end());
  region.neighbours = neighbours;
  region.share = share;
  region.key = key_of(pattern);
  exists_[region.key] = true;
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
      const std::size_t other = region.key ^ std::size_t{1} << (end_neuron_ - 1 - neuron);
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
