#include "io/onnx/model.hpp"

#include <fmt/format.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <ranges>
#include <set>

#include "core/about.hpp"
#include "io/containers/array.hpp"
#include "io/containers/refuse.hpp"
#include "io/onnx/external_data.hpp"

namespace dualgraph::onnx_io {
namespace {

namespace fs = std::filesystem;
using onnx::TensorProto;
using Kind = ElementType::Kind;

ElementType storage_of(const NumberType& type) {
  if (!type.is_integral()) {
    return type.code == TensorProto::BFLOAT16 ? bfloat16 : ElementType{Kind::floating, type.bytes};
  }
  return {type.least < 0 ? Kind::signed_integer : Kind::unsigned_integer, type.bytes};
}

/// The typed fields for integers and 16-bit floats, as the raw bytes that they stand for.
template <class Field>
void append_little_endian(const Field& field, std::size_t width, std::string& bytes) {
  for (const auto value : field) {
    for (std::size_t byte = 0; byte < width; ++byte) {
      bytes.push_back(static_cast<char>(static_cast<std::uint64_t>(value) >> (8 * byte)));
    }
  }
}

void append_values(std::string_view bytes, const NumberType& type, std::vector<double>& values) {
  if (type == int64_type) {
    // These may round: slices use the largest integer for "to the end".
    for (std::size_t start = 0; start + 8 <= bytes.size(); start += 8) {
      values.push_back(
          static_cast<double>(static_cast<std::int64_t>(unsigned_in(bytes.substr(start, 8)))));
    }
  } else {
    append_decoded(bytes, storage_of(type), values);
  }
}

void check_axes(int axes) {
  if (static_cast<std::size_t>(axes) > most_axes) {
    refuse("a tensor of {} axes is above the limit of {}", axes, most_axes);
  }
}

template <class Field>
Literal list_of(const Field& field, const NumberType& type) {
  std::vector<double> values(field.begin(), field.end());
  return {std::make_shared<Array>(Array{{values.size()}, std::move(values)}), &type};
}

Literal scalar_of(double value, const NumberType& type) {
  return {std::make_shared<Array>(Array{{}, {value}}), &type};
}

bool is_default_domain(const std::string& domain) {
  return domain.empty() || domain == "ai.onnx";
}

std::string full_type(const std::string& domain, const std::string& type) {
  return is_default_domain(domain) ? type : domain + "." + type;
}

std::string unsupported_type_fault(int code) {
  const std::string& name = onnx::TensorProto_DataType_Name(code);
  return fmt::format("has the element type {}, which is not supported",
                     name.empty() ? std::to_string(code) : name);
}

std::int64_t opset_of(const onnx::ModelProto& proto) {
  std::set<std::int64_t> versions;
  for (const auto& opset : proto.opset_import()) {
    if (is_default_domain(opset.domain())) {
      versions.insert(opset.version());
    }
  }
  if (versions.empty() || *versions.begin() <= 0) {
    refuse("is an ONNX model that names no operator set: it may be cut off");
  }
  if (versions.size() > 1) {
    refuse("names both the operator sets {} and {}", *versions.begin(), *versions.rbegin());
  }
  return *versions.begin();
}

class Decoder {
 public:
  explicit Decoder(fs::path file) : file_(std::move(file)) {}

  Model decode(const onnx::ModelProto& proto) && {
    model_.opset = opset_of(proto);
    model_.external_files = external_files_of(proto, file_);
    for (const auto& function : proto.functions()) {
      functions_.insert(full_type(function.domain(), function.name()));
    }
    const onnx::GraphProto& graph = proto.graph();
    for (const auto& tensor : graph.initializer()) {
      add_initializer(tensor);
    }
    for (const auto& tensor : graph.sparse_initializer()) {
      model_.faults[tensor.values().name()] = "is a sparse initializer, which is not supported";
    }
    for (const auto& input : graph.input()) {
      // An input that has an initializer is a weight.
      if (!model_.constants.contains(input.name())) {
        add_input(input);
      }
    }
    for (const auto& node : graph.node()) {
      add_step(node);
    }
    for (const auto& output : graph.output()) {
      model_.outputs.push_back(output.name());
    }
    return std::move(model_);
  }

 private:
  void define(const std::string& name) {
    if (!defined_.insert(name).second) {
      model_.faults[name] = "is defined twice";
    }
  }

  void add_initializer(const TensorProto& tensor) {
    const Literal literal = literal_of(tensor);
    Literal& known = model_.constants[tensor.name()];
    // Some converters write a shared weight once for each use.
    if (known.array && known.type == literal.type && *known.array == *literal.array) {
      return;
    }
    define(tensor.name());
    known = literal;
    // Strings serve as the names of classes.
    if (!literal.array && tensor.data_type() != TensorProto::STRING) {
      model_.faults.emplace(tensor.name(), unsupported_type_fault(tensor.data_type()));
    }
  }

