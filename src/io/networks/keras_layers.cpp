#include "io/networks/keras_layers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "dualgraph/error.hpp"
#include "io/networks/keras_weights.hpp"

namespace dualgraph {
namespace {

class KerasLayer {
 public:
  KerasLayer(NetworkBuilder& builder, const Json& layer, std::vector<Tensor> inputs,
             const std::function<std::vector<Array>()>& read_weights)
      : builder_(builder),
        kind_(keras_class(layer)),
        config_(layer.at("config")),
        inputs_(std::move(inputs)),
        x_(inputs_.front()),
        read_weights_(read_weights) {}

  /// All but the activation.
  Tensor apply() {
    using Step = Tensor (KerasLayer::*)();
    const std::map<std::string, Step> merges{{"Add", &KerasLayer::sum},
                                             {"Average", &KerasLayer::sum},
                                             {"Subtract", &KerasLayer::sum},
                                             {"Concatenate", &KerasLayer::concatenate}};
    const std::map<std::string, Step> steps{{"Dense", &KerasLayer::dense},
                                            {"Conv", &KerasLayer::convolve},
                                            {"AveragePooling", &KerasLayer::pool},
                                            {"MaxPooling", &KerasLayer::pool},
                                            {"GlobalAveragePooling", &KerasLayer::pool_all},
                                            {"GlobalMaxPooling", &KerasLayer::pool_all},
                                            {"ZeroPadding", &KerasLayer::pad},
                                            {"BatchNormalization", &KerasLayer::batch_normalise},
                                            {"Normalization", &KerasLayer::normalise},
                                            {"Rescaling", &KerasLayer::rescale},
                                            {"Flatten", &KerasLayer::flatten},
                                            {"Reshape", &KerasLayer::reshape},
                                            {"Permute", &KerasLayer::permute},
                                            {"ReLU", &KerasLayer::relu},
                                            {"LeakyReLU", &KerasLayer::relu},
                                            {"PReLU", &KerasLayer::parametric_relu}};
    const bool is_spatial = kind_.ends_with("1D") || kind_.ends_with("2D");
    const std::string family =
        is_plus_operator() ? "Add" : kind_.substr(0, kind_.size() - (is_spatial ? 2 : 0));
    if (!steps.contains(family) && !merges.contains(family)) {
      throw InputError(fmt::format("is a {}, which is not supported", kind_));
    }
    if (merges.contains(family) != (inputs_.size() > 1)) {
      throw InputError(fmt::format("is a {} of {} tensors", kind_, inputs_.size()));
    }
    if (is_spatial && x_.shape.size() != (kind_.ends_with("1D") ? 2 : 3)) {
      throw InputError(fmt::format("does not fit an input of shape {}", describe(x_.shape)));
    }
    return (this->*(inputs_.size() > 1 ? merges : steps).at(family))();
  }

 private:
  [[nodiscard]] const Json* setting(std::string_view key) const {
    return keras_setting(config_, key);
  }
  [[nodiscard]] const Json& required(std::string_view key) const {
    return setting(key) != nullptr ? *setting(key) : config_.at(key);
  }
  [[nodiscard]] bool flag(std::string_view key, bool otherwise) const {
    return setting(key) != nullptr ? setting(key)->boolean() : otherwise;
  }
  [[nodiscard]] double number(std::string_view key, double otherwise) const {
    return setting(key) != nullptr ? setting(key)->number() : otherwise;
  }
  /// What Keras 2 records for `a + b`.
  [[nodiscard]] bool is_plus_operator() const {
    return kind_ == "TFOpLambda" && required("function").text() == "__operators__.add";
  }
  [[nodiscard]] bool is_channels_last() const {
    return setting("data_format") == nullptr || required("data_format").text() == "channels_last";
  }
  [[nodiscard]] std::size_t spatial_axes() const { return x_.shape.size() - 1; }

