#include "io/networks/keras.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/input_file.hpp"
#include "io/networks/keras_layers.hpp"
#include "io/networks/keras_weights.hpp"

namespace dualgraph {
namespace {

constexpr std::size_t most_keras_weight_bytes = std::size_t{1} << 31;

using KerasTensors = std::vector<KerasTensor>;

/// An output of one call of a layer.
struct KerasPort {
  std::string layer;
  std::size_t call = 0;
  std::size_t output = 0;
};

/// Keras 2 and 3 wrap a triple [layer, call, output] differently, so any wrapping is taken.
void collect_ports(const Json& json, std::vector<KerasPort>& ports) {
  if (json.is<Json::Object>()) {
    for (const auto& [key, value] : json.members()) {
      if (key == "training" && value.is<bool>() && value.boolean()) {
        throw InputError("is called with training=True, so its result is not fixed");
      }
      collect_ports(value, ports);
    }
  } else if (json.is<Json::List>()) {
    const Json::List& list = json.list();
    if (list.size() >= 3 && list[0].is<std::string>() && list[1].is<double>()) {
      ports.push_back({list[0].text(), list[1].count(), list[2].count()});
    }
    for (const Json& element : list) {
      collect_ports(element, ports);
    }
  }
}

std::vector<KerasPort> ports_in(const Json& json) {
  std::vector<KerasPort> ports;
  collect_ports(json, ports);
  return ports;
}

class KerasModel {
 public:
  KerasModel(NetworkBuilder& builder, const Json& model, KerasWeights weights)
      : builder_(builder), model_(model), layers_(layers_of(model)), weights_(std::move(weights)) {}

  KerasTensors apply(KerasTensors tensors) {
    if (keras_class(model_) != "Sequential") {
      return apply_functional(tensors);
    }
    for (const Json& layer : layers_) {
      tensors = about(subject(layer), [&] { return call(layer, tensors); });
    }
    return tensors;
  }

 private:
  struct Calls {
    std::vector<KerasTensors> results;
    bool is_model = false;
  };

  static std::string subject(const Json& layer) {
    return fmt::format("layer '{}'", keras_name(layer));
  }

  KerasTensors call(const Json& layer, const KerasTensors& inputs) {
    if (keras_class(layer) == "InputLayer") {
      return inputs;
    }
    if (inputs.empty()) {
      throw InputError("has no input");
    }
    if (is_keras_model(layer)) {
      return KerasModel(builder_, layer, weights_.of_inner_model(layers_, layer)).apply(inputs);
    }
    builder_.begin_layer(keras_name(layer));
    return {apply_keras_layer(builder_, layer, inputs,
                              [&] { return weights_.of_layer(layers_, layer); })};
  }

  /// Nothing if one of them is yet to be computed.
  [[nodiscard]] std::optional<KerasTensors> tensors_at(const Json& references) const {
    KerasTensors tensors;
    for (const KerasPort& port : ports_in(references)) {
      const auto found = calls_.find(port.layer);
      if (found == calls_.end()) {
        return std::nullopt;
      }
      // Versions of Keras disagree on whether an inner model's calls count from 0 or 1.
      const auto& [results, is_model] = found->second;
      const std::size_t index = is_model ? 0 : port.call;
      if (index >= results.size() || port.output >= results[index].size()) {
        return std::nullopt;
      }
      tensors.push_back(results[index][port.output]);
    }
    return tensors;
  }

  /// Makes the layer's next call, if there is one and its inputs are there.
  bool advance(const Json& layer) {
    const Json::List& wanted = layer.at("inbound_nodes").list();
    Calls& done = calls_[keras_name(layer)];
    done.is_model = is_keras_model(layer);
    if (done.is_model && wanted.size() > 1) {
      throw InputError("is a model that is called more than once, which is not supported");
    }
    const auto inputs = done.results.size() < wanted.size()
                            ? tensors_at(wanted[done.results.size()])
                            : std::nullopt;
    if (inputs) {
      done.results.push_back(call(layer, *inputs));
    }
    return inputs.has_value();
  }

  KerasTensors apply_functional(const KerasTensors& inputs) {
    const std::vector<KerasPort> entries = ports_in(model_.at("config").at("input_layers"));
    if (entries.size() != inputs.size()) {
      throw InputError(fmt::format("takes {} input tensors, but only {} is supported here",
                                   entries.size(), inputs.size()));
    }
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      calls_[entries[index].layer].results = {{inputs[index]}};
    }
    // A layer that is called twice may have to wait for one that is listed after it.
    for (bool advanced = true; advanced;) {
      advanced = false;
      for (const Json& layer : layers_) {
        while (about(subject(layer), [&] { return advance(layer); })) {
          advanced = true;
        }
      }
    }
    const auto outputs = tensors_at(model_.at("config").at("output_layers"));
    if (!outputs || outputs->empty()) {
      throw InputError("has layers that do not lead from the input to an output");
    }
    return *outputs;
  }

