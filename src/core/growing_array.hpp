#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>

#include "core/storage.hpp"

namespace dualgraph {

/// An array that never needs twice its memory, as a growing std::vector does, and that moves to a
/// scratch file when its budget, if it has one, is spent.
template <class T>
  requires std::is_trivial_v<T>
class GrowingArray {
 public:
  GrowingArray() : storage_(nullptr) {}
  explicit GrowingArray(MemoryBudget* budget) : storage_(budget) {}

  /// Returns the new items, which are not initialised.
  std::span<T> extend(std::size_t count) {
    if ((size_ + count) * sizeof(T) > storage_.capacity()) {
      storage_.grow((size_ + count) * sizeof(T));
    }
    size_ += count;
    return writable_items().last(count);
  }

  void append(std::span<const T> items) { std::ranges::copy(items, extend(items.size()).begin()); }
  void push_back(T item) { extend(1).front() = item; }
  /// Keeps the memory.
  void clear() { size_ = 0; }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<const T> items() const {
    return {static_cast<const T*>(storage_.data()), size_};
  }
  [[nodiscard]] std::span<T> writable_items() { return {static_cast<T*>(storage_.data()), size_}; }

 private:
  Storage storage_;
  std::size_t size_ = 0;
};

}  // namespace dualgraph
