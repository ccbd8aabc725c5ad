#include "enumeration/flip_lookup.hpp"

#include <array>

namespace dualgraph {

std::size_t FlipLookup::key_of(SignView pattern) const {
  const std::size_t count = end_neuron_ - first_neuron_;
  return count == 0 ? 0 : bits_from(pattern, first_neuron_) >> (word_bits - count);
}

void FlipLookup::add(SignView pattern, const Neighbours& neighbours, double share) {
  words_ = pattern.size();
  // These are too short for a call to memmove to pay.
  for (const Word word : pattern) {
    patterns_.push_back(word);
  }
  for (const std::uint32_t neuron : neighbours.flips) {
    if (neuron < first_neuron_) {
      known_.flips.push_back(neuron);
    }
  }
  known_.patterns.insert(known_.patterns.end(), neighbours.patterns.begin(),
                         neighbours.patterns.end());
  entries_.push_back({share, key_of(pattern), known_.flips.size(), known_.patterns.size()});
  share_ += share;
}

void FlipLookup::discard() {
  share_ = 0;
  entries_.clear();
  patterns_.clear();
  known_.clear();
}

void FlipLookup::mark_regions(std::uint8_t exists) {
  for (const Entry& region : entries_) {
    exists_[region.key] = exists;
  }
}

/// Each region leaves the table in its turn, so that the table holds just the later ones.
const Neighbours& FlipLookup::take_neighbours(std::size_t index) {
  const Entry& region = entries_[index];
  const Entry before = index > 0 ? entries_[index - 1] : Entry();
  exists_[region.key] = 0;
  std::array<std::uint32_t, most_neurons> found;
  std::size_t count = 0;
  std::size_t bit = std::size_t{1} << (end_neuron_ - first_neuron_);
  for (std::size_t neuron = first_neuron_; neuron < end_neuron_; ++neuron) {
    bit /= 2;
    found[count] = static_cast<std::uint32_t>(neuron);
    count += exists_[region.key ^ bit];  // A branch here could not be predicted.
  }
  shown_.flips.assign(known_.flips.data() + before.flips_end,
                      known_.flips.data() + region.flips_end);
  shown_.flips.insert(shown_.flips.end(), found.data(), found.data() + count);
  shown_.patterns.assign(known_.patterns.data() + before.jumps_end,
                         known_.patterns.data() + region.jumps_end);
  return shown_;
}

}  // namespace dualgraph
