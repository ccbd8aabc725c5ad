#include "io/keras/model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/containers/refuse.hpp"

namespace dualgraph {
namespace {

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

}  // namespace

KerasValues apply_keras_model(KerasRun& run, const Json& model, const KerasInputs& inputs) {
  KerasModel outermost(run, model, "");
  return is_sequential(model) ? outermost.apply_sequential({inputs.begin()->second})
                              : outermost.apply_functional(inputs, KeyOrder::as_in_file);
}

}  // namespace dualgraph
