// Makes a network of a Keras model: joins its inputs into one vector, and likewise its outputs.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "io/containers/refuse.hpp"
#include "io/keras/model.hpp"
#include "io/networks/truncation.hpp"

namespace dualgraph {
namespace {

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

/// `sized` states the shape. It is the input layer, or a Sequential that starts with `first`.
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
  KerasValues outputs = apply_keras_model(run, model, inputs);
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
