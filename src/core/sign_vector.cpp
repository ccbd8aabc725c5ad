#include "core/sign_vector.hpp"

#include <endian.h>

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstring>

namespace dualgraph {
namespace {

constexpr std::size_t shift_of_byte(std::size_t byte) {
  return word_bits - 8 - 8 * (byte % sizeof(Word));
}

}  // namespace

std::size_t first_difference(SignView left, SignView right) {
  assert(left.size() <= right.size());
  for (std::size_t word = 0; word < left.size(); ++word) {
    if (left[word] != right[word]) {
      return word * word_bits + std::countl_zero(left[word] ^ right[word]);
    }
  }
  return left.size() * word_bits;
}

std::size_t hamming_distance(SignView left, SignView right) {
  assert(left.size() <= right.size());
  std::size_t distance = 0;
  for (std::size_t word = 0; word < left.size(); ++word) {
    // Most words are equal, and without an instruction for it, counting is a call.
    if (left[word] != right[word]) {
      distance += std::popcount(left[word] ^ right[word]);
    }
  }
  return distance;
}

std::size_t count_bits(std::span<const std::uint8_t> packed) {
  std::size_t count = 0;
  for (std::size_t at = 0; at < packed.size(); at += sizeof(Word)) {
    Word word = 0;
    std::memcpy(&word, &packed[at], std::min(sizeof word, packed.size() - at));
    count += std::popcount(word);
  }
  return count;
}

void list_set_bits(SignView signs, std::vector<std::uint32_t>& neurons) {
  for (std::size_t word = 0; word < signs.size(); ++word) {
    for (Word bits = signs[word]; bits != 0;) {
      const std::size_t neuron = word * word_bits + std::countl_zero(bits);
      neurons.push_back(static_cast<std::uint32_t>(neuron));
      bits ^= bit_of(neuron);
    }
  }
}

void pack(SignView signs, std::span<std::uint8_t> bytes) {
  assert(bytes.size() <= signs.size_bytes());
  const std::size_t whole = bytes.size() / sizeof(Word);
  for (std::size_t word = 0; word < whole; ++word) {
    const Word swapped = htobe64(signs[word]);
    std::memcpy(&bytes[word * sizeof(Word)], &swapped, sizeof swapped);
  }
  for (std::size_t byte = whole * sizeof(Word); byte < bytes.size(); ++byte) {
    bytes[byte] = static_cast<std::uint8_t>(signs[whole] >> shift_of_byte(byte));
  }
}

void append_packed(SignView signs, std::size_t neurons, std::vector<std::uint8_t>& bytes) {
  bytes.resize(bytes.size() + bytes_for(neurons));
  pack(signs, std::span(bytes).last(bytes_for(neurons)));
}

void unpack(std::span<const std::uint8_t> bytes, std::span<Word> signs) {
  assert(bytes.size() <= signs.size_bytes());
  for (std::size_t byte = 0; Word & word : signs) {
    Word bits = 0;
    for (const std::size_t end = std::min(byte + sizeof(Word), bytes.size()); byte < end; ++byte) {
      bits |= Word{bytes[byte]} << shift_of_byte(byte);
    }
    word = bits;
  }
}

std::string to_text(SignView signs, std::size_t neurons) {
  std::string text;
  for (std::size_t neuron = 0; neuron < neurons; ++neuron) {
    text += is_active(signs, neuron) ? '1' : '0';
  }
  return text;
}

}  // namespace dualgraph
