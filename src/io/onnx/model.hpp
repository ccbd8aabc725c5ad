// An ONNX file as plain data, so that only model.cpp sees protobuf.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/onnx/number_type.hpp"
#include "network/shape.hpp"

namespace dualgraph::onnx_io {

inline constexpr std::size_t most_axes = 32;
/// For the file's constants, and again for those that are computed from them.
inline constexpr std::size_t most_constant_values = std::size_t{1} << 29;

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
  /// Those of all tensors, wherever in the model they are.
  std::vector<std::filesystem::path> external_files;
};

/// Throws InputError.
Model read_model(const std::filesystem::path& file);

}  // namespace dualgraph::onnx_io
