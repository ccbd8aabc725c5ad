#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <memory>
#include <new>
#include <span>
#include <type_traits>

namespace dualgraph {

/// An array that never needs twice its memory, as a growing std::vector does: realloc moves a large
/// block by remapping its pages, and spare capacity is left untouched.
template <class T>
  requires std::is_trivial_v<T>
class GrowingArray {
 public:
  /// Returns the new items, which are not initialised.
  std::span<T> extend(std::size_t count) {
    if (size_ + count > capacity_) {
      reserve(std::max(size_ + count, capacity_ + capacity_ / 4));
    }
    size_ += count;
    return {items_.get() + size_ - count, count};
  }

  void append(std::span<const T> items) { std::ranges::copy(items, extend(items.size()).begin()); }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<const T> items() const { return {items_.get(), size_}; }

 private:
  struct Free {
    void operator()(T* items) const { std::free(items); }
  };

  void reserve(std::size_t capacity) {
    T* const old = items_.release();
    T* const moved = static_cast<T*>(std::realloc(old, capacity * sizeof(T)));
    if (moved == nullptr) {
      items_.reset(old);
      throw std::bad_alloc();
    }
    items_.reset(moved);
    capacity_ = capacity;
  }

  std::unique_ptr<T, Free> items_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace dualgraph
