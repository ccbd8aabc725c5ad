#include "io/keras/layers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/text.hpp"
#include "io/containers/refuse.hpp"

namespace dualgraph {
namespace {

std::size_t only_keras_axis(KerasLayer& layer) {
  const Shape axes = layer.axes();
  if (axes.size() != 1) {
    refuse("needs exactly one axis");
  }
  return axes[0];
}

Tensor keras_dense(KerasLayer& layer) {
  const std::vector<Array> arrays = layer.kernels_and_bias(1);
  const Array kernel = selected(arrays[0], transposition(arrays[0].shape, Shape{1, 0}));
  const std::size_t units = kernel.shape[0];
  layer.settings.expect("units", units);
  const std::vector<double>& bias = arrays[1].values;
  if (!bias.empty() && bias.size() != units) {
    refuse("has {} biases for {} units", bias.size(), units);
  }
  const Tensor product = layer.builder.dense(layer.x, kernel);
  return bias.empty() ? product : layer.builder.add(product, Array{{units}, bias});
}

Tensor keras_batch_normalisation(KerasLayer& layer) {
  const std::size_t scales = layer.settings.flag("scale", true) ? 1 : 0;
  const std::size_t shifts = layer.settings.flag("center", true) ? 1 : 0;
  const std::vector<Array> arrays = layer.weights(scales + shifts + 2);
  const std::size_t axis = only_keras_axis(layer);
  const std::size_t channels = layer.x.shape[axis];
  return layer.builder.normalise(
      layer.x, axis,
      {.mean = arrays[scales + shifts].values,
       .variance = arrays.back().values,
       .scale = scales > 0 ? arrays[0].values : std::vector(channels, 1.0),
       .shift = shifts > 0 ? arrays[scales].values : std::vector(channels, 0.0),
       .epsilon = layer.settings.at("epsilon").number()});
}

Tensor keras_normalisation(KerasLayer& layer) {
  constexpr double least_deviation = 1e-7;
  KerasSettings& settings = layer.settings;
  std::vector<Array> statistics =
      settings.find("mean") != nullptr
          ? std::vector{settings.at("mean").array(), settings.at("variance").array()}
          : layer.weights(3);
  statistics.resize(2);
  Shape kept(layer.x.shape.size(), 1);
  for (const std::size_t axis : settings.find("axis") != nullptr ? layer.axes() : Shape()) {
    kept[axis] = layer.x.shape[axis];
  }
  for (Array& array : statistics) {
    if (array.values.size() != 1 && array.values.size() != size_of(kept)) {
      refuse("has statistics that do not fit {}", describe(kept));
    }
    array.shape = array.values.size() == 1 ? Shape() : kept;
  }
  const Array& mean = statistics[0];
  Array& deviation = statistics[1];
  for (double& value : deviation.values) {
    value = std::max(std::sqrt(value), least_deviation);
  }
  NetworkBuilder& builder = layer.builder;
  return settings.flag("invert", false)
             ? builder.add(builder.multiply(layer.x, deviation), mean)
             : builder.divide(builder.subtract(layer.x, mean), deviation);
}

Tensor keras_rescaling(KerasLayer& layer) {
  const auto constant = [&](std::string_view key) {
    return for_one_sample(layer.settings.at(key).array(), layer.x.shape.size());
  };
  return layer.builder.add(layer.builder.multiply(layer.x, constant("scale")), constant("offset"));
}

Tensor keras_flatten(KerasLayer& layer) {
  const Shape& shape = layer.x.shape;
  Shape order = positions(shape.size());
  if (!layer.is_channels_last() && !order.empty()) {
    std::ranges::rotate(order, order.begin() + 1);
  }
  return reshaped(layer.builder.select(layer.x, transposition(shape, order)), {size_of(shape)});
}

Tensor keras_reshape(KerasLayer& layer) {
  const Json::List& target = layer.settings.at("target_shape").list();
  Shape shape;
  for (const Json& extent : target) {
    shape.push_back(extent.number() == -1 ? 1 : extent.count());
  }
  const std::size_t known = std::max<std::size_t>(checked_size(shape), 1);
  if (const auto free = std::ranges::find(target, -1, &Json::number); free != target.end()) {
    shape[free - target.begin()] = size_of(layer.x.shape) / known;
  }
  return reshaped(layer.x, shape);
}

Tensor keras_permute(KerasLayer& layer) {
  Shape order = layer.settings.at("dims").counts();
  for (std::size_t& axis : order) {
    --axis;
  }
  return layer.builder.select(layer.x, transposition(layer.x.shape, order));
}

Tensor keras_repeat(KerasLayer& layer) {
  Shape shape = layer.x.shape;
  shape.insert(shape.begin(), layer.settings.at("n").count());
  checked_size(shape, most_computed_values);
  return layer.builder.select(layer.x, broadcasting(layer.x.shape, shape));
}

/// Add, Subtract and Average.
Tensor keras_sum(KerasLayer& layer) {
  NetworkBuilder& builder = layer.builder;
  layer.require_equal_ranks();
  const bool subtracts = layer.kind == "Subtract";
  Tensor total = layer.x;
  if (subtracts && layer.inputs[0].constant) {
    return builder.add(builder.multiply(total, {{}, {-1}}), *layer.inputs[0].constant);
  }
  for (const KerasTensor& other : layer.inputs) {
    if (other.constant) {
      total = subtracts ? builder.subtract(total, *other.constant)
                        : builder.add(total, *other.constant);
    } else if (&other.tensor != &layer.x) {
      total = subtracts ? builder.subtract(total, other.tensor) : builder.add(total, other.tensor);
    }
  }
  return layer.kind == "Average"
             ? builder.divide(total, {{}, {static_cast<double>(layer.inputs.size())}})
             : total;
}

/// Multiply and Divide.
Tensor keras_product(KerasLayer& layer) {
  const bool divides = layer.kind != "Multiply";
  if (divides && !layer.inputs[1].constant) {
    refuse("divides by a tensor, which is not piecewise linear");
  }
  Tensor total = layer.x;
  for (const KerasTensor& other : layer.inputs) {
    if (other.constant) {
      total = divides ? layer.builder.divide(total, *other.constant)
                      : layer.builder.multiply(total, *other.constant);
    } else if (&other.tensor != &layer.x) {
      refuse("is a Multiply of two tensors, which is not piecewise linear");
    }
  }
  return total;
}

Tensor keras_concatenate(KerasLayer& layer) {
  std::vector<Tensor> parts;
  for (const KerasTensor& input : layer.inputs) {
    if (input.constant) {
      refuse("is a Concatenate with a constant, which is not supported");
    }
    parts.push_back(input.tensor);
  }
  return layer.builder.concatenate(parts, only_keras_axis(layer));
}

/// Whether Keras gives reals from integers, the same integers, or does arithmetic in their type.
enum class OnIntegers : std::uint8_t { converts, keeps, computes };

struct KerasStep {
  Tensor (*apply)(KerasLayer&);
  OnIntegers on_integers;
  std::size_t most_inputs = 1;
};

/// By class, with "ND" for "1D" and "2D".
const std::map<std::string, KerasStep>& keras_steps() {
  using enum OnIntegers;
  constexpr std::size_t any = -1;
  static const std::map<std::string, KerasStep> steps{
      {"Dense", {keras_dense, converts}},
      {"ConvND", {keras_convolution, converts}},
      {"ConvNDTranspose", {keras_transposed_convolution, converts}},
      {"DepthwiseConvND", {keras_depthwise_convolution, converts}},
      {"SeparableConvND", {keras_separable_convolution, converts}},
      {"BatchNormalization", {keras_batch_normalisation, converts}},
      {"Normalization", {keras_normalisation, converts}},
      {"Rescaling", {keras_rescaling, converts}},
      {"AveragePoolingND", {keras_pooling, computes}},
      {"MaxPoolingND", {keras_pooling, keeps}},
      {"GlobalAveragePoolingND", {keras_global_pooling, computes}},
      {"GlobalMaxPoolingND", {keras_global_pooling, keeps}},
      {"ZeroPaddingND", {keras_padding, keeps}},
      {"CroppingND", {keras_cropping, keeps}},
      {"UpSamplingND", {keras_upsampling, keeps}},
      {"Flatten", {keras_flatten, keeps}},
      {"Reshape", {keras_reshape, keeps}},
      {"Permute", {keras_permute, keeps}},
      {"RepeatVector", {keras_repeat, keeps}},
      {"Relu", {keras_relu, computes}},
      {"ReLU", {keras_relu, computes}},
      {"LeakyReLU", {keras_relu, computes}},
      {"PReLU", {keras_parametric_relu, computes}},
      {"Relu6", {keras_activation_operation, computes}},
      {"HardSigmoid", {keras_activation_operation, computes}},
      {"HardTanh", {keras_activation_operation, computes}},
      {"Abs", {keras_absolute, computes}},
      {"Absolute", {keras_absolute, computes}},
      {"Clip", {keras_clip, computes}},
      {"clip_by_value", {keras_clip, computes, 3}},
      {"Maximum", {keras_extremum, computes, any}},
      {"Minimum", {keras_extremum, computes, any}},
      {"Max", {keras_extremum_over_axes, keeps}},
      {"Min", {keras_extremum_over_axes, keeps}},
      {"Amax", {keras_extremum_over_axes, keeps}},
      {"Amin", {keras_extremum_over_axes, keeps}},
      {"MaxPool", {keras_pooling, keeps}},
      {"Add", {keras_sum, computes, any}},
      {"Average", {keras_sum, computes, any}},
      {"Subtract", {keras_sum, computes, 2}},
      {"Multiply", {keras_product, computes, any}},
      {"Divide", {keras_product, computes, 2}},
      {"TrueDivide", {keras_product, computes, 2}},
      {"Concatenate", {keras_concatenate, keeps, any}}};
  return steps;
}

/// The class, or for what Keras 2 records of `a + b` and the like, the class that does the same.
std::string keras_kind(const Json& layer, KerasSettings& settings) {
  static const std::map<std::string, std::string> operators{{"__operators__.add", "Add"},
                                                            {"math.add", "Add"},
                                                            {"math.subtract", "Subtract"},
                                                            {"math.multiply", "Multiply"},
                                                            {"math.truediv", "Divide"},
                                                            {"nn.relu", "Relu"},
                                                            {"nn.relu6", "Relu6"},
                                                            {"math.abs", "Abs"},
                                                            {"math.maximum", "Maximum"},
                                                            {"math.minimum", "Minimum"},
                                                            {"clip_by_value", "clip_by_value"}};
  if (keras_class(layer) == "Reshape" && settings.find("newshape") != nullptr) {
    return "keras.ops.reshape";
  }
  if (keras_class(layer) != "TFOpLambda") {
    return keras_class(layer);
  }
  const std::string& function = settings.at("function").text();
  return operators.contains(function) ? operators.at(function) : "TFOpLambda of " + function;
}

/// At inference these layers apply at most an activation. Their other settings are for training.
bool is_idle_at_inference(const std::string& kind) {
  constexpr std::string_view idle =
      "Activation ActivityRegularization AlphaDropout AugMix CutMix Dropout GaussianDropout "
      "GaussianNoise Identity MixUp RandAugment RandomBrightness RandomColorDegeneration "
      "RandomColorJitter RandomContrast RandomElasticTransform RandomErasing RandomFlip "
      "RandomGaussianBlur RandomGrayscale RandomHue RandomInvert RandomPerspective "
      "RandomPosterization RandomRotation RandomSaturation RandomSharpness RandomShear "
      "RandomTranslation RandomZoom Softmax SpatialDropout1D SpatialDropout2D SpatialDropout3D";
  return is_listed(idle, kind);
}

void refuse_dropped(const KerasTensor& input) {
  if (!input.dropped.empty()) {
    refuse("follows {}, which is not piecewise linear", input.dropped);
  }
}

const KerasStep& keras_step_for(const KerasLayer& layer) {
  std::string family = layer.kind;
  const std::size_t digit = std::min(family.find("1D"), family.find("2D"));
  if (digit != std::string::npos) {
    family[digit] = 'N';
  }
  if (!keras_steps().contains(family) || layer.kind.find("ND") != std::string::npos) {
    refuse("is a {}, which is not supported", layer.kind);
  }
  if (digit != std::string::npos && layer.x.shape.size() != (layer.kind[digit] == '1' ? 2 : 3)) {
    refuse("does not fit an input of shape {}", describe(layer.x.shape));
  }
  const KerasStep& step = keras_steps().at(family);
  const std::size_t count = layer.inputs.size();
  if (count > step.most_inputs || (count == 1 && step.most_inputs > 1)) {
    refuse("is a {} of {} tensors", layer.kind, count);
  }
  return step;
}

/// Applies a layer, but not yet its activation.
KerasTensor take_keras_step(KerasLayer& layer) {
  const KerasStep& step = keras_step_for(layer);
  const bool only_reshapes = layer.kind == "Flatten" || layer.kind == "Reshape";
  if (!only_reshapes) {
    std::ranges::for_each(layer.inputs, refuse_dropped);
  }
  const bool is_integer = std::ranges::all_of(
      layer.inputs, [](const KerasTensor& input) { return input.is_integer || input.constant; });
  if (is_integer && step.on_integers == OnIntegers::computes) {
    refuse("is a {} of integers, which is not supported; give the input a floating-point dtype",
           layer.kind);
  }
  KerasTensor result{step.apply(layer), layer.inputs[0].dropped,
                     is_integer && step.on_integers == OnIntegers::keeps};
  layer.settings.refuse_unread();
  return result;
}

KerasTensor activated(const KerasLayer& step, KerasTensor x, const std::string& activation,
                      const std::string& layer) {
  if (activation == "linear") {
    return x;
  }
  refuse_dropped(x);
  if (const std::optional<Tensor> units = keras_units(step, x.tensor, activation)) {
    return {*units, "", x.is_integer};
  }
  if (!is_listed("softmax log_softmax sigmoid tanh", activation)) {
    refuse("has the activation {}, which is not supported", activation);
  }
  return {x.tensor, fmt::format("the {} of layer '{}'", activation, layer)};
}

}  // namespace

KerasTensor apply_keras_layer(NetworkBuilder& builder, const Json& layer,
                              const std::vector<KerasTensor>& inputs,
                              const KerasArrays& read_weights, KerasVersion version) {
  if (!is_built_into_keras(layer)) {
    refuse("is a custom {}, whose code is not in the file; export the model to ONNX",
           keras_class(layer));
  }
  require_real_type(layer);
  const auto first =
      std::ranges::find_if(inputs, [](const KerasTensor& input) { return !input.constant; });
  if (first == inputs.end()) {
    refuse("has no input");
  }
  KerasSettings settings(layer);
  const std::string kind = keras_kind(layer, settings);
  const Json* activation = settings.find("activation");
  if (activation != nullptr && activation->is<Json::Object>() &&
      keras_class(*activation) == "PReLU") {
    refuse("has a PReLU as its activation; make that a layer of its own");
  }
  KerasLayer step{builder, kind, std::move(settings), inputs, first->tensor, read_weights, version};
  const KerasTensor result =
      is_idle_at_inference(kind) && inputs.size() == 1 ? *first : take_keras_step(step);
  if (activation == nullptr) {
    return activated(step, result, kind == "Softmax" ? "softmax" : "linear", keras_name(layer));
  }
  if (activation->is<std::string>()) {
    return activated(step, result, activation->text(), keras_name(layer));
  }
  if (activation->at("config").is<std::string>()) {
    refuse("has the custom activation {}", activation->at("config").text());
  }
  return apply_keras_layer(
      builder, *activation, {result}, [] { return std::vector<Array>(); }, version);
}

Array for_one_sample(Array constant, std::size_t sample_axes) {
  if (constant.shape.size() == sample_axes + 1 && constant.shape[0] == 1) {
    constant.shape.erase(constant.shape.begin());
  }
  if (constant.shape.size() > sample_axes) {
    refuse("has a constant of shape {}, which reaches over the batch axis",
           describe(constant.shape));
  }
  return constant;
}

std::vector<Array> KerasLayer::weights(std::size_t count) {
  std::vector<Array> arrays = read_weights();
  if (arrays.size() != count) {
    const bool has_lora = settings.find("lora_rank") != nullptr;
    refuse("has {} arrays of weights, not {}{}", arrays.size(), count,
           has_lora ? "; with LoRA, save the model as .keras" : "");
  }
  if (std::ranges::any_of(arrays, [](const Array& array) { return array.values.empty(); })) {
    refuse("has an empty array of weights");
  }
  return arrays;
}

std::vector<Array> KerasLayer::kernels_and_bias(std::size_t kernels) {
  std::vector<Array> arrays = weights(kernels + (settings.flag("use_bias", true) ? 1 : 0));
  arrays.resize(kernels + 1);
  return arrays;
}

// Keras counts the batch axis too, or from the end.
Shape KerasLayer::axes() {
  Shape found;
  const auto rank = static_cast<double>(x.shape.size());
  for (const double axis : settings.at("axis").array().values) {
    if (axis == 0 || std::abs(axis) > rank || axis != std::floor(axis)) {
      refuse("cannot work along the axis {}", axis);
    }
    found.push_back(static_cast<std::size_t>(axis < 0 ? rank + axis : axis - 1));
  }
  return found;
}

void KerasLayer::require_equal_ranks() const {
  for (const KerasTensor& other : inputs) {
    if (!other.constant && other.tensor.shape.size() != x.shape.size()) {
      refuse("joins the shapes {} and {}", describe(x.shape), describe(other.tensor.shape));
    }
  }
}

bool KerasLayer::is_channels_last() {
  const Json* format = settings.find("data_format");
  if (format != nullptr && format->text() != "channels_last" &&
      format->text() != "channels_first") {
    refuse("has the unknown data_format '{}'", format->text());
  }
  return format == nullptr || format->text() == "channels_last";
}

}  // namespace dualgraph