  void add_input(const onnx::ValueInfoProto& proto) {
    define(proto.name());
    const auto& tensor = proto.type().tensor_type();
    ModelInput input{proto.name(), {}, number_type(tensor.elem_type())};
    check_axes(tensor.shape().dim_size());
    for (const auto& extent : tensor.shape().dim()) {
      input.shape.push_back(std::max<std::int64_t>(extent.dim_value(), 0));
    }
    if (!proto.type().has_tensor_type()) {
      model_.faults.emplace(input.name, "is an input that is not a dense tensor");
    } else if (input.type == nullptr) {
      model_.faults.emplace(input.name, unsupported_type_fault(tensor.elem_type()));
    } else if (!tensor.has_shape() ||
               std::ranges::count(input.shape | std::views::drop(1), 0) > 0) {
      model_.faults.emplace(input.name, "has no fixed shape: only its first axis may be open");
    }
    model_.inputs.push_back(std::move(input));
  }

  void add_step(const onnx::NodeProto& node) {
    Step step{full_type(node.domain(), node.op_type()),
              node.name().empty() && node.output_size() > 0 ? node.output(0) : node.name(),
              {node.input().begin(), node.input().end()},
              {node.output().begin(), node.output().end()},
              {}};
    std::string fault;
    if (functions_.contains(step.type)) {
      fault = fmt::format(
          "comes from the local function '{}'; onnx.inliner.inline_local_functions removes those",
          step.type);
    }
    for (const auto& attribute : node.attribute()) {
      if (step.attributes.contains(attribute.name())) {
        fault =
            fmt::format("comes from a node that has the attribute '{}' twice", attribute.name());
      }
      // A subgraph reads tensors that are not among the node's inputs.
      if (attribute.has_g()) {
        fault = fmt::format(
            "comes from the {} node '{}', and subgraphs are not supported; export the model with "
            "fixed shapes",
            step.type, step.name);
      }
      step.attributes[attribute.name()] = {
          numbers_in(attribute), attribute.has_s() ? std::optional(attribute.s()) : std::nullopt};
    }
    for (const std::string& output : step.outputs) {
      define(output);
      if (!fault.empty()) {
        model_.faults.emplace(output, fault);
      }
    }
    model_.steps.push_back(std::move(step));
  }

  Literal literal_of(const TensorProto& tensor) {
    const NumberType* type = number_type(tensor.data_type());
    if (type == nullptr) {
      return {};
    }
    return about(fmt::format("tensor '{}'", tensor.name()),
                 [&] { return Literal{std::make_shared<Array>(array_of(tensor, *type)), type}; });
  }

  Literal numbers_in(const onnx::AttributeProto& attribute) {
    switch (attribute.type()) {
      case onnx::AttributeProto::FLOAT:
        return scalar_of(attribute.f(), float_type);
      case onnx::AttributeProto::INT:
        return scalar_of(static_cast<double>(attribute.i()), int64_type);
      case onnx::AttributeProto::FLOATS:
        return list_of(attribute.floats(), float_type);
      case onnx::AttributeProto::INTS:
        return list_of(attribute.ints(), int64_type);
      case onnx::AttributeProto::TENSOR:
        return literal_of(attribute.t());
      default:
        return {};
    }
  }

  Array array_of(const TensorProto& tensor, const NumberType& type) {
    if (tensor.has_segment()) {
      refuse("it is stored in segments, which is not supported");
    }
    check_axes(tensor.dims_size());
    const std::size_t width = type.bytes;
    Array array{Shape(tensor.dims().begin(), tensor.dims().end()), {}};
    const std::size_t size = checked_size(array.shape, most_tensor_values);
    values_ += size;
    if (values_ > most_constant_values) {
      refuse("the model is above the limit of {} values", most_constant_values);
    }
    std::string bytes;
    if (tensor.data_location() == TensorProto::EXTERNAL) {
      bytes = read_external_data(file_, tensor, size * width);
    }
    append_little_endian(tensor.int32_data(), width, bytes);
    append_little_endian(tensor.int64_data(), width, bytes);
    append_little_endian(tensor.uint64_data(), width, bytes);
    bytes += tensor.raw_data();
    append_values(bytes, type, array.values);
    array.values.insert(array.values.end(), tensor.float_data().begin(), tensor.float_data().end());
    array.values.insert(array.values.end(), tensor.double_data().begin(),
                        tensor.double_data().end());
    if (array.values.size() != size || bytes.size() % width != 0) {
      refuse("{} values do not fit the shape {}", array.values.size(), describe(array.shape));
    }
    if (type.is_integral() &&
        !std::ranges::all_of(array.values, [&](double value) { return type.holds(value); })) {
      refuse("its values are not of its type, {}", type.name);
    }
    return array;
  }

  fs::path file_;
  Model model_;
  std::set<std::string> defined_;
  std::set<std::string> functions_;
  std::size_t values_ = 0;
};

}  // namespace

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

Model parse_model(const std::string& bytes, const fs::path& file) {
  onnx::ModelProto proto;
  if (!proto.ParseFromString(bytes) || !proto.has_graph()) {
    refuse("is not a whole ONNX model: it is cut off or damaged");
  }
  return Decoder(file).decode(proto);
}

}  // namespace dualgraph::onnx_io
