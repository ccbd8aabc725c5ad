// One libFuzzer program for all parsers; DUALGRAPH_FUZZ_TARGET chooses which. A parser may accept
// its input or throw Error, and anything else is a finding.
#include <algorithm>
#include <cstdlib>
#include <map>

#include "cli/config_file.hpp"
#include "dualgraph/files.hpp"
#include "io/containers/input_file.hpp"
#include "io/containers/json.hpp"
#include "io/containers/npy.hpp"
#include "io/domains/domain_file.hpp"
#include "io/keras/keras.hpp"
#include "io/keras/layers.hpp"
#include "io/networks/json_network.hpp"
#include "io/networks/nnet.hpp"
#include "io/networks/safetensors.hpp"
#include "io/onnx/onnx_network.hpp"
#include "network/point_checks.hpp"
#include "support/hdf5_files.hpp"
#include "support/outcome.hpp"
#include "support/scratch_folder.hpp"

namespace dualgraph {

namespace {

/// The seeds have that many.
constexpr std::size_t seed_inputs = 4;

std::filesystem::path as_file(const std::string& bytes, const char* name = "input") {
  static const testing::ScratchFolder folder;
  testing::write_file(folder.path() / name, bytes);
  return folder.path() / name;
}

ByteSource as_source(std::string_view bytes) {
  return {bytes.size(), [bytes](std::span<char> buffer) mutable {
            if (buffer.size() > bytes.size()) {
              throw InputError("is cut off");
            }
            bytes.remove_prefix(bytes.copy(buffer.data(), buffer.size()));
          }};
}

void read_data(const std::string& bytes, const Shape& input, std::size_t shrink = 1) {
  PointsOptions options;
  options.path = as_file(bytes);
  options.shrink = shrink;
  const Points data = read_points(options, Network(input), {});
  for (std::size_t row = 0; row < std::min<std::size_t>(data.size(), 8); ++row) {
    std::ignore = data.point(row);
  }
  class_labels(data, 10);
}

/// Two tables, with a form feed between them.
void read_joined_tables(const std::string& text) {
  const std::size_t end = std::min(text.find('\f'), text.size());
  PointsOptions options;
  options.path = as_file(text.substr(0, end)).string() + "," +
                 as_file(text.substr(std::min(end + 1, text.size())), "second").string();
  labels_of(read_points(options, std::nullopt, {}));
}

void read_domain(const std::string& bytes) {
  load_domain_file(as_file(bytes), seed_inputs,
                   bytes.size() % 2 == 0 ? std::optional<std::size_t>(1) : std::nullopt);
}

/// Either reader may refuse what the other takes.
void read_vnnlib(const std::string& bytes) {
  testing::outcome_of([&] { return read_property(as_file(bytes), Network({seed_inputs}), {}); });
  read_domain(bytes);
}

/// Only the model's description is fuzzed, since HDF5 itself does not survive damaged files. The
/// layers a, b and c, and the inner model m with its layer a, each have a kernel of 2 x 2.
void walk_keras_model(const std::string& config) {
  const hdf5::Group file = hdf5::create_file(as_file(""));
  file.set_text("model_config", config);
  const hdf5::Group weights = file.add_group("model_weights");
  for (const std::string name : {"a", "b", "c", "m"}) {
    const hdf5::Group layer = weights.add_group(name);
    const std::string kernel = (name == "m" ? "a" : name) + "/kernel:0";
    layer.set_text("weight_names", kernel);
    testing::write_dataset(layer, kernel, {2, 2}, std::vector<double>{1, -2, 3, 4});
  }
  read_keras_hdf5(file, {});
}

/// {"input": SHAPE, "layers": [...]}, where a layer of a Keras config also lists its "weights".
void apply_keras_layers(const std::string& text) {
  const Json json = parse_json(text);
  NetworkBuilder builder(json.at("input").counts());
  KerasTensor last{builder.input(), ""};
  for (const Json& layer : json.at("layers").list()) {
    const std::vector<KerasTensor> inputs(layer.find("twice") == nullptr ? 1 : 2, last);
    const auto read_weights = [&] {
      std::vector<Array> weights;
      std::ranges::transform(layer.at("weights").list(), std::back_inserter(weights), &Json::array);
      return weights;
    };
    last = apply_keras_layer(builder, layer, inputs, read_weights, 3);
  }
}

using Target = void (*)(const std::string&);

Target target_named(const char* name) {
  using Text = const std::string&;
  const std::map<std::string, Target> targets{
      {"box", [](Text text) { describe(parse_box(text, seed_inputs)); }},
      {"cifar", [](Text bytes) { read_data(bytes, {16, 16, 3}, 2); }},
      {"config",
       [](Text text) { cli::read_config_file(as_file(text), commands::build_command()); }},
      {"csv", [](Text text) { read_data(text, {seed_inputs}); }},
      {"half_spaces", read_domain},
      {"idx", [](Text bytes) { read_data(bytes, {seed_inputs}, 2); }},
      {"joined", read_joined_tables},
      {"json", [](Text text) { network_from_json(parse_json(text)); }},
      {"keras", apply_keras_layers},
      {"keras_model", walk_keras_model},
      {"nnet", [](Text text) { parse_nnet(text); }},
      {"npy",
       [](Text bytes) {
         read_npy(as_source(bytes));
         read_data(bytes, {seed_inputs});
       }},
      {"npz", [](Text bytes) { read_data(bytes, {seed_inputs}); }},
      {"onnx", [](Text bytes) { read_onnx_network(as_file(bytes)); }},
      {"safetensors",
       [](Text bytes) { network_from_arrays(open_safetensors(as_file(bytes)), {}); }},
      {"vnnlib", read_vnnlib}};
  return targets.at(name == nullptr ? "" : name);
}

}  // namespace
}  // namespace dualgraph

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const dualgraph::Target target =
      dualgraph::target_named(std::getenv("DUALGRAPH_FUZZ_TARGET"));
  try {
    target(std::string(data, data + size));
  } catch (const dualgraph::Error&) {
    return 0;
  }
  return 0;
}