  [[nodiscard]] Shape per_spatial_axis(std::string_view key) const {
    const Json& given = required(key);
    return given.is<double>() ? Shape(spatial_axes(), given.count()) : given.counts();
  }

  /// Keras counts the batch axis too, or from the end.
  [[nodiscard]] Shape axes() const {
    Shape found;
    const auto rank = static_cast<double>(x_.shape.size());
    for (const double axis : required("axis").array().values) {
      if (axis == 0 || std::abs(axis) > rank || axis != std::floor(axis)) {
        throw InputError(fmt::format("cannot work along the axis {}", axis));
      }
      found.push_back(static_cast<std::size_t>(axis < 0 ? rank + axis : axis - 1));
    }
    return found;
  }

  [[nodiscard]] std::size_t only_axis() const {
    if (axes().size() != 1) {
      throw InputError("needs exactly one axis");
    }
    return axes()[0];
  }

  [[nodiscard]] std::vector<Array> weights(std::size_t count) const {
    std::vector<Array> arrays = read_weights_();
    if (arrays.size() != count) {
      throw InputError(fmt::format("has {} arrays of weights, not {}", arrays.size(), count));
    }
    return arrays;
  }

  /// The kernel, from [space..., inputs, outputs] to [outputs, inputs, space...], and the bias.
  [[nodiscard]] std::pair<Array, std::vector<double>> kernel_and_bias(std::size_t spatial) const {
    const std::vector<Array> arrays = weights(flag("use_bias", true) ? 2 : 1);
    Shape order = positions(spatial);
    order.insert(order.begin(), {spatial + 1, spatial});
    Array kernel = selected(arrays[0], transposition(arrays[0].shape, order));
    std::vector<double> bias =
        arrays.size() > 1 ? arrays[1].values : std::vector(kernel.shape[0], 0.0);
    if (bias.size() != kernel.shape[0]) {
      throw InputError(fmt::format("has {} biases for {} units", bias.size(), kernel.shape[0]));
    }
    return {std::move(kernel), std::move(bias)};
  }

  Tensor dense() {
    const auto [kernel, bias] = kernel_and_bias(0);
    return builder_.add(builder_.dense(x_, kernel), Array{{bias.size()}, bias});
  }

  [[nodiscard]] Window window(std::string_view size_key) const {
    Window result;
    result.kernel = per_spatial_axis(size_key);
    result.stride = setting("strides") != nullptr ? per_spatial_axis("strides") : result.kernel;
    result.dilation = setting("dilation_rate") != nullptr ? per_spatial_axis("dilation_rate")
                                                          : Shape(spatial_axes(), 1);
    result.channels_last = is_channels_last();
    const std::string& padding = required("padding").text();
    if (padding == "same") {
      result.padding = Window::Padding::same_upper;
    } else if (padding == "causal" && result.kernel.size() == 1 && result.dilation.size() == 1) {
      result.before = {(result.kernel[0] - 1) * result.dilation[0]};
    } else if (padding != "valid") {
      throw InputError(fmt::format("has the unknown padding '{}'", padding));
    }
    return result;
  }

  Tensor convolve() {
    const auto [kernel, bias] = kernel_and_bias(spatial_axes());
    return builder_.convolve(x_, kernel, bias, window("kernel_size"));
  }

  Tensor pool_by(const Window& how) {
    return kind_.find("Max") != std::string::npos ? builder_.max_pool(x_, how)
                                                  : builder_.average_pool(x_, how, false);
  }

  Tensor pool() { return pool_by(window("pool_size")); }

  Tensor pool_all() {
    Window all;
    all.channels_last = is_channels_last();
    const Tensor pooled = pool_by(all);
    return flag("keepdims", false) ? pooled : reshaped(pooled, {size_of(pooled.shape)});
  }

