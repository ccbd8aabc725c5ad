// The element types of ONNX that hold real numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace dualgraph::onnx_io {

struct NumberType {
  std::int64_t code = 0;  ///< in TensorProto.DataType
  std::string_view name;
  std::size_t bytes = 0;
  double least = 0;
  double most = 0;
  int digits = 0;          ///< the bits of a significand; 0 for integers and bool
  int least_exponent = 0;  ///< of the smallest positive value

  [[nodiscard]] bool is_integral() const { return digits == 0; }
  /// The nearest floating-point value of this type, with ties to even.
  [[nodiscard]] double rounded(double value) const;
  [[nodiscard]] bool holds(double value) const;

  bool operator==(const NumberType& other) const { return code == other.code; }
};

inline constexpr NumberType float_type{1, "float", 4, -0x1.fffffep127, 0x1.fffffep127, 24, -149};
inline constexpr NumberType int64_type{7, "int64", 8, -0x1p63, 0x1p63};
inline constexpr NumberType bool_type{9, "bool", 1, 0, 1};

/// Null for strings, complex numbers, and types of fewer than 16 bits other than bytes and bool.
const NumberType* number_type(std::int64_t code);

}  // namespace dualgraph::onnx_io
