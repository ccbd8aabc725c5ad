#include "io/onnx/model.hpp"

#include <fmt/format.h>
#include <onnx/onnx_pb.h>

#include <algorithm>
#include <bit>
#include <fstream>
#include <limits>
#include <optional>

#include "io/array.hpp"
#include "io/input_file.hpp"
#include "io/onnx/external_data.hpp"

namespace dualgraph::onnx_io {
namespace {

using onnx::TensorProto;
using Kind = ElementType::Kind;

std::optional<ElementType> element_type(std::int64_t type) {
  switch (type) {
    case TensorProto::FLOAT16:
    case TensorProto::BFLOAT16:
      return ElementType{Kind::floating, 2};
    case TensorProto::FLOAT:
      return ElementType{Kind::floating, 4};
    case TensorProto::DOUBLE:
      return ElementType{Kind::floating, 8};
    case TensorProto::INT8:
      return ElementType{Kind::signed_integer, 1};
    case TensorProto::INT16:
      return ElementType{Kind::signed_integer, 2};
    case TensorProto::INT32:
      return ElementType{Kind::signed_integer, 4};
    case TensorProto::INT64:
      return ElementType{Kind::signed_integer, 8};
    case TensorProto::BOOL:
    case TensorProto::UINT8:
      return ElementType{Kind::unsigned_integer, 1};
    case TensorProto::UINT16:
      return ElementType{Kind::unsigned_integer, 2};
    case TensorProto::UINT32:
      return ElementType{Kind::unsigned_integer, 4};
    case TensorProto::UINT64:
      return ElementType{Kind::unsigned_integer, 8};
    default:
      return std::nullopt;
  }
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

void append_values(std::string_view bytes, int type, std::vector<double>& values) {
  const auto bits_at = [&](std::size_t start, std::size_t width) {
    std::uint64_t bits = 0;
    for (std::size_t byte = width; byte-- > 0;) {
      bits = bits << 8 | static_cast<unsigned char>(bytes[start + byte]);
    }
    return bits;
  };
  if (type == TensorProto::BFLOAT16) {
    for (std::size_t start = 0; start + 2 <= bytes.size(); start += 2) {
      values.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits_at(start, 2) << 16)));
    }
  } else if (type == TensorProto::INT64) {
    // These may round: slices use the largest integer for "to the end".
    for (std::size_t start = 0; start + 8 <= bytes.size(); start += 8) {
      values.push_back(static_cast<double>(static_cast<std::int64_t>(bits_at(start, 8))));
    }
  } else {
    append_decoded(bytes, *element_type(type), values);
  }
}

void check_axes(int axes) {
  if (static_cast<std::size_t>(axes) > most_axes) {
    throw InputError(fmt::format("a tensor of {} axes is above the limit of {}", axes, most_axes));
  }
}

template <class Field>
Constant list_of(const Field& field, bool integral) {
  std::vector<double> values(field.begin(), field.end());
  return {std::make_shared<Array>(Array{{values.size()}, std::move(values)}), integral};
}

Constant scalar_of(double value, bool integral) {
  return {std::make_shared<Array>(Array{{}, {value}}), integral};
}

Shape shape_of(const onnx::ValueInfoProto& input) {
  const auto& extents = input.type().tensor_type().shape().dim();
  check_axes(extents.size());
  Shape shape;
  for (const auto& extent : extents) {
    shape.push_back(std::max<std::int64_t>(extent.dim_value(), 0));
  }
  return shape;
}

bool is_default_domain(const std::string& domain) {
  return domain.empty() || domain == "ai.onnx";
}

class Decoder {
 public:
  explicit Decoder(std::filesystem::path file) : file_(std::move(file)) {}

  Constant decode(const TensorProto& tensor) {
    const auto type = element_type(tensor.data_type());
    if (!type) {
      return {};
    }
    return about(fmt::format("tensor '{}'", tensor.name()), [&] {
      return Constant{std::make_shared<Array>(array_of(tensor, type->bytes)),
                      type->kind != Kind::floating};
    });
  }

