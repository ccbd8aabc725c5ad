#include "graph/neighbour_log.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "dualgraph/error.hpp"

namespace dualgraph {
namespace {

constexpr unsigned digit_bits = 7;
constexpr unsigned more_digits = 1U << digit_bits;

/// Bit i of byte j stands for neuron 8 j + i. Bytes are taken a word at a time, because the end of
/// each inner loop is a mispredicted branch.
void read_mask(std::span<const std::uint8_t> mask, std::span<std::uint32_t> flips) {
  auto flip = flips.begin();
  for (std::size_t start = 0; start < mask.size(); start += sizeof(Word)) {
    Word bits = 0;
    for (std::size_t byte = start; byte < std::min(mask.size(), start + sizeof(Word)); ++byte) {
      bits |= Word{mask[byte]} << 8 * (byte - start);
    }
    for (; bits != 0; bits &= bits - 1) {
      *flip++ = 8 * start + std::countr_zero(bits);
    }
  }
}

}  // namespace

void NeighbourLog::append(const Neighbours& neighbours) {
  const auto& [flips, patterns] = neighbours;
  if (std::ranges::adjacent_find(flips, std::greater_equal{}) != flips.end()) {
    throw Error("the search listed a region's neighbours out of order");
  }
  append_number(2 * flips.size() + (patterns.empty() ? 0 : 1));
  if (prefers_mask(flips.size())) {
    const auto mask = bytes_.extend(mask_bytes_);
    std::ranges::fill(mask, 0);
    for (const std::uint32_t neuron : flips) {
      mask[neuron / 8] |= 1U << neuron % 8;
    }
  } else {
    std::uint32_t previous = 0;
    for (const std::uint32_t neuron : flips) {
      append_number(neuron - previous);
      previous = neuron;
    }
  }
  if (!patterns.empty()) {
    append_number(patterns.size());
    for (const Word word : patterns) {
      append_number(word);
    }
  }
}

std::size_t NeighbourLog::read(std::size_t offset, Neighbours& neighbours) const {
  auto& [flips, patterns] = neighbours;
  const std::uint64_t heading = read_number(offset);
  flips.resize(heading / 2);
  if (prefers_mask(flips.size())) {
    read_mask(bytes_.items().subspan(offset, mask_bytes_), flips);
    offset += mask_bytes_;
  } else {
    std::uint32_t previous = 0;
    for (std::uint32_t& neuron : flips) {
      neuron = previous += read_number(offset);
    }
  }
  patterns.resize(heading % 2 == 0 ? 0 : read_number(offset));
  for (Word& word : patterns) {
    word = read_number(offset);
  }
  return offset;
}

void NeighbourLog::append_number(std::uint64_t number) {
  for (; number >= more_digits; number >>= digit_bits) {
    bytes_.extend(1)[0] = static_cast<std::uint8_t>(number | more_digits);
  }
  bytes_.extend(1)[0] = static_cast<std::uint8_t>(number);
}

std::uint64_t NeighbourLog::read_number(std::size_t& offset) const {
  std::uint64_t number = 0;
  for (unsigned shift = 0;; shift += digit_bits) {
    const std::uint64_t byte = bytes_.items()[offset++];
    number |= (byte % more_digits) << shift;
    if (byte < more_digits) {
      return number;
    }
  }
}

}  // namespace dualgraph
