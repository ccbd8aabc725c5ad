#include "io/onnx/number_type.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace dualgraph::onnx_io {

double NumberType::rounded(double value) const {
  if (value == 0 || !std::isfinite(value)) {
    return value;
  }
  const int unit = std::max(std::ilogb(value) + 1 - digits, least_exponent);
  const double result = std::ldexp(std::nearbyint(std::ldexp(value, -unit)), unit);
  return std::abs(result) > most ? value * std::numeric_limits<double>::infinity() : result;
}

bool NumberType::holds(double value) const {
  return is_integral() ? value >= least && value <= most && value == std::trunc(value)
                       : rounded(value) == value;
}

const NumberType* number_type(std::int64_t code) {
  constexpr double largest = std::numeric_limits<double>::max();
  static constexpr std::array types{
      float_type,
      NumberType{2, "uint8", 1, 0, 255},
      NumberType{3, "int8", 1, -128, 127},
      NumberType{4, "uint16", 2, 0, 65535},
      NumberType{5, "int16", 2, -32768, 32767},
      NumberType{6, "int32", 4, -0x1p31, 0x1p31 - 1},
      int64_type,
      bool_type,
      NumberType{10, "float16", 2, -65504, 65504, 11, -24},
      NumberType{11, "double", 8, -largest, largest, 53, -1074},
      NumberType{12, "uint32", 4, 0, 0x1p32 - 1},
      NumberType{13, "uint64", 8, 0, 0x1.fffffffffffffp63},
      NumberType{16, "bfloat16", 2, -0x1.fep127, 0x1.fep127, 8, -133},
  };
  for (const NumberType& type : types) {
    if (type.code == code) {
      return &type;
    }
  }
  return nullptr;
}

}  // namespace dualgraph::onnx_io