  NetworkBuilder& builder_;
  const Json& model_;
  const Json::List& layers_;
  KerasWeights weights_;
  std::map<std::string, Calls> calls_;
};

std::optional<Shape> stated_input_shape(const Json& layer) {
  const Json& config = layer.at("config");
  for (const char* key : {"batch_input_shape", "batch_shape", "build_input_shape"}) {
    const Json* stated = config.is<Json::Object>() ? keras_setting(config, key) : nullptr;
    if (stated != nullptr && !stated->list().empty()) {
      const Json::List extents(stated->list().begin() + 1, stated->list().end());
      if (!std::ranges::all_of(extents, &Json::is<double>)) {
        throw InputError("has an input of variable size; save the model with a fixed one");
      }
      return Json{extents}.counts();
    }
  }
  return is_keras_model(layer) ? stated_input_shape(layers_of(layer)[0]) : std::nullopt;
}

Shape keras_input_shape(const Json& model, const KerasWeights& weights) {
  if (const std::optional<Shape> stated = stated_input_shape(model)) {
    return *stated;
  }
  const Json::List& layers = layers_of(model);
  const auto first = std::ranges::find_if(layers, [](const Json& layer) {
    const std::string& kind = keras_class(layer);
    return kind == "Dense" || kind.ends_with("D") || is_keras_model(layer);
  });
  if (first != layers.end() && keras_class(*first) == "Dense") {
    const std::vector<Array> arrays = weights.of_layer(layers, *first);
    if (!arrays.empty() && arrays[0].shape.size() == 2) {
      return {arrays[0].shape[0]};
    }
  }
  throw InputError("does not say the shape of its input; start the model with keras.Input(shape)");
}

LoadedNetwork read_keras_model(const Json& model, const KerasWeights& weights) {
  if (!is_keras_model(model)) {
    throw InputError(fmt::format(
        "holds the subclassed model {}, whose code is not in the file; export it to ONNX",
        keras_class(model)));
  }
  NetworkBuilder builder(keras_input_shape(model, weights));
  std::vector<std::string> notices;
  std::vector<Tensor> outputs;
  for (const auto& [tensor, dropped] :
       KerasModel(builder, model, weights).apply({{builder.input(), {}}})) {
    if (!dropped.empty()) {
      notices.push_back(dropped + " is dropped: the outputs are the values before it");
    }
    outputs.push_back(reshaped(tensor, {size_of(tensor.shape)}));
  }
  if (outputs.size() > 1) {
    notices.push_back(fmt::format("the model's {} outputs are joined into one", outputs.size()));
    builder.begin_layer("outputs");
    outputs = {builder.concatenate(outputs, 0)};
  }
  return {std::move(builder).finish(outputs[0]), {}, std::move(notices)};
}

std::string keras_member(const ZipArchive& archive, const std::string& name, std::size_t limit) {
  return about(name, [&] {
    const ByteSource source = archive.open(name);
    if (source.size > limit) {
      throw InputError(fmt::format("is above the limit of {} bytes", limit));
    }
    // In pieces, since the size is only a claim.
    constexpr std::size_t piece = 1 << 20;
    std::string bytes;
    for (std::size_t done = 0; done < source.size; done = bytes.size()) {
      bytes.resize(std::min<std::size_t>(done + piece, source.size));
      source.read(std::span(bytes).subspan(done));
    }
    return bytes;
  });
}

}  // namespace

LoadedNetwork read_keras_hdf5(const hdf5::Group& file) {
  if (!file.has_attribute("model_config")) {
    throw InputError(file.has_attribute("layer_names") || file.has("vars")
                         ? "holds Keras weights without their layers; use model.save('model.keras')"
                         : "is an HDF5 file, but neither a Keras model nor a graph");
  }
  return read_keras_model(parse_json(file.text("model_config")),
                          KerasWeights::by_name(file.group("model_weights")));
}

LoadedNetwork read_keras_archive(const ZipArchive& archive) {
  const Json model = parse_json(keras_member(archive, "config.json", most_text_bytes));
  return read_keras_model(model, KerasWeights::by_class(hdf5::open_image(keras_member(
                                     archive, "model.weights.h5", most_keras_weight_bytes))));
}

}  // namespace dualgraph
