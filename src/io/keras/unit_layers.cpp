// The hidden layers of Keras that slide no window: rectifiers, clips, maxima and minima.

#include <algorithm>
#include <functional>
#include <limits>
#include <map>

#include "io/containers/refuse.hpp"
#include "io/keras/layers.hpp"

namespace dualgraph {
namespace {

constexpr double keras_no_bound = std::numeric_limits<double>::infinity();

Tensor keras_hard_sigmoid(const KerasLayer& layer, const Tensor& x) {
  if (layer.version == 0) {
    refuse(
        "has a hard_sigmoid, whose slope is 1/5 in Keras 2 and 1/6 in Keras 3, and the file does "
        "not say which saved it; export the model to ONNX");
  }
  return layer.builder.hard_sigmoid(x, layer.version < 3 ? 2.5 : 3);
}

/// Keras 3 has a clip's bounds as settings, and Keras 2 as further operands.
Array keras_bound(KerasLayer& layer, std::string_view key, std::size_t operand, double none) {
  if (layer.kind == "Clip") {
    const Json* given = layer.settings.find(key);
    return given != nullptr ? for_one_sample(given->array(), layer.x.shape.size())
                            : Array{{}, {none}};
  }
  if (operand >= layer.inputs.size() || !layer.inputs[operand].constant) {
    refuse("needs two constant bounds");
  }
  return *layer.inputs[operand].constant;
}

Extremum::Kind keras_extremum_kind(const KerasLayer& layer) {
  return layer.kind.find("ax") != std::string::npos ? Extremum::Kind::max : Extremum::Kind::min;
}

}  // namespace

std::optional<Tensor> keras_units(const KerasLayer& layer, const Tensor& x,
                                  const std::string& activation) {
  constexpr double keras_leaky_slope = 0.2;
  if (activation == "relu" || activation == "leaky_relu") {
    return layer.builder.rectify(x, {{}, {activation == "relu" ? 0 : keras_leaky_slope}});
  }
  if (activation == "relu6") {
    return layer.builder.clip(x, 0, 6);
  }
  if (activation == "hard_tanh") {
    return layer.builder.clip(x, -1, 1);
  }
  return activation == "hard_sigmoid" ? std::optional(keras_hard_sigmoid(layer, x)) : std::nullopt;
}

Tensor keras_relu(KerasLayer& layer) {
  KerasSettings& settings = layer.settings;
  if (settings.number("threshold", 0) != 0) {
    refuse("is a ReLU with a threshold, which is not continuous");
  }
  const double usual = layer.kind == "LeakyReLU" ? 0.3 : 0;
  const double slope = settings.number("negative_slope", settings.number("alpha", usual));
  const double most = settings.number("max_value", keras_no_bound);
  // Keras caps only the positive side, so the other must stay below the cap.
  if (most != keras_no_bound && (most < 0 || slope < 0)) {
    refuse("has a max_value, and that or its slope is negative");
  }
  return layer.builder.clip(layer.builder.rectify(layer.x, {{}, {slope}}), -keras_no_bound, most);
}

Tensor keras_parametric_relu(KerasLayer& layer) {
  return layer.builder.rectify(layer.x, layer.weights(1)[0]);
}

Tensor keras_activation_operation(KerasLayer& layer) {
  static const std::map<std::string, std::string> activations{
      {"Relu6", "relu6"}, {"HardSigmoid", "hard_sigmoid"}, {"HardTanh", "hard_tanh"}};
  return *keras_units(layer, layer.x, activations.at(layer.kind));
}

Tensor keras_absolute(KerasLayer& layer) {
  return layer.builder.rectify(layer.x, {{}, {-1}});
}

Tensor keras_clip(KerasLayer& layer) {
  const auto for_each_value = [&](const Array& bound) {
    return selected(bound, broadcasting(bound.shape, layer.x.shape));
  };
  const Array lower = for_each_value(keras_bound(layer, "x_min", 1, -keras_no_bound));
  const Array upper = for_each_value(keras_bound(layer, "x_max", 2, keras_no_bound));
  if (!std::ranges::equal(lower.values, upper.values, std::less_equal{})) {
    refuse("has a lower bound above its upper one, where the backends of Keras differ");
  }
  return layer.builder.clip(layer.x, lower, upper);
}

Tensor keras_extremum(KerasLayer& layer) {
  layer.require_equal_ranks();
  std::vector<Operand> operands;
  operands.reserve(layer.inputs.size());
  for (const KerasTensor& input : layer.inputs) {
    operands.push_back(input.constant ? Operand(*input.constant) : Operand(input.tensor));
  }
  return layer.builder.extremum(operands, keras_extremum_kind(layer));
}

Tensor keras_extremum_over_axes(KerasLayer& layer) {
  if (layer.settings.find("axis") == nullptr) {
    refuse("has no axis, so it mixes the samples of a batch");
  }
  const Shape axes = layer.axes();
  Tensor kept = layer.builder.extremum_over(layer.x, axes, keras_extremum_kind(layer));
  if (layer.settings.flag("keepdims", false)) {
    return kept;
  }
  Shape shape;
  for (std::size_t axis = 0; axis < kept.shape.size(); ++axis) {
    if (std::ranges::count(axes, axis) == 0) {
      shape.push_back(kept.shape[axis]);
    }
  }
  return reshaped(kept, shape);
}

}  // namespace dualgraph
