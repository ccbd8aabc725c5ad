#include "graph/neighbour_log.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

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

void NeighbourLog::append(SignView pattern, const Neighbours& neighbours) {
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
    append_patterns(pattern, patterns);
  }
}

void NeighbourLog::append_patterns(SignView own, std::span<const Word> patterns) {
  differences_.assign({0, patterns.size() / own.size()});
  for (std::size_t start = 0; start < patterns.size(); start += own.size()) {
    const std::size_t count = differences_.size();
    differences_.push_back(0);
    std::size_t previous = 0;
    for_each_difference(own, patterns.subspan(start), 0, own.size() * word_bits,
                        [&](std::size_t neuron) {
                          differences_.push_back(neuron - std::exchange(previous, neuron));
                          ++differences_[count];
                        });
  }
  // A gap takes a byte or two, and a word up to ten.
  const bool prefers_words = differences_.size() > 4 * patterns.size();
  if (prefers_words) {
    append_number(patterns.size());
  }
  for (const std::uint64_t number : prefers_words ? patterns : std::span(differences_)) {
    append_number(number);
  }
}

void NeighbourLog::read_patterns(std::size_t& offset, SignView own,
                                 std::vector<Word>& patterns) const {
  patterns.resize(read_number(offset));
  for (Word& word : patterns) {
    word = read_number(offset);
  }
  for (std::size_t rest = patterns.empty() ? read_number(offset) : 0; rest > 0; --rest) {
    patterns.insert(patterns.end(), own.begin(), own.end());
    for (std::size_t bits = read_number(offset), neuron = 0; bits > 0; --bits) {
      neuron += read_number(offset);
      flip(std::span(patterns).last(own.size()), neuron);
    }
  }
}

std::size_t NeighbourLog::read(std::size_t offset, SignView pattern, Neighbours& neighbours) const {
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
  patterns.clear();
  if (heading % 2 != 0) {
    read_patterns(offset, pattern, patterns);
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
