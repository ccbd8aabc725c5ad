// Numbers distinct names, which are rows of words of one length, in the order in which they come.
// It is a hash table with linear probing. The standard containers take an allocation for each
// name, and cannot move to a scratch file.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "core/growing_array.hpp"
#include "core/sign_vector.hpp"
#include "dualgraph/error.hpp"

namespace dualgraph {

class NameTable {
 public:
  /// A budget must outlive the table.
  explicit NameTable(std::size_t words, MemoryBudget* budget = nullptr)
      : words_(words), budget_(budget), names_(budget), slots_(budget) {}

  /// All its bits are equally good.
  static Word hash_of(SignView name) {
    constexpr Word golden_ratio = 0x9E3779B97F4A7C15;
    Word hash = 0;
    for (const Word word : name) {
      hash = (hash ^ word ^ word >> 32U) * golden_ratio;
      hash ^= hash >> 29U;
    }
    return hash * golden_ratio ^ hash >> 32U;
  }

  [[nodiscard]] std::size_t words() const { return words_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] SignView operator[](std::size_t number) const {
    return names_.items().subspan(number * words_, words_);
  }

  /// The name's number. If it is new, that is the size before the call.
  std::uint32_t insert(SignView name) {
    if (2 * size_ >= slots_.size()) {
      grow();
    }
    const Word tag = hash_of(name) >> 32U;
    const std::span<Word> slots = slots_.writable_items();
    std::size_t at = home_of(tag);
    for (; slots[at] != 0; at = (at + 1) & (slots.size() - 1)) {
      const auto number = static_cast<std::uint32_t>(slots[at] - 1);
      if (slots[at] >> 32U == tag && is_same((*this)[number], name)) {
        return number;
      }
    }
    names_.append(name);
    slots[at] = tag << 32U | ++size_;
    return static_cast<std::uint32_t>(size_ - 1);
  }

  /// Forgets the names. The new ones have that many words.
  void clear(std::size_t words) {
    if (size_ > 0) {
      std::ranges::fill(slots_.writable_items(), 0);
    }
    names_.clear();
    words_ = words;
    size_ = 0;
  }

 private:
  /// Names are too short for a call to memcmp to pay.
  static bool is_same(SignView left, SignView right) {
    Word differences = 0;
    for (std::size_t word = 0; word < left.size(); ++word) {
      differences |= left[word] ^ right[word];
    }
    return differences == 0;
  }
  [[nodiscard]] std::size_t home_of(Word tag) const { return tag * slots_.size() >> 32U; }

  void grow() {
    constexpr std::size_t most_names = std::size_t{1} << 31U;
    if (size_ == most_names) {
      throw Error("one rank has over 2^31 vertices; use more ranks");
    }
    const GrowingArray<Word> old = std::exchange(slots_, GrowingArray<Word>(budget_));
    const std::span<Word> slots = slots_.extend(std::max<std::size_t>(2 * old.size(), 64));
    std::ranges::fill(slots, 0);
    for (const Word slot : old.items()) {
      std::size_t at = home_of(slot >> 32U);
      while (slot != 0 && slots[at] != 0) {
        at = (at + 1) & (slots.size() - 1);
      }
      slots[at] |= slot;
    }
  }

  std::size_t words_;
  MemoryBudget* budget_;
  std::size_t size_ = 0;
  GrowingArray<Word> names_;
  GrowingArray<Word> slots_;  ///< half of a name's hash, then 1 more than its number; or 0
};

}  // namespace dualgraph
