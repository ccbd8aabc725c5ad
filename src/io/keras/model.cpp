// Follows the calls of a Keras model from its inputs to its outputs.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "io/containers/refuse.hpp"
#include "io/keras/keras.hpp"
#include "io/keras/layers.hpp"
#include "io/networks/truncation.hpp"

namespace dualgraph {
namespace {

struct KerasValue {
  KerasTensor computed = {};
  /// Why it cannot be computed, which matters only if the output depends on it.
  std::string failure = {};
  std::set<std::string> inputs = {};  ///< those of the whole model that it depends on
  std::string key = {};               ///< if it is in a dict
  std::string layer = {};             ///< that gave it
};

using KerasValues = std::vector<KerasValue>;
using KerasInputs = std::map<std::string, KerasValue>;

/// What all models of a file share.
struct KerasRun {
  NetworkBuilder& builder;
  const KerasWeightSource& weights;
  KerasVersion version;
  /// The result of each call, by a path such as "encoder/dense".
  std::map<std::string, std::vector<KerasValues>> results = {};
};

bool is_sequential(const Json& model) {
  return keras_class(model) == "Sequential";
}

bool takes_integers(const Json& input_layer) {
  const std::string type = keras_type(input_layer);
  return type.starts_with("int") || type.starts_with("uint") || type == "bool";
}

/// The input shape that a layer states, if any: the batch axis first, and null for an open extent.
const Json::List* stated_batch_shape(const Json& layer) {
  const Json& config = layer.at("config");
  for (const char* key : {"batch_input_shape", "batch_shape", "build_input_shape"}) {
    const Json* stated = config.is<Json::Object>() ? config.find(key) : nullptr;
    if (stated != nullptr && !keras_value(*stated).list().empty()) {
      return &keras_value(*stated).list();
    }
  }
  return is_keras_model(layer) ? stated_batch_shape(layers_of(layer)[0]) : nullptr;
}

/// A model casts what it is given, and adds or removes a last axis of extent 1.
KerasValue through_input_layer(const Json& layer, KerasValue value) {
  if (!takes_integers(layer) || !value.computed.is_integer) {
    require_real_type(layer);
    value.computed.is_integer = false;
  }
  Shape& shape = value.computed.tensor.shape;
  if (const Json::List* stated = stated_batch_shape(layer)) {
    if (stated->size() == shape.size() && shape.back() == 1) {
      shape.pop_back();
    } else if (stated->size() == shape.size() + 2 && stated->back().is<double>() &&
               stated->back().number() == 1) {
      shape.push_back(1);
    }
  }
  return value;
}

/// Gives each input of a functional model its argument: by key or name from a dict, else in turn.
KerasInputs bound_inputs(const Json& model, const KerasValues& arguments) {
  const std::vector<KerasOperand> entries = keras_operands(model.at("config").at("input_layers"));
  const bool is_dict = arguments.size() > 1 && !arguments[0].key.empty();
  if (!is_dict && entries.size() != arguments.size()) {
    refuse("takes {} input tensors, but is given {}", entries.size(), arguments.size());
  }
  KerasInputs inputs;
  for (std::size_t index = 0; const KerasOperand& entry : entries) {
    const std::string& key = entry.key.empty() ? entry.layer : entry.key;
    const auto argument = is_dict ? std::ranges::find(arguments, key, &KerasValue::key)
                                  : arguments.begin() + static_cast<std::ptrdiff_t>(index++);
    if (argument == arguments.end()) {
      refuse("is given no tensor for its input '{}'", key);
    }
    inputs[entry.layer] = *argument;
  }
  return inputs;
}

/// Merging layers line a constant up from the batch axis on, and operators from the last axis.
void fit_constants(KerasValues& values, bool is_operator) {
  std::size_t axes = 0;
  for (const KerasValue& value : values) {
    if (!value.failure.empty()) {
      return;
    }
    axes = std::max(axes, value.computed.tensor.shape.size());
  }
  for (KerasValue& value : values) {
    if (std::optional<Array>& constant = value.computed.constant) {
      if (!is_operator && constant->values.size() > 1 && constant->shape.size() <= axes) {
        refuse("has a constant of shape {}, which lacks the batch axis", describe(constant->shape));
      }
      constant = for_one_sample(*constant, axes);
    }
  }
}

class KerasModel {
 public:
  KerasModel(KerasRun& run, const Json& model, std::string path)
      : run_(run), model_(model), layers_(layers_of(model)), path_(std::move(path)) {
    require_real_type(model);
    if (model.at("config").is<Json::Object>()) {
      KerasSettings settings(model);
      for (const char* key : {"layers", "input_layers", "output_layers"}) {
        std::ignore = settings.find(key);
      }
      settings.refuse_unread();
    }
  }

