// A buffer through which each rank sends small values of mixed types to all ranks.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "parallel/team.hpp"

namespace dualgraph {

/// It carries plain values, vectors of what it carries, and types for which `fields_of` lists such.
class Letters {
 public:
  void put(const auto&... values) { (put_one(values), ...); }
  /// Collective. Then those of all ranks can be taken, each rank's in the order of `put`.
  void deliver(const Team& ranks) { bytes_ = ranks.concatenate<std::byte>(bytes_).items; }
  [[nodiscard]] bool is_empty() const { return taken_ == bytes_.size(); }
  void take(auto&... values) { (take_one(values), ...); }

 private:
  template <class T>
  void put_one(const T& value) {
    if constexpr (Plain<T>) {
      const auto bytes = std::as_bytes(std::span(&value, 1));
      bytes_.insert(bytes_.end(), bytes.begin(), bytes.end());
    } else if constexpr (std::ranges::range<T>) {
      put_one(value.size());
      std::ranges::for_each(value, [this](const auto& item) { this->put_one(item); });
    } else {
      std::apply([this](const auto&... fields) { this->put(fields...); }, T::fields_of(value));
    }
  }

  template <class T>
  void take_one(T& value) {
    if constexpr (Plain<T>) {
      std::ranges::copy(std::span(bytes_).subspan(taken_, sizeof value),
                        std::as_writable_bytes(std::span(&value, 1)).begin());
      taken_ += sizeof value;
    } else if constexpr (std::ranges::range<T>) {
      std::size_t count = 0;
      take_one(count);
      value.resize(count);
      std::ranges::for_each(value, [this](auto& item) { this->take_one(item); });
    } else {
      std::apply([this](auto&... fields) { this->take(fields...); }, T::fields_of(value));
    }
  }

  std::vector<std::byte> bytes_;
  std::size_t taken_ = 0;
};

}  // namespace dualgraph
