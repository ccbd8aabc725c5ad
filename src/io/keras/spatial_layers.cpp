// The Keras layers that have a 1D and a 2D form.

#include <algorithm>

#include "io/containers/refuse.hpp"
#include "io/keras/layers.hpp"

namespace dualgraph {
namespace {

std::size_t spatial_axes(const KerasLayer& layer) {
  return layer.x.shape.size() - 1;
}

std::size_t channels_in(KerasLayer& layer, const Tensor& x) {
  return layer.is_channels_last() ? x.shape.back() : x.shape.front();
}

/// A setting with `each` counts for each spatial axis, or one for all.
Shape per_spatial_axis(KerasLayer& layer, std::string_view key, std::size_t each = 1) {
  const Json& given = layer.settings.at(key);
  Shape counts;
  for (const Json& element :
       given.is<Json::List>() ? std::span(given.list()) : std::span(&given, 1)) {
    for (const double count : keras_value(element).array().values) {
      counts.push_back(checked_size({Json{count}.count()}, most_computed_values));
    }
  }
  if (given.is<double>()) {
    counts.assign(each * spatial_axes(layer), given.count());
  }
  if (counts.size() != each * spatial_axes(layer)) {
    refuse("has {} = {}, which does not fit an input of shape {}", key, describe(counts),
           describe(layer.x.shape));
  }
  return counts;
}

Window keras_window(KerasLayer& layer, std::string_view size_key) {
  const auto stated_or = [&](std::string_view key, const Shape& otherwise) {
    return layer.settings.find(key) != nullptr ? per_spatial_axis(layer, key) : otherwise;
  };
  const Shape ones(spatial_axes(layer), 1);
  Window window;
  window.kernel = per_spatial_axis(layer, size_key);
  window.stride = stated_or("strides", size_key == "pool_size" ? window.kernel : ones);
  window.dilation = stated_or("dilation_rate", ones);
  window.channels_last = layer.is_channels_last();
  for (const Shape& list : {window.kernel, window.stride, window.dilation}) {
    if (std::ranges::count(list, 0) > 0) {
      refuse("has a size, stride or dilation of 0");
    }
  }
  const std::string& padding = layer.settings.at("padding").text();
  if (padding == "same") {
    window.padding = Window::Padding::same_upper;
  } else if (padding == "causal" && spatial_axes(layer) == 1) {
    window.before = {(window.kernel[0] - 1) * window.dilation[0]};
  } else if (padding != "valid") {
    refuse("has the unknown padding '{}'", padding);
  }
  return window;
}

/// From Keras's [space..., a, b] to [a, b, space...], or to [b, a, space...].
Array with_space_last(const KerasLayer& layer, const Array& kernel, bool swaps_channels) {
  const std::size_t spatial = spatial_axes(layer);
  Shape order = positions(spatial);
  order.insert(order.begin(), {spatial, spatial + 1});
  if (swaps_channels) {
    std::swap(order[0], order[1]);
  }
  return selected(kernel, transposition(kernel.shape, order));
}

void require_channels(KerasLayer& layer, const Tensor& x, std::size_t channels) {
  if (channels != channels_in(layer, x)) {
    refuse("has a kernel for {} channels, but an input of shape {}", channels, describe(x.shape));
  }
}

/// Convolves each channel by itself, into as many adjacent channels as the depth multiplier says.
Tensor convolve_depthwise(KerasLayer& layer, const Array& stored, std::span<const double> bias) {
  Array kernel = with_space_last(layer, stored, false);
  require_channels(layer, layer.x, kernel.shape[0]);
  layer.settings.expect("depth_multiplier", kernel.shape[1]);
  layer.settings.expect("groups", 1);
  kernel.shape[0] *= std::exchange(kernel.shape[1], 1);
  return layer.builder.convolve(layer.x, kernel, bias, keras_window(layer, "kernel_size"));
}

/// Along each spatial axis, takes the positions that `taken(number of the axis, extent)` lists.
template <class Taken>
Tensor selected_in_space(KerasLayer& layer, const Taken& taken) {
  Tensor x = layer.x;
  for (std::size_t spatial = 0; spatial < spatial_axes(layer); ++spatial) {
    const std::size_t axis = spatial + (layer.is_channels_last() ? 0 : 1);
    x = layer.builder.select(x, along_axis(x.shape, axis, taken(spatial, x.shape[axis])));
  }
  return x;
}

Tensor pooled_by(KerasLayer& layer, const Window& window) {
  return layer.kind.find("Max") != std::string::npos
             ? layer.builder.max_pool(layer.x, window)
             : layer.builder.average_pool(layer.x, window, false);
}

}  // namespace

Tensor keras_convolution(KerasLayer& layer) {
  const std::vector<Array> arrays = layer.kernels_and_bias(1);
  const Array kernel = with_space_last(layer, arrays[0], true);
  Tensor result =
      layer.builder.convolve(layer.x, kernel, arrays[1].values, keras_window(layer, "kernel_size"));
  layer.settings.expect("filters", kernel.shape[0]);
  layer.settings.expect("groups", channels_in(layer, layer.x) / kernel.shape[1]);
  return result;
}

Tensor keras_depthwise_convolution(KerasLayer& layer) {
  const std::vector<Array> arrays = layer.kernels_and_bias(1);
  return convolve_depthwise(layer, arrays[0], arrays[1].values);
}

Tensor keras_separable_convolution(KerasLayer& layer) {
  const std::vector<Array> arrays = layer.kernels_and_bias(2);
  const Tensor spread = convolve_depthwise(layer, arrays[0], {});
  const Array kernel = with_space_last(layer, arrays[1], true);
  require_channels(layer, spread, kernel.shape[1]);
  layer.settings.expect("filters", kernel.shape[0]);
  Window point;
  point.kernel.assign(spatial_axes(layer), 1);
  point.channels_last = layer.is_channels_last();
  return layer.builder.convolve(spread, kernel, arrays[2].values, point);
}

// It is a convolution, by the mirrored kernel, of the input with zeros between its values.
Tensor keras_transposed_convolution(KerasLayer& layer) {
  const std::vector<Array> arrays = layer.kernels_and_bias(1);
  Array kernel = with_space_last(layer, arrays[0], false);
  require_channels(layer, layer.x, kernel.shape[1]);
  layer.settings.expect("filters", kernel.shape[0]);
  layer.settings.expect("groups", 1);
  for (std::size_t axis = 2; axis < kernel.shape.size(); ++axis) {
    Shape mirrored = positions(kernel.shape[axis]);
    std::ranges::reverse(mirrored);
    kernel = selected(kernel, along_axis(kernel.shape, axis, mirrored));
  }
  const Window stated = keras_window(layer, "kernel_size");
  if (!stated.before.empty()) {
    refuse("has causal padding, which is not supported");
  }
  const Tensor spaced = selected_in_space(layer, [&](std::size_t axis, std::size_t extent) {
    const std::size_t stride = stated.stride[axis];
    const std::size_t reach = (stated.kernel[axis] - 1) * stated.dilation[axis] + 1;
    const std::size_t overlap = std::max(reach, stride) - stride;
    const bool is_same = stated.padding == Window::Padding::same_upper;
    const std::size_t outputs = extent * stride + (is_same ? 0 : overlap);
    const std::size_t first = reach - 1 - (is_same ? overlap / 2 : 0);
    Shape taken(checked_size({outputs + reach - 1}, most_computed_values), Selection::zero);
    for (std::size_t place = 0; place < extent; ++place) {
      taken[first + place * stride] = place;
    }
    return taken;
  });
  Window window = stated;
  window.stride.clear();
  window.padding = Window::Padding::listed;
  return layer.builder.convolve(spaced, kernel, arrays[1].values, window);
}

Tensor keras_pooling(KerasLayer& layer) {
  if (layer.x.shape.size() < 2) {
    refuse("does not fit an input of shape {}", describe(layer.x.shape));
  }
  return pooled_by(layer, keras_window(layer, "pool_size"));
}

Tensor keras_global_pooling(KerasLayer& layer) {
  Window all;
  all.channels_last = layer.is_channels_last();
  const Tensor pooled = pooled_by(layer, all);
  return layer.settings.flag("keepdims", false) ? pooled
                                                : reshaped(pooled, {size_of(pooled.shape)});
}

Tensor keras_padding(KerasLayer& layer) {
  const Shape margins = per_spatial_axis(layer, "padding", 2);
  return selected_in_space(layer, [&](std::size_t axis, std::size_t extent) {
    Shape taken = positions(extent);
    taken.insert(taken.begin(), margins[2 * axis], Selection::zero);
    taken.insert(taken.end(), margins[2 * axis + 1], Selection::zero);
    return taken;
  });
}

Tensor keras_cropping(KerasLayer& layer) {
  const Shape margins = per_spatial_axis(layer, "cropping", 2);
  return selected_in_space(layer, [&](std::size_t axis, std::size_t extent) {
    const std::size_t cut = margins[2 * axis] + margins[2 * axis + 1];
    return positions(extent - std::min(cut, extent), margins[2 * axis]);
  });
}

Tensor keras_upsampling(KerasLayer& layer) {
  if (const Json* how = layer.settings.find("interpolation"); how && how->text() != "nearest") {
    refuse("has the interpolation {}, which is not supported", how->text());
  }
  const Shape factors = per_spatial_axis(layer, "size");
  return selected_in_space(layer, [&](std::size_t axis, std::size_t extent) {
    Shape taken = positions(checked_size({extent, factors[axis]}, most_computed_values));
    for (std::size_t& place : taken) {
      place /= factors[axis];
    }
    return taken;
  });
}

}  // namespace dualgraph
