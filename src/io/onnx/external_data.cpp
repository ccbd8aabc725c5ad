#include "io/onnx/external_data.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <set>

#include "core/text.hpp"
#include "io/containers/refuse.hpp"

namespace dualgraph::onnx_io {
namespace {

namespace fs = std::filesystem;
using onnx::TensorProto;

/// The locations of external data, in the parts of a model that are read and in all others.
struct Locations {
  void visit(const TensorProto& tensor) {
    for (const auto& entry : tensor.external_data()) {
      if (entry.key() == "location") {
        found.insert(folder / entry.value());
      }
    }
  }

  void visit(const onnx::SparseTensorProto& tensor) {
    visit(tensor.values());
    visit(tensor.indices());
  }

  void visit(const onnx::AttributeProto& attribute) {
    visit(attribute.t());
    visit(attribute.tensors());
    visit(attribute.sparse_tensor());
    visit(attribute.sparse_tensors());
    visit(attribute.g());
    visit(attribute.graphs());
  }

  void visit(const onnx::NodeProto& node) { visit(node.attribute()); }
  void visit(const onnx::FunctionProto& function) { visit(function.node()); }

  void visit(const onnx::GraphProto& graph) {
    visit(graph.initializer());
    visit(graph.sparse_initializer());
    visit(graph.node());
  }

  void visit(const onnx::TrainingInfoProto& training) {
    visit(training.initialization());
    visit(training.algorithm());
  }

  template <class Message>
  void visit(const google::protobuf::RepeatedPtrField<Message>& messages) {
    for (const Message& message : messages) {
      visit(message);
    }
  }

  fs::path folder;
  std::set<std::string> found;
};

/// Refuses a location outside the model's folder, also one that is reached through a link.
fs::path file_beside(const fs::path& model, const fs::path& location) {
  const auto outside = [&] {
    return InputError(
        fmt::format("the external data '{}' lies outside the model's folder", location.string()));
  };
  if (location.is_absolute() || std::ranges::count(location, "..") > 0) {
    throw outside();
  }
  std::error_code failure;
  const fs::path folder = fs::canonical(fs::absolute(model).parent_path(), failure);
  const fs::path file = failure ? fs::path() : fs::canonical(folder / location, failure);
  if (!fs::is_regular_file(file, failure)) {
    refuse("the external data '{}' is missing: it belongs beside the model", location.string());
  }
  if (std::ranges::mismatch(folder, file).in1 != folder.end()) {
    throw outside();
  }
  return file;
}

}  // namespace

std::vector<fs::path> external_files_of(const onnx::ModelProto& proto, const fs::path& file) {
  Locations locations{file.parent_path(), {}};
  locations.visit(proto.graph());
  locations.visit(proto.functions());
  locations.visit(proto.training_info());
  return {locations.found.begin(), locations.found.end()};
}

std::string read_external_data(const fs::path& model, const TensorProto& tensor,
                               std::size_t bytes) {
  std::map<std::string, std::string> entries;
  for (const auto& entry : tensor.external_data()) {
    entries[entry.key()] = entry.value();
  }
  const auto count_in = [&](const std::string& key, std::size_t otherwise) {
    const auto count = entries.contains(key) ? parse_count(entries.at(key)) : otherwise;
    if (!count) {
      refuse("the external data has the {} '{}'", key, entries.at(key));
    }
    return *count;
  };
  if (!entries.contains("location") || count_in("length", bytes) != bytes) {
    refuse("the external data has no location, or a length that does not fit the shape");
  }
  const std::string& location = entries.at("location");
  const std::uint64_t offset = count_in("offset", 0);
  std::ifstream stream(file_beside(model, location), std::ios::binary | std::ios::ate);
  const auto size = static_cast<std::uint64_t>(stream.tellg());
  if (stream && (offset > size || bytes > size - offset)) {
    refuse("the external data '{}' is cut off", location);
  }
  std::string data(stream ? bytes : 0, '\0');
  if (!stream.seekg(static_cast<std::streamoff>(offset)).read(data.data(), std::ssize(data))) {
    refuse("the external data '{}' cannot be read", location);
  }
  return data;
}

}  // namespace dualgraph::onnx_io