  Tensor pad() {
    const Array margins = required("padding").array();
    if (x_.shape.empty() || margins.values.size() != 2 * spatial_axes()) {
      throw InputError("needs a margin before and after each axis");
    }
    const auto margin = [&](std::size_t index) {
      return checked_size({Json{margins.values[index]}.count()}, most_tensor_values);
    };
    Tensor padded = x_;
    for (std::size_t spatial = 0; spatial < spatial_axes(); ++spatial) {
      const std::size_t axis = spatial + (is_channels_last() ? 0 : 1);
      std::vector<std::size_t> taken = positions(padded.shape[axis]);
      taken.insert(taken.begin(), margin(2 * spatial), Selection::zero);
      taken.insert(taken.end(), margin(2 * spatial + 1), Selection::zero);
      padded = builder_.select(padded, along_axis(padded.shape, axis, taken));
    }
    return padded;
  }

  Tensor batch_normalise() {
    const std::size_t scales = flag("scale", true) ? 1 : 0;
    const std::size_t shifts = flag("center", true) ? 1 : 0;
    const std::vector<Array> arrays = weights(scales + shifts + 2);
    const std::size_t channels = x_.shape[only_axis()];
    return builder_.normalise(
        x_, only_axis(),
        {.mean = arrays[scales + shifts].values,
         .variance = arrays.back().values,
         .scale = scales > 0 ? arrays[0].values : std::vector(channels, 1.0),
         .shift = shifts > 0 ? arrays[scales].values : std::vector(channels, 0.0),
         .epsilon = required("epsilon").number()});
  }

  Tensor normalise() {
    constexpr double least_deviation = 1e-7;
    std::vector<Array> statistics =
        setting("mean") != nullptr
            ? std::vector{required("mean").array(), required("variance").array()}
            : weights(3);
    Shape kept(x_.shape.size(), 1);
    for (const std::size_t axis : setting("axis") != nullptr ? axes() : Shape()) {
      kept[axis] = x_.shape[axis];
    }
    for (Array& array : statistics) {
      if (array.values.size() != 1 && array.values.size() != size_of(kept)) {
        throw InputError(fmt::format("has statistics that do not fit {}", describe(kept)));
      }
      array.shape = array.values.size() == 1 ? Shape() : kept;
    }
    Array& deviation = statistics[1];
    for (double& value : deviation.values) {
      value = std::max(std::sqrt(value), least_deviation);
    }
    return flag("invert", false) ? builder_.add(builder_.multiply(x_, deviation), statistics[0])
                                 : builder_.divide(builder_.subtract(x_, statistics[0]), deviation);
  }

  Tensor rescale() {
    return builder_.add(builder_.multiply(x_, required("scale").array()),
                        required("offset").array());
  }

  Tensor flatten() {
    Shape order = positions(x_.shape.size());
    if (!is_channels_last() && !order.empty()) {
      std::ranges::rotate(order, order.begin() + 1);
    }
    return reshaped(builder_.select(x_, transposition(x_.shape, order)), {size_of(x_.shape)});
  }

  Tensor reshape() {
    const Json::List& target = required("target_shape").list();
    Shape shape;
    for (const Json& extent : target) {
      shape.push_back(extent.number() == -1 ? 1 : extent.count());
    }
    const std::size_t known = std::max<std::size_t>(checked_size(shape), 1);
    if (const auto free = std::ranges::find(target, -1, &Json::number); free != target.end()) {
      shape[free - target.begin()] = size_of(x_.shape) / known;
    }
    return reshaped(x_, shape);
  }

  Tensor permute() {
    Shape order = required("dims").counts();
    for (std::size_t& axis : order) {
      --axis;
    }
    return builder_.select(x_, transposition(x_.shape, order));
  }

  Tensor relu() {
    if (setting("max_value") != nullptr || number("threshold", 0) != 0) {
      throw InputError("is a ReLU with a max_value or a threshold, which is not supported");
    }
    return builder_.rectify(x_, {{}, {number("negative_slope", number("alpha", 0))}});
  }

  Tensor parametric_relu() { return builder_.rectify(x_, weights(1)[0]); }