  KerasValues apply_sequential(KerasValues values) {
    for (const Json& layer : layers_) {
      values = record(layer, call(layer, values));
    }
    return values;
  }

  KerasValues apply_functional(const KerasInputs& inputs, KeyOrder order) {
    for (const Json& layer : layers_) {
      if (const auto input = inputs.find(keras_name(layer)); input != inputs.end()) {
        record(layer, call(layer, {input->second}));
      }
      if (is_keras_model(layer)) {
        inner_models_.insert(keras_name(layer));
      }
    }
    // A layer that is called twice may have to wait for one that is listed after it.
    for (bool advanced = true; advanced;) {
      advanced = false;
      for (const Json& layer : layers_) {
        while (advance(layer)) {
          advanced = true;
        }
      }
    }
    const auto outputs = values_of(keras_operands(model_.at("config").at("output_layers"), order));
    if (!outputs || outputs->empty()) {
      refuse("has layers that do not lead from the input to an output");
    }
    refuse_constants(*outputs);
    return *outputs;
  }

 private:
  static void refuse_constants(const KerasValues& values) {
    if (std::ranges::any_of(values, [](auto& one) { return one.computed.constant.has_value(); })) {
      refuse("has a constant as an input or output, which is not supported");
    }
  }

  [[nodiscard]] KerasValues failure_of(const Json& layer, const Error& error) const {
    return {{.failure = fmt::format("layer '{}{}': {}", path_, keras_name(layer), error.what())}};
  }

  const KerasValues& record(const Json& layer, KerasValues values) {
    for (KerasValue& value : values) {
      value.layer = keras_name(layer);
    }
    run_.results[path_ + keras_name(layer)].push_back(values);
    return calls_[keras_name(layer)].emplace_back(std::move(values));
  }

  KerasValues call(const Json& layer, const KerasValues& arguments) {
    try {
      return result_of(layer, arguments);
    } catch (const Error& error) {
      return failure_of(layer, error);
    }
  }

  KerasValues result_of(const Json& layer, const KerasValues& arguments) {
    if (is_keras_model(layer)) {
      refuse_constants(arguments);
      KerasModel inner(run_, layer, path_ + keras_name(layer) + "/");
      return is_sequential(layer)
                 ? inner.apply_sequential(arguments)
                 : inner.apply_functional(bound_inputs(layer, arguments), KeyOrder::sorted);
    }
    KerasValue result;
    std::vector<KerasTensor> tensors;
    for (const KerasValue& argument : arguments) {
      if (!argument.failure.empty()) {
        return {argument};
      }
      tensors.push_back(argument.computed);
      result.inputs.insert(argument.inputs.begin(), argument.inputs.end());
    }
    if (keras_class(layer) == "InputLayer" && is_built_into_keras(layer) && tensors.size() == 1) {
      refuse_constants(arguments);
      return {through_input_layer(layer, arguments[0])};
    }
    run_.builder.begin_layer(keras_name(layer));
    result.computed = apply_keras_layer(
        run_.builder, layer, tensors, [&] { return run_.weights(layer); }, run_.version);
    return {result};
  }

  /// Returns nothing if the operand is yet to be computed.
  [[nodiscard]] std::optional<KerasValue> value_of(const KerasOperand& operand) const {
    if (operand.constant) {
      return KerasValue{{{}, "", false, operand.constant}};
    }
    // Versions of Keras disagree on whether an inner model's calls count from 0 or 1.
    const std::size_t index = inner_models_.contains(operand.layer) ? 0 : operand.call;
    const auto found = calls_.find(operand.layer);
    if (found == calls_.end() || index >= found->second.size()) {
      return std::nullopt;
    }
    const KerasValues& outputs = found->second[index];
    if (operand.output < outputs.size()) {
      return outputs[operand.output];
    }
    return outputs.empty() || outputs[0].failure.empty() ? std::nullopt : std::optional(outputs[0]);
  }

  [[nodiscard]] std::optional<KerasValues> values_of(
      const std::vector<KerasOperand>& operands) const {
    KerasValues values;
    for (const KerasOperand& operand : operands) {
      const std::optional<KerasValue> value = value_of(operand);
      if (!value) {
        return std::nullopt;
      }
      values.emplace_back(*value).key = operand.key;
    }
    return values;
  }

