// Convolutions, poolings and normalisation.

#include <algorithm>
#include <utility>

#include "io/containers/refuse.hpp"
#include "io/onnx/call.hpp"

namespace dualgraph::onnx_io {
namespace {

Tensor image_of(const Call& call) {
  const Tensor& x = call.tensor(0);
  if (x.shape.size() < 3 || x.shape[0] != 1) {
    refuse("the shape {} is not that of one image", describe(x.shape));
  }
  return reshaped(x, without_batch(x.shape));
}

Value batch_of(Tensor image) {
  image.shape.insert(image.shape.begin(), 1);
  return value_of(image);
}

Window window_of(const Call& call) {
  if (call.step.type.ends_with("Pool") && !call.step.type.starts_with("Global") &&
      call.extents("kernel_shape").empty()) {
    refuse("it has no kernel_shape");
  }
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
    refuse("it has both pads and auto_pad");
  }
  if (mode == "SAME_UPPER") {
    window.padding = Window::Padding::same_upper;
  } else if (mode == "SAME_LOWER") {
    window.padding = Window::Padding::same_lower;
  } else if (mode != "VALID") {
    refuse("auto_pad = '{}' is not supported", mode);
  }
  return window;
}

/// Convolves, and adds the call's third input as a bias.
Value convolved(const Call& call, const Tensor& x, const Value& kernel, const Window& window) {
  if (kernel.shape.size() != x.shape.size() + 1) {
    refuse("a kernel of shape {} does not fit an input of shape {}", describe(kernel.shape),
           describe(x.shape));
  }
  Shape channels(x.shape.size(), 1);
  channels[0] = kernel.shape[0];
  Tensor result = call.weighted(kernel.constant, channels, [&](const Array& weights) {
    return call.builder.convolve(x, weights, {}, window);
  });
  if (std::cmp_not_equal(call.integer("group", 1), x.shape[0] / kernel.shape[1])) {
    refuse("its weights do not fit its number of groups");
  }
  if (call.has(2)) {
    const Value bias = reshape(value_of(call.constant(2)), channels);
    result = *call.combine(Arithmetic::add, value_of(result), bias).tensor;
  }
  return batch_of(result);
}

Value on_conv(const Call& call) {
  return convolved(call, image_of(call), value_of(call.constant(1)), window_of(call));
}

/// Along one spatial axis, the input with zeros between and around its values, so that an ordinary
/// convolution of it is the transposed one.
std::vector<std::size_t> dilated_input(const Call& call, const Window& window, std::size_t axis) {
  const Shape& input = call.value(0).shape;
  const auto entry = [&](const Shape& list, std::size_t otherwise) {
    if (!list.empty() && list.size() + 2 != input.size()) {
      refuse("{} does not have one entry per spatial axis", describe(list));
    }
    return static_cast<std::int64_t>(
        checked_size({list.empty() ? otherwise : list[axis]}, most_computed_values));
  };
  const auto extent = static_cast<std::int64_t>(input[axis + 2]);
  const std::int64_t stride = entry(window.stride, 1);
  const std::int64_t margin = (entry(window.kernel, 1) - 1) * entry(window.dilation, 1);
  const std::int64_t whole =
      stride * (extent - 1) + margin + 1 + entry(call.extents("output_padding"), 0);
  std::int64_t before = entry(window.before, 0);
  std::int64_t outputs = whole - before - entry(window.after, 0);
  if (const Shape asked = call.extents("output_shape");
      !asked.empty() || window.padding != Window::Padding::listed) {
    outputs = asked.empty() ? extent * stride : entry(asked, 0);
    const std::int64_t cut = whole - outputs;
    // Operator set 11 changed the side that loses the odd value.
    if (cut < 0 || (cut % 2 == 1 && call.opset < 11)) {
      refuse("its padding is not well defined; export the model with explicit pads");
    }
    before = window.padding == Window::Padding::same_upper ? cut / 2 : cut - cut / 2;
  }
  if (stride == 0 || outputs <= 0) {
    refuse("its stride is 0, or its padding leaves no output");
  }
  std::vector<std::size_t> taken = positions(outputs + margin);
  for (std::size_t& position : taken) {
    const std::int64_t at = static_cast<std::int64_t>(position) - margin + before;
    position = at >= 0 && at % stride == 0 && at / stride < extent ? at / stride : Selection::zero;
  }
  return taken;
}

/// [inputs, outputs / groups, ...] becomes [outputs, inputs / groups, ...], mirrored in space.
Value mirrored_kernel(const Call& call, std::size_t groups) {
  Shape shape = call.value(1).shape;
  const std::size_t area = size_of({shape.begin() + 2, shape.end()});
  const Value grouped =
      reshape(value_of(call.constant(1)), {groups, shape[0] / groups, shape[1], area});
  const Value swapped = call.transpose(grouped, Shape{0, 2, 1, 3});
  std::vector<std::size_t> backwards = positions(area);
  std::ranges::reverse(backwards);
  shape[0] = groups * swapped.shape[1];
  shape[1] = swapped.shape[2];
  return reshape(call.select(swapped, along_axis(swapped.shape, 3, backwards)), shape);
}

Value on_conv_transpose(const Call& call) {
  Tensor x = image_of(call);
  const Shape& sizes = call.constant(1).array->shape;
  const std::int64_t groups = call.integer("group", 1);
  Window window = window_of(call);
  if (sizes.size() != x.shape.size() + 1 || size_of(sizes) == 0 || sizes[0] != x.shape[0] ||
      groups <= 0 || sizes[0] % groups != 0 ||
      (!window.kernel.empty() && window.kernel != Shape(sizes.begin() + 2, sizes.end()))) {
    refuse("a kernel of shape {} does not fit an input of shape {}", describe(sizes),
           describe(x.shape));
  }
  window.kernel.assign(sizes.begin() + 2, sizes.end());
  for (std::size_t axis = 0; axis < window.kernel.size(); ++axis) {
    x = call.builder.select(x, along_axis(x.shape, axis + 1, dilated_input(call, window, axis)));
  }
  Window plain;
  plain.dilation = window.dilation;
  return convolved(call, x, mirrored_kernel(call, groups), plain);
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
  if (call.integer("training_mode", 0) != 0 || call.integer("is_test", 1) == 0 ||
      call.step.outputs.size() > 1) {
    refuse("it is in training mode; export the model in evaluation mode");
  }
  return value_of(call.builder.normalise(call.tensor(0), 1,
                                         {.mean = call.array(3).values,
                                          .variance = call.array(4).values,
                                          .scale = call.array(1).values,
                                          .shift = call.array(2).values,
                                          .epsilon = call.number("epsilon", 1e-5F)}));
}

}  // namespace

std::vector<Operator> layer_operators() {
  return {
      {"AveragePool", on_average_pool, 1,
       "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides", Takes::reals},
      {"BatchNormalization", on_batch_normalization, 5,
       "epsilon momentum spatial training_mode is_test", Takes::reals},
      {"Conv", on_conv, 3, "auto_pad dilations group kernel_shape pads strides", Takes::reals},
      {"ConvTranspose", on_conv_transpose, 3,
       "auto_pad dilations group kernel_shape output_padding output_shape pads strides",
       Takes::reals},
      {"GlobalAveragePool", on_average_pool, 1, "", Takes::reals},
      {"GlobalMaxPool", on_max_pool, 1, "", Takes::anything},
      {"MaxPool", on_max_pool, 1,
       "auto_pad ceil_mode dilations kernel_shape pads storage_order strides", Takes::anything},
  };
}

}  // namespace dualgraph::onnx_io