  Step decode(const onnx::NodeProto& node) {
    Step step{(is_default_domain(node.domain()) ? "" : node.domain() + ".") + node.op_type(),
              node.name().empty() && node.output_size() > 0 ? node.output(0) : node.name(),
              {node.input().begin(), node.input().end()},
              {node.output().begin(), node.output().end()},
              {}};
    for (const auto& attribute : node.attribute()) {
      step.attributes[attribute.name()] = {numbers_in(attribute), attribute.s()};
    }
    return step;
  }

 private:
  Constant numbers_in(const onnx::AttributeProto& attribute) {
    switch (attribute.type()) {
      case onnx::AttributeProto::FLOAT:
        return scalar_of(attribute.f(), false);
      case onnx::AttributeProto::INT:
        return scalar_of(static_cast<double>(attribute.i()), true);
      case onnx::AttributeProto::FLOATS:
        return list_of(attribute.floats(), false);
      case onnx::AttributeProto::INTS:
        return list_of(attribute.ints(), true);
      case onnx::AttributeProto::TENSOR:
        return decode(attribute.t());
      default:
        return {};
    }
  }

  Array array_of(const TensorProto& tensor, std::size_t width) {
    check_axes(tensor.dims_size());
    Array array{Shape(tensor.dims().begin(), tensor.dims().end()), {}};
    const std::size_t size = checked_size(array.shape, most_tensor_values);
    values_ += size;
    if (values_ > most_constant_values) {
      throw InputError(
          fmt::format("the model is above the limit of {} values", most_constant_values));
    }
    std::string bytes;
    if (tensor.data_location() == TensorProto::EXTERNAL) {
      std::map<std::string, std::string> entries;
      for (const auto& entry : tensor.external_data()) {
        entries[entry.key()] = entry.value();
      }
      bytes = read_external_data(file_, entries, size * width);
    }
    append_little_endian(tensor.int32_data(), width, bytes);
    append_little_endian(tensor.int64_data(), width, bytes);
    append_little_endian(tensor.uint64_data(), width, bytes);
    bytes += tensor.raw_data();
    append_values(bytes, tensor.data_type(), array.values);
    array.values.insert(array.values.end(), tensor.float_data().begin(), tensor.float_data().end());
    array.values.insert(array.values.end(), tensor.double_data().begin(),
                        tensor.double_data().end());
    if (array.values.size() != size || bytes.size() % width != 0) {
      throw InputError(fmt::format("{} values do not fit the shape {}", array.values.size(),
                                   describe(array.shape)));
    }
    return array;
  }

  std::filesystem::path file_;
  std::size_t values_ = 0;
};

onnx::ModelProto parse_model(const std::filesystem::path& file) {
  std::error_code failure;
  if (std::filesystem::file_size(file, failure) > std::numeric_limits<int>::max() && !failure) {
    throw InputError("is above the limit of 2 GiB for an ONNX file");
  }
  onnx::ModelProto proto;
  std::ifstream stream(file, std::ios::binary);
  if (!proto.ParseFromIstream(&stream) || !proto.has_graph()) {
    throw InputError("is not a whole ONNX model: it is cut off or damaged");
  }
  return proto;
}

}  // namespace

Model read_model(const std::filesystem::path& file) {
  const onnx::ModelProto proto = parse_model(file);
  Model model;
  for (const auto& opset : proto.opset_import()) {
    model.opset = is_default_domain(opset.domain()) ? opset.version() : model.opset;
  }
  if (model.opset <= 0) {
    throw InputError("is an ONNX model that names no operator set: it may be cut off");
  }
  Decoder decoder(file);
  for (const auto& tensor : proto.graph().initializer()) {
    model.constants[tensor.name()] = decoder.decode(tensor);
  }
  for (const auto& input : proto.graph().input()) {
    if (!model.constants.contains(input.name())) {
      model.inputs[input.name()] = shape_of(input);
    }
  }
  for (const auto& output : proto.graph().output()) {
    model.outputs.push_back(output.name());
  }
  for (const auto& node : proto.graph().node()) {
    model.steps.push_back(decoder.decode(node));
  }
  return model;
}

bool is_floating_type(std::int64_t type) {
  const auto element = element_type(type);
  return element && element->kind == Kind::floating;
}

bool is_integer_type(std::int64_t type) {
  return element_type(type) && !is_floating_type(type) && type != TensorProto::BOOL;
}

}  // namespace dualgraph::onnx_io
