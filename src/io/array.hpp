// Arrays of numbers as files hold them. Every value becomes the double that equals it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "network/network.hpp"

namespace dualgraph {

struct Array {
  Shape shape;
  std::vector<double> values;  ///< row-major

  bool operator==(const Array&) const = default;
};

struct ElementType {
  enum class Kind : std::uint8_t { floating, signed_integer, unsigned_integer };

  Kind kind = Kind::floating;
  std::size_t bytes = 8;  ///< 1 (integers only), 2, 4 or 8
  bool big_endian = false;
};

inline constexpr std::size_t most_array_values = std::size_t{1} << 31;

/// The number of values in a shape that a file claims. Throws InputError above the limit.
std::size_t checked_size(const Shape& shape);

/// Throws InputError for an integer that no double equals.
void append_decoded(std::span<const char> bytes, ElementType type, std::vector<double>& values);

/// Reorders values that were read with the first index running fastest.
Array from_column_major(const Array& stored);

/// Such as "[3, 4]".
std::string describe(const Shape& shape);

}  // namespace dualgraph