  /// Makes the layer's next call, if there is one and its inputs are there.
  bool advance(const Json& layer) {
    const Json::List& nodes = layer.at("inbound_nodes").list();
    const std::size_t done = calls_[keras_name(layer)].size();
    if (done >= nodes.size()) {
      return false;
    }
    try {
      if (is_keras_model(layer) && nodes.size() > 1) {
        refuse("is a model that is called more than once, which is not supported");
      }
      const KerasCall wanted = keras_call(layer, nodes[done]);
      std::optional<KerasValues> arguments = values_of(wanted.operands);
      if (!arguments) {
        return false;
      }
      fit_constants(*arguments, wanted.is_operator);
      record(layer, result_of(layer, *arguments));
    } catch (const Error& error) {
      record(layer, failure_of(layer, error));
    }
    return true;
  }

  KerasRun& run_;
  const Json& model_;
  const Json::List& layers_;
  std::string path_;  ///< such as "encoder/", and empty for the outermost model
  std::map<std::string, std::vector<KerasValues>> calls_;
  std::set<std::string> inner_models_;
};

/// An input of the outermost model.
struct OuterInput {
  std::string name;
  Shape shape = {};
  std::string integer_type = {};
  std::string failure = {};
};

Shape keras_input_shape(const Json& layer, const KerasWeightSource& weights) {
  if (const Json::List* stated = stated_batch_shape(layer)) {
    const Json::List extents(stated->begin() + 1, stated->end());
    if (!std::ranges::all_of(extents, &Json::is<double>)) {
      refuse("has an input of variable size; save the model with a fixed one");
    }
    return Json{extents}.counts();
  }
  const Json::List& layers = layers_of(layer);
  const auto first = std::ranges::find_if(layers, [](const Json& inner) {
    const std::string& kind = keras_class(inner);
    return kind == "Dense" || kind.ends_with("D") || is_keras_model(inner);
  });
  if (first != layers.end() && keras_class(*first) == "Dense") {
    const std::vector<Array> arrays = weights(*first);
    if (!arrays.empty() && arrays[0].shape.size() == 2) {
      return {arrays[0].shape[0]};
    }
  }
  refuse("does not say the shape of its input; start the model with keras.Input(shape)");
}

/// `sized` is the input layer, or a Sequential that starts with `first`.
OuterInput outer_input(const Json& sized, const Json& first, const KerasWeightSource& weights) {
  OuterInput entry{keras_name(first)};
  try {
    entry.integer_type = takes_integers(first) ? keras_type(first) : "";
    entry.shape = keras_input_shape(sized, weights);
    checked_size(entry.shape, most_computed_values);
  } catch (const Error& error) {
    entry.failure = error.what();
  }
  return entry;
}

std::vector<OuterInput> outer_inputs(const Json& model, const KerasWeightSource& weights) {
  const Json::List& layers = layers_of(model);
  if (is_sequential(model)) {
    return {outer_input(model, layers[0], weights)};
  }
  std::vector<OuterInput> entries;
  for (const KerasOperand& input :
       keras_operands(model.at("config").at("input_layers"), KeyOrder::as_in_file)) {
    const auto layer = std::ranges::find(layers, input.layer, keras_name);
    if (layer == layers.end() || std::ranges::count(entries, input.layer, &OuterInput::name) > 0) {
      refuse("lacks its input '{}', or lists it twice", input.layer);
    }
    entries.push_back(outer_input(*layer, *layer, weights));
  }
  return entries;
}

/// One input keeps its shape, and several lie in one vector.
Shape joined_shape(const std::vector<OuterInput>& entries) {
  std::vector<Shape> shapes;
  std::size_t size = 0;
  for (const OuterInput& entry : entries) {
    if (entry.failure.empty()) {
      size += size_of(shapes.emplace_back(entry.shape));
    }
  }
  if (shapes.empty()) {
    throw InputError(entries.empty() ? "has no input" : entries[0].failure);
  }
  return shapes.size() == 1 ? shapes[0] : Shape{size};
}

KerasInputs split_input(NetworkBuilder& builder, const std::vector<OuterInput>& entries) {
  KerasInputs inputs;
  std::size_t first = 0;
  for (const auto& [name, shape, integer_type, failure] : entries) {
    KerasValue& value = inputs[name] = {.failure = failure, .inputs = {name}};
    if (failure.empty()) {
      builder.begin_layer(name);
      const Selection part{shape, positions(size_of(shape), first)};
      value.computed = {builder.select(builder.input(), part), "", !integer_type.empty()};
      first += size_of(shape);
    }
  }
  return inputs;
}

/// The key of an output, or else the path of a layer, or else the end of such a path.
KerasValues values_named(const std::string& name, const KerasValues& outputs, const KerasRun& run) {
  if (const auto output = std::ranges::find(outputs, name, &KerasValue::key);
      output != outputs.end() && !name.empty()) {
    return {*output};
  }
  std::vector<std::string> paths;
  std::vector<std::string> fitting;
  for (const KerasValue& output : outputs) {
    paths.push_back(output.key.empty() ? output.layer : output.key);
  }
  for (const auto& [path, calls] : run.results) {
    paths.push_back(path);
    if (run.results.contains(name) ? path == name : path.ends_with("/" + name)) {
      fitting.insert(fitting.end(), calls.size(), path);
    }
  }
  if (fitting.size() != 1) {
    refuse_tensor(name, fitting.size(), fitting.empty() ? paths : fitting);
  }
  return run.results.at(fitting[0])[0];
}

std::vector<std::string> notices_about(const std::vector<OuterInput>& entries,
                                       const KerasValues& outputs) {
  std::vector<std::string> notices;
  std::vector<std::string> names;
  for (const OuterInput& entry : entries) {
    if (entry.failure.empty()) {
      names.push_back(fmt::format("'{}' {}", entry.name, describe(entry.shape)));
      if (!entry.integer_type.empty()) {
        notices.push_back(
            fmt::format("the input '{}' has the dtype {}, and is read as real numbers", entry.name,
                        entry.integer_type));
      }
    }
  }
  if (entries.size() > 1) {
    notices.push_back(fmt::format("of the model's {} inputs, the output depends on {}{}",
                                  entries.size(), fmt::join(names, ", "),
                                  names.size() > 1 ? ", which are joined in this order" : ""));
  }
  names.clear();
  for (const KerasValue& output : outputs) {
    names.push_back(output.key.empty() ? output.layer : output.key);
    if (!output.computed.dropped.empty()) {
      notices.push_back(output.computed.dropped +
                        " is dropped: the outputs are the values before it");
    }
  }
  if (outputs.size() > 1) {
    notices.push_back(fmt::format("the model's {} outputs are joined into one: {} (see `tensor`)",
                                  outputs.size(), fmt::join(names, ", ")));
  }
  return notices;
}

/// Returns nothing if the output does not need some inputs. It marks those, for another attempt.
std::optional<LoadedNetwork> network_on(std::vector<OuterInput>& entries, const Json& model,
                                        const KerasWeightSource& weights, KerasVersion version,
                                        const ReadingOptions& options) {
  NetworkBuilder builder(joined_shape(entries));
  KerasRun run{builder, weights, version};
  const KerasInputs inputs = split_input(builder, entries);
  KerasModel outermost(run, model, "");
  KerasValues outputs = is_sequential(model)
                            ? outermost.apply_sequential({inputs.begin()->second})
                            : outermost.apply_functional(inputs, KeyOrder::as_in_file);
  if (options.tensor) {
    outputs = values_named(*options.tensor, outputs, run);
  }
  std::set<std::string> needed;
  std::vector<Tensor> parts;
  for (const KerasValue& output : outputs) {
    if (!output.failure.empty()) {
      throw InputError(output.failure);
    }
    needed.insert(output.inputs.begin(), output.inputs.end());
    const Tensor& tensor = output.computed.tensor;
    parts.push_back(reshaped(tensor, {size_of(tensor.shape)}));
  }
  bool needs_all = true;
  for (OuterInput& entry : entries) {
    if (entry.failure.empty() && !needed.contains(entry.name)) {
      entry.failure = "does not depend on its input";
      needs_all = false;
    }
  }
  if (!needs_all) {
    return std::nullopt;
  }
  builder.begin_layer("outputs");
  const Tensor output = parts.size() == 1 ? parts[0] : builder.concatenate(parts, 0);
  Network network = std::move(builder).finish(output);
  for (const KerasValue& part : outputs) {
    if (!part.computed.dropped.empty()) {
      network.set_dropped_ending(part.computed.dropped);
    }
  }
  return LoadedNetwork{std::move(network), {}, notices_about(entries, outputs)};
}

}  // namespace

LoadedNetwork network_from_keras(const Json& model, const KerasWeightSource& weights,
                                 KerasVersion version, const ReadingOptions& options) {
  std::vector<OuterInput> entries = outer_inputs(model, weights);
  std::optional<LoadedNetwork> loaded;
  while (!loaded) {
    loaded = network_on(entries, model, weights, version, options);
  }
  return std::move(*loaded);
}

}  // namespace dualgraph
