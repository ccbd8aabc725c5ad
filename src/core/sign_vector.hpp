// One bit per neuron. Neuron 0 is the highest bit of word 0 and unused bits are 0, so comparing
// words in order gives the bytewise order of numpy.packbits, which is the order of a graph file.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace dualgraph {

using Word = std::uint64_t;
using SignVector = std::vector<Word>;
using SignView = std::span<const Word>;

inline constexpr std::size_t word_bits = 64;

/// At least 1, so that a network without neurons still has a pattern to store.
constexpr std::size_t words_for(std::size_t neurons) {
  return neurons == 0 ? 1 : (neurons + word_bits - 1) / word_bits;
}

constexpr std::size_t bytes_for(std::size_t neurons) {
  return (neurons + 7) / 8;
}

constexpr Word bit_of(std::size_t neuron) {
  return Word{1} << (word_bits - 1 - neuron % word_bits);
}

constexpr bool is_active(SignView signs, std::size_t neuron) {
  return (signs[neuron / word_bits] & bit_of(neuron)) != 0;
}

constexpr void set_active(std::span<Word> signs, std::size_t neuron, bool active) {
  Word& word = signs[neuron / word_bits];
  word = (word & ~bit_of(neuron)) | (active ? bit_of(neuron) : 0);
}

constexpr void flip(std::span<Word> signs, std::size_t neuron) {
  signs[neuron / word_bits] ^= bit_of(neuron);
}

constexpr void clear_from(std::span<Word> signs, std::size_t first) {
  for (std::size_t word = first / word_bits; word < signs.size(); ++word) {
    signs[word] &= word == first / word_bits ? ~(~Word{0} >> first % word_bits) : 0;
  }
}

/// The lowest neuron whose bit differs, or all the bits of the words if none does.
std::size_t first_difference(SignView left, SignView right);

/// Calls `visit(neuron)` for the bits from `first` up to `end` that differ, ascending. It may
/// change the bit that it is told of.
template <class Visit>
void for_each_difference(SignView left, SignView right, std::size_t first, std::size_t end,
                         const Visit& visit) {
  for (std::size_t word = first / word_bits; word * word_bits < end; ++word) {
    for (Word bits = left[word] ^ right[word]; bits != 0; bits ^= std::bit_floor(bits)) {
      const std::size_t neuron = word * word_bits + std::countl_zero(bits);
      if (neuron >= first && neuron < end) {
        visit(neuron);
      }
    }
  }
}

/// The bits from `first` on, from the highest bit of a word down.
constexpr Word bits_from(SignView signs, std::size_t first) {
  const std::size_t word = first / word_bits;
  const std::size_t shift = first % word_bits;
  return signs[word] << shift |
         (shift > 0 && word + 1 < signs.size() ? signs[word + 1] >> (word_bits - shift) : 0);
}

std::size_t hamming_distance(SignView left, SignView right);

std::size_t count_bits(std::span<const std::uint8_t> packed);
/// Appends the neurons whose bits are set, ascending.
void list_set_bits(SignView signs, std::vector<std::uint32_t>& neurons);

/// To and from the bytes of numpy.packbits.
void pack(SignView signs, std::span<std::uint8_t> bytes);
void append_packed(SignView signs, std::size_t neurons, std::vector<std::uint8_t>& bytes);
void unpack(std::span<const std::uint8_t> bytes, std::span<Word> signs);

/// Text such as "0110".
std::string to_text(SignView signs, std::size_t neurons);

}  // namespace dualgraph
