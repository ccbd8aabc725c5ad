#include "io/network_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/input_file.hpp"
#include "io/networks/json_network.hpp"
#include "io/networks/keras.hpp"
#include "io/networks/named_arrays.hpp"
#include "io/networks/nnet.hpp"
#include "io/networks/safetensors.hpp"
#include "io/npy.hpp"
#include "io/onnx/onnx_network.hpp"
#include "io/stored_problem.hpp"

namespace dualgraph {
namespace {

constexpr std::size_t bytes_to_recognise = 64;

[[noreturn]] void refuse_as_no_network() {
  throw InputError(
      "is not a network: expected ONNX, Keras, .nnet, safetensors, .npz, JSON or a graph file");
}

[[noreturn]] void refuse_pickle() {
  throw InputError(
      "is a Python pickle, which is never run here. Export the model with "
      "torch.onnx.export(model, example_input, 'model.onnx'), or a plain MLP's state dict with "
      "numpy.savez('model.npz', **{k: v.cpu().numpy() for k, v in state_dict.items()})");
}

/// Called for the formats that name their activations.
void refuse_slope(const ReadingOptions& options) {
  if (options.leaky_slope) {
    throw InputError("has its own activations, so --leaky-slope does not apply");
  }
}

LoadedNetwork zipped_network(const ZipArchive& archive, const ReadingOptions& options) {
  const std::vector<std::string> members = archive.names();
  if (std::ranges::any_of(members, [](const auto& name) { return name.ends_with("/data.pkl"); })) {
    refuse_pickle();
  }
  if (std::ranges::count(members, "config.json") > 0) {
    refuse_slope(options);
    return read_keras_archive(archive);
  }
  return network_from_arrays(
      {array_names(archive),
       [&](const std::string& name) { return read_npz_array(archive, name); }},
      options);
}

LoadedNetwork hdf5_network(const hdf5::Group& file) {
  if (!file.has_attribute("format") || !file.has("network")) {
    return read_keras_hdf5(file);
  }
  LoadedNetwork loaded{load_network(file.group("network")), {}, {}};
  const std::size_t inputs = loaded.network.inputs();
  if (file.has("domain") &&
      load_domain(file.group("domain"), inputs) != Domain::unbounded(inputs)) {
    loaded.notices.emplace_back("a graph file's domain is used only if --domain names the file");
  }
  return loaded;
}

LoadedNetwork text_network(std::string text, const ReadingOptions& options) {
  if (looks_like_nnet(text)) {
    refuse_slope(options);
    return parse_nnet(text);
  }
  if (text.starts_with("version https://git-lfs")) {
    throw InputError("is only a Git LFS pointer; run 'git lfs pull'");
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
  if (kind == FileKind::zip) {
    return zipped_network(ZipArchive(file), options);
  }
  if (kind == FileKind::hdf5) {
    refuse_slope(options);
    return hdf5_network(about("is cut off or damaged", [&] { return hdf5::open_to_read(file); }));
  }
  // A safetensors file can start with any two bytes, so it goes before formats with short marks.
  const std::string start = read_start(file, bytes_to_recognise);
  if (looks_like_safetensors(start)) {
    return network_from_arrays(open_safetensors(file), options);
  }
  if (start.starts_with('\x80')) {
    refuse_pickle();
  }
  if (looks_like_onnx(file)) {
    refuse_slope(options);
    return read_onnx_network(file, options);
  }
  if (!looks_like_text(start)) {
    refuse_as_no_network();
  }
  return text_network(read_text(file, most_text_bytes), options);
}

}  // namespace

LoadedNetwork load_network_file(const std::filesystem::path& file, const ReadingOptions& options) {
  return about(file.string(), [&] { return network_by_content(file, options); });
}

}  // namespace dualgraph