  Tensor sum() {
    Tensor total = x_;
    for (const Tensor& other : std::span(inputs_).subspan(1)) {
      // Keras and NumPy line up tensors of unequal rank differently.
      if (other.shape.size() != x_.shape.size()) {
        throw InputError(
            fmt::format("joins the shapes {} and {}", describe(x_.shape), describe(other.shape)));
      }
      total = kind_ == "Subtract" ? builder_.subtract(total, other) : builder_.add(total, other);
    }
    return kind_ == "Average" ? builder_.divide(total, {{}, {static_cast<double>(inputs_.size())}})
                              : total;
  }

  Tensor concatenate() { return builder_.concatenate(inputs_, only_axis()); }

  NetworkBuilder& builder_;
  const std::string& kind_;
  const Json& config_;
  std::vector<Tensor> inputs_;
  const Tensor& x_;
  const std::function<std::vector<Array>()>& read_weights_;
};

bool is_idle_at_inference(const std::string& kind) {
  const std::set<std::string> idle{
      "Activation",      "ActivityRegularization", "AlphaDropout",    "Dropout",
      "GaussianDropout", "GaussianNoise",          "Identity",        "RandomFlip",
      "RandomRotation",  "RandomTranslation",      "RandomZoom",      "RandomContrast",
      "Softmax",         "SpatialDropout1D",       "SpatialDropout2D"};
  return idle.contains(kind);
}

void refuse_dropped(const KerasTensor& input) {
  if (!input.dropped.empty()) {
    throw InputError(fmt::format("follows {}, which is not piecewise linear", input.dropped));
  }
}

KerasTensor activated(NetworkBuilder& builder, KerasTensor x, const std::string& activation,
                      const std::string& layer) {
  constexpr double keras_leaky_slope = 0.2;
  if (activation == "linear") {
    return x;
  }
  refuse_dropped(x);
  if (activation == "relu" || activation == "leaky_relu") {
    return {builder.rectify(x.tensor, {{}, {activation == "relu" ? 0 : keras_leaky_slope}}), {}};
  }
  if (activation != "softmax" && activation != "log_softmax" && activation != "sigmoid" &&
      activation != "tanh") {
    throw InputError(fmt::format("has the activation {}, which is not supported", activation));
  }
  return {x.tensor, fmt::format("the {} of layer '{}'", activation, layer)};
}

}  // namespace

KerasTensor apply_keras_layer(NetworkBuilder& builder, const Json& layer,
                              const std::vector<KerasTensor>& inputs,
                              const std::function<std::vector<Array>()>& read_weights) {
  const std::string& kind = keras_class(layer);
  KerasTensor result = inputs.front();
  if (!is_idle_at_inference(kind)) {
    std::vector<Tensor> tensors;
    for (const KerasTensor& input : inputs) {
      if (kind != "Flatten" && kind != "Reshape") {
        refuse_dropped(input);
      }
      tensors.push_back(input.tensor);
    }
    result.tensor = KerasLayer(builder, layer, std::move(tensors), read_weights).apply();
  }
  const Json* activation = layer.at("config").find("activation");
  if (activation == nullptr) {
    return activated(builder, result, kind == "Softmax" ? "softmax" : "linear", keras_name(layer));
  }
  if (activation->is<std::string>()) {
    return activated(builder, result, activation->text(), keras_name(layer));
  }
  if (activation->at("config").is<std::string>()) {
    throw InputError(fmt::format("has the custom activation {}", activation->at("config").text()));
  }
  return apply_keras_layer(builder, *activation, {result}, [] { return std::vector<Array>(); });
}

const Json* keras_setting(const Json& config, std::string_view key) {
  const Json* value = config.find(key);
  if (value == nullptr || !value->is<Json::Object>()) {
    return value;
  }
  const Json& wrapper = value->find("config") != nullptr ? value->at("config") : *value;
  return wrapper.find("items") != nullptr ? wrapper.find("items") : &wrapper.at("value");
}

}  // namespace dualgraph
