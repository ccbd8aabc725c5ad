// Convolutions, poolings, normalisation and the rectifiers.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "dualgraph/error.hpp"
#include "io/onnx/call.hpp"

namespace dualgraph::onnx_io {
namespace {

Tensor image_of(const Call& call) {
  const Tensor& x = call.tensor(0);
  if (x.shape.size() < 3 || x.shape[0] != 1) {
    throw InputError(fmt::format("the shape {} is not that of one image", describe(x.shape)));
  }
  return reshaped(x, without_batch(x.shape));
}

Value batch_of(Tensor image) {
  image.shape.insert(image.shape.begin(), 1);
  return value_of(image);
}

Window window_of(const Call& call) {
  const Shape pads = call.extents("pads");
  const auto middle = pads.begin() + std::ssize(pads) / 2;
  Window window{call.extents("kernel_shape"), call.extents("strides"), call.extents("dilations"),
                Shape(pads.begin(), middle), Shape(middle, pads.end())};
  const std::string mode = call.text("auto_pad", "NOTSET");
  if (mode == "NOTSET" || mode.empty()) {
    window.round_up = call.integer("ceil_mode", 0) != 0;
    return window;
  }
  call.require("ceil_mode", 0);
  if (std::ranges::count(pads, 0) != std::ssize(pads)) {
    throw InputError("it has both pads and auto_pad");
  }
  if (mode == "SAME_UPPER") {
    window.padding = Window::Padding::same_upper;
  } else if (mode == "SAME_LOWER") {
    window.padding = Window::Padding::same_lower;
  } else if (mode != "VALID") {
    throw InputError(fmt::format("auto_pad = '{}' is not supported", mode));
  }
  return window;
}

Value on_conv(const Call& call) {
  const Tensor x = image_of(call);
  const Array& weights = call.array(1);
  const std::vector<double> bias = call.has(2) ? call.array(2).values : std::vector<double>();
  const Tensor result = call.builder.convolve(x, weights, bias, window_of(call));
  if (std::cmp_not_equal(call.integer("group", 1), x.shape[0] / weights.shape[1])) {
    throw InputError("its weights do not fit its number of groups");
  }
  return batch_of(result);
}

Value on_average_pool(const Call& call) {
  return batch_of(call.builder.average_pool(image_of(call), window_of(call),
                                            call.integer("count_include_pad", 0) != 0));
}

Value on_max_pool(const Call& call) {
  return batch_of(call.builder.max_pool(image_of(call), window_of(call)));
}

Value on_batch_normalization(const Call& call) {
  call.require("spatial", 1);
  if (call.integer("training_mode", 0) != 0 || call.step.outputs.size() > 1) {
    throw InputError("it is in training mode; export the model in evaluation mode");
  }
  return value_of(call.builder.normalise(call.tensor(0), 1,
                                         {.mean = call.array(3).values,
                                          .variance = call.array(4).values,
                                          .scale = call.array(1).values,
                                          .shift = call.array(2).values,
                                          .epsilon = call.number("epsilon", 1e-5F)}));
}

Value rectified(const Call& call, const Tensor& x, const Array& slopes) {
  const Shape stored = without_batch(x.shape);
  const Array each{stored, selected(slopes, broadcasting(slopes.shape, x.shape)).values};
  return value_of(reshaped(call.builder.rectify(reshaped(x, stored), each), x.shape));
}

Value on_relu(const Call& call) {
  return rectified(call, call.tensor(0), {{}, {0}});
}

Value on_leaky_relu(const Call& call) {
  return rectified(call, call.tensor(0), {{}, {call.number("alpha", 0.01F)}});
}

Value on_prelu(const Call& call) {
  const Tensor& x = call.tensor(0);
  Array slopes = call.array(1);
  if (call.opset < 7 && slopes.shape.size() == 1 && x.shape.size() > 2) {
    slopes.shape.resize(x.shape.size() - 1, 1);  // one per channel
  }
  return rectified(call, x, slopes);
}

Value on_clip(const Call& call) {
  constexpr double largest = std::numeric_limits<float>::max();
  const double lower = call.number("min", 1, -largest);
  const double upper = call.number("max", 2, largest);
  if (lower == 0 && upper >= largest) {
    return on_relu(call);
  }
  if (lower <= -largest && upper >= largest) {
    return call.value(0);
  }
  throw InputError(
      fmt::format("it clips to [{:g}, {:g}], and only [0, inf) is a ReLU", lower, upper));
}

Value on_max(const Call& call) {
  const std::size_t computed = call.value(0).tensor ? 0 : 1;
  const Value& bound = call.value(1 - computed);
  const Tensor& x = call.tensor(computed);
  if (call.inputs.size() != 2 || bound.tensor || common_shape(x.shape, bound.shape) != x.shape ||
      !std::ranges::all_of(bound.constant.array->values, [](double value) { return value == 0; })) {
    throw InputError("only the maximum of a tensor and 0 is a ReLU");
  }
  return rectified(call, x, {{}, {0}});
}

constexpr std::array layer_table{
    Operator{"AveragePool", on_average_pool,
             "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides"},
    Operator{"BatchNormalization", on_batch_normalization,
             "epsilon momentum spatial training_mode is_test"},
    Operator{"Clip", on_clip, "min max"},
    Operator{"Conv", on_conv, "auto_pad dilations group kernel_shape pads strides"},
    Operator{"GlobalAveragePool", on_average_pool, ""},
    Operator{"GlobalMaxPool", on_max_pool, ""},
    Operator{"LeakyRelu", on_leaky_relu, "alpha"},
    Operator{"Max", on_max, ""},
    Operator{"MaxPool", on_max_pool,
             "auto_pad ceil_mode dilations kernel_shape pads storage_order strides"},
    Operator{"PRelu", on_prelu, ""},
    Operator{"Relu", on_relu, ""},
};

}  // namespace

std::span<const Operator> layer_operators() {
  return layer_table;
}

}  // namespace dualgraph::onnx_io
