#include "enumeration/flip_lookup.hpp"

#include <array>
#include <ranges>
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
  if (held_.regions == entries_.size()) {
    entries_.emplace_back();
    exists_.resize(std::size_t{1} << most_neurons);
  }
  Entry& region = entries_[held_.regions++];
  held_.share += share;
  region.pattern.assign(pattern.begin(), pattern.end());
  region.neighbours = neighbours;
  region.share = share;
  region.key = key_of(pattern);
}

void FlipLookup::add_flips(std::size_t key, std::vector<std::uint32_t>& flips) const {
  while (!flips.empty() && flips.back() >= first_neuron_) {
    flips.pop_back();
  }
  std::array<std::uint32_t, most_neurons> found;
  std::size_t count = 0;
  std::size_t bit = std::size_t{1} << (end_neuron_ - first_neuron_);
  for (std::size_t neuron = first_neuron_; neuron < end_neuron_; ++neuron) {
    bit /= 2;
    found[count] = static_cast<std::uint32_t>(neuron);
    count += exists_[key ^ bit];  // A branch here could not be predicted.
  }
  flips.insert(flips.end(), found.begin(), found.begin() + static_cast<std::ptrdiff_t>(count));
}

std::span<const FlipLookup::Entry> FlipLookup::complete() {
  const std::span<Entry> regions = std::span(entries_).first(std::exchange(held_, {}).regions);
  // Going backwards, the table holds just the later regions.
  for (Entry& region : std::views::reverse(regions)) {
    add_flips(region.key, region.neighbours.flips);
    exists_[region.key] = 1;
  }
  for (const Entry& region : regions) {
    exists_[region.key] = 0;
  }
  return regions;
}

}  // namespace dualgraph
