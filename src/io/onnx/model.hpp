// An ONNX file as plain data, so that the code that translates it does not see protobuf.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "network/shape.hpp"

namespace dualgraph::onnx_io {

inline constexpr std::size_t most_axes = 32;
/// The limit for the file's constants, and again for those that are computed from them.
inline constexpr std::size_t most_constant_values = std::size_t{1} << 29;

/// An element type of ONNX that holds real numbers.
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

/// Both are null for strings and other types that hold no real numbers.
struct Literal {
  std::shared_ptr<const Array> array;
  const NumberType* type = nullptr;
};

struct Attribute {
  Literal numbers;
  std::optional<std::string> text;
};

struct Step {
  std::string type;  ///< with its domain in front, unless that is the default one
  std::string name;
  std::vector<std::string> inputs;  ///< an empty name is an input that is left out
  std::vector<std::string> outputs;
  std::map<std::string, Attribute> attributes;
};

struct ModelInput {
  std::string name;
  Shape shape;  ///< 0 stands for an open extent
  const NumberType* type = nullptr;
};

struct Model {
  std::int64_t opset = 0;
  std::vector<ModelInput> inputs;
  std::vector<std::string> outputs;
  std::map<std::string, Literal> constants;
  std::vector<Step> steps;
  /// Why a tensor cannot be used, by its name. That matters only if the output needs it.
  std::map<std::string, std::string> faults;
  /// The files of external data of all tensors, wherever in the model they are.
  std::vector<std::filesystem::path> external_files;
};

/// External weights are looked for beside the file. Throws InputError.
Model parse_model(const std::string& bytes, const std::filesystem::path& file);

}  // namespace dualgraph::onnx_io
