// An ONNX file as plain data, so that only model.cpp sees protobuf.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "network/shape.hpp"

namespace dualgraph::onnx_io {

inline constexpr std::size_t most_axes = 32;
/// For the file's constants, and again for those that are computed from them.
inline constexpr std::size_t most_constant_values = std::size_t{1} << 29;

struct Constant {
  /// Null for strings and other types that hold no real numbers.
  std::shared_ptr<const Array> array;
  bool integral = false;
};

struct Attribute {
  Constant numbers;
  std::string text;
};

struct Step {
  std::string type;  ///< with its domain in front, unless that is the default one
  std::string name;
  std::vector<std::string> inputs;  ///< an empty name is an input that is left out
  std::vector<std::string> outputs;
  std::map<std::string, Attribute> attributes;
};

struct Model {
  std::int64_t opset = 0;
  /// Extents by name. 0 stands for an open extent, and no extents at all for an unknown shape.
  std::map<std::string, Shape> inputs;
  std::vector<std::string> outputs;
  std::map<std::string, Constant> constants;
  std::vector<Step> steps;
};

/// Throws InputError.
Model read_model(const std::filesystem::path& file);

/// Whether the number is ONNX's for a type of element of that kind.
bool is_floating_type(std::int64_t type);
bool is_integer_type(std::int64_t type);

}  // namespace dualgraph::onnx_io
