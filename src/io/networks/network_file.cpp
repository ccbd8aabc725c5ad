#include "io/networks/network_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "io/containers/input_file.hpp"
#include "io/containers/npy.hpp"
#include "io/containers/refuse.hpp"
#include "io/keras/keras.hpp"
#include "io/networks/json_network.hpp"
#include "io/networks/named_arrays.hpp"
#include "io/networks/nnet.hpp"
#include "io/networks/safetensors.hpp"
#include "io/networks/truncation.hpp"
#include "io/onnx/onnx_network.hpp"
#include "io/results/file_datasets.hpp"
#include "results/stored_problem.hpp"

namespace dualgraph {
namespace {

constexpr std::size_t network_signature_bytes = 64;
/// A pickle names the module of its outermost object early, but that may be a dict or a wrapper.
constexpr std::size_t bytes_to_find_module = 1 << 16;

constexpr std::string_view export_from_sklearn =
    "Export the model with skl2onnx.to_onnx(model, X[:1]), or a plain MLP with "
    "numpy.savez('model.npz', *model.coefs_, *model.intercepts_)";

[[noreturn]] void refuse_pytorch_pickle() {
  refuse(
      "is a Python pickle, which is never run here. Export the model with torch.onnx.export(model, "
      "example_input, 'model.onnx'), or a plain MLP's state dict with numpy.savez('model.npz', "
      "**{{k: v.cpu().numpy() for k, v in state_dict.items()}})");
}

/// Refuses a pickle, a MATLAB file or a compression other than gzip, and says how to convert it.
void refuse_foreign_format(const std::filesystem::path& file) {
  const std::string start = read_start(file, bytes_to_find_module);
  if (start.starts_with("MATLAB ")) {
    refuse(
        "is a MATLAB file, which is not read as a network. Export the network with "
        "exportONNXNetwork(net, 'model.onnx'), or write W1, b1, W2, b2, ... with jsonencode");
  }
  if (start.starts_with('\x80') || start.starts_with("ccopy_reg\n")) {
    if (start.find("sklearn") == std::string::npos) {
      refuse_pytorch_pickle();
    }
    refuse("is a pickle of a scikit-learn model, which is never run here. {}", export_from_sklearn);
  }
  // The second byte of a zlib stream depends on the level of compression.
  if (start.size() > 1 && start[0] == 'x' &&
      std::string_view("\x01\x5e\x9c\xda").find(start[1]) != std::string_view::npos) {
    refuse("is compressed as by joblib.dump, whose pickles are never run here. {}",
           export_from_sklearn);
  }
  constexpr std::array compressions{std::pair{"BZh", "bzip2"}, std::pair{"\3757zXZ", "xz"},
                                    std::pair{"\x28\xb5\x2f\xfd", "zstd"},
                                    std::pair{"\x04\x22\x4d\x18", "lz4"}};
  for (const auto& [mark, name] : compressions) {
    if (start.starts_with(mark)) {
      refuse("is compressed with {}; unpack it, or use gzip", name);
    }
  }
}

[[noreturn]] void refuse_as_no_network() {
  refuse("is not a network: expected ONNX, Keras, .nnet, safetensors, .npz, JSON or a graph file");
}

/// Called for the formats that name their activations.
void refuse_slope(const ReadingOptions& options) {
  if (options.leaky_slope) {
    refuse("has its own activations, so `leaky_slope` does not apply");
  }
}

/// Applies the option `tensor`, for the formats whose readers do not apply it themselves.
LoadedNetwork truncated(LoadedNetwork loaded, const ReadingOptions& options,
                        CutPoints cut_points = CutPoints::any_layer) {
  if (options.tensor) {
    loaded.network = truncated_at(loaded.network, *options.tensor, cut_points);
  }
  return loaded;
}

LoadedNetwork zipped_network(const ZipArchive& archive, const ReadingOptions& options) {
  const std::vector<std::string> members = archive.names();
  if (std::ranges::any_of(members, [](const auto& name) { return name.ends_with("/data.pkl"); })) {
    refuse_pytorch_pickle();
  }
  if (std::ranges::count(members, "config.json") > 0) {
    refuse_slope(options);
    return read_keras_archive(archive, options);
  }
  const auto read = [&](const std::string& name) { return read_npz_array(archive, name); };
  return truncated(network_from_arrays({array_names(archive), read}, options), options);
}

LoadedNetwork hdf5_network(const hdf5::Group& file, const ReadingOptions& options) {
  if (!file.has_attribute("format") || !file.has("network")) {
    return read_keras_hdf5(file, options);
  }
  LoadedNetwork loaded{load_network(datasets_of(file.group("network"))), {}, {}};
  const std::size_t inputs = loaded.network.inputs();
  if (file.has("domain") &&
      load_domain(datasets_of(file.group("domain")), inputs) != Domain::unbounded(inputs)) {
    loaded.notices.emplace_back("a graph file's domain is used only if `domain` names the file");
  }
  return truncated(std::move(loaded), options, CutPoints::hidden_layer);
}

LoadedNetwork text_network(std::string text, const ReadingOptions& options) {
  if (looks_like_nnet(text)) {
    refuse_slope(options);
    return parse_nnet(text);
  }
  if (text.starts_with("version https://git-lfs")) {
    refuse("is only a Git LFS pointer; run 'git lfs pull'");
  }
  if (!looks_like_json(text)) {
    refuse_as_no_network();
  }
  const Json json = parse_json(std::move(text));
  std::vector<std::string> keys;
  for (const Json::Member& member : json.members()) {
    if (member.key == "layers") {
      refuse_slope(options);
      return network_from_json(json);
    }
    if (member.key == "class_name") {
      refuse("holds Keras layers without their weights; use model.save('model.keras')");
    }
    keys.push_back(member.key);
  }
  const auto read = [&](const std::string& key) {
    return about(fmt::format("array '{}'", key), [&] { return json.at(key).array(); });
  };
  return network_from_arrays({keys, read}, options);
}

bool looks_like_text(std::string_view start) {
  return start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff") ||
         std::ranges::none_of(start, [](unsigned char byte) { return byte < '\t'; });
}

LoadedNetwork network_by_content(const std::filesystem::path& file, const ReadingOptions& options) {
  const FileKind kind = kind_of(file);
  // A safetensors file can start with any two bytes, so it goes before formats with short marks.
  const std::string start = read_start(file, network_signature_bytes);
  if (kind == FileKind::other && looks_like_safetensors(start)) {
    return truncated(network_from_arrays(open_safetensors(file), options), options);
  }
  refuse_foreign_format(file);
  if (kind == FileKind::zip) {
    return zipped_network(ZipArchive(file), options);
  }
  if (kind == FileKind::hdf5) {
    refuse_slope(options);
    return hdf5_network(hdf5::open_to_read(file), options);
  }
  if (looks_like_onnx(file)) {
    refuse_slope(options);
    return read_onnx_network(file, options);
  }
  if (!looks_like_text(start)) {
    refuse_as_no_network();
  }
  return truncated(text_network(read_text(file, most_text_bytes), options), options);
}

}  // namespace

LoadedNetwork read_to_tensor(ReadingOptions options,
                             const std::function<LoadedNetwork(const ReadingOptions&)>& read) {
  constexpr std::string_view suffix = ":logits";
  if (!options.tensor || !options.tensor->ends_with(suffix)) {
    return read(options);
  }
  options.tensor->resize(options.tensor->size() - suffix.size());
  if (options.tensor->empty()) {
    options.tensor.reset();
  }
  LoadedNetwork loaded = read(options);
  loaded.network.set_dropped_ending("");
  return loaded;
}

LoadedNetwork load_network_file(const std::filesystem::path& file, const ReadingOptions& options) {
  return about(file.string(),
               [&] { return read_to_tensor(options, std::bind_front(network_by_content, file)); });
}

}  // namespace dualgraph
