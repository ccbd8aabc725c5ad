// The builder's layers that slide a window: convolutions and poolings.
#include <fmt/format.h>

#include <algorithm>

#include "dualgraph/error.hpp"
#include "network/builder.hpp"

namespace dualgraph {
namespace {

std::size_t quotient_up(std::size_t dividend, std::size_t divisor) {
  return (dividend + divisor - 1) / divisor;
}

/// A window on one input, as a convolution of each channel by itself, with no weights.
struct SlidingWindow {
  SlidingWindow(const Shape& input, const Window& window) : shape(input) {
    if (input.size() != 2 && input.size() != 3) {
      throw InputError(fmt::format("the input {} is not channels of 1 or 2 spatial dimensions",
                                   describe(input)));
    }
    map.input_channels = map.output_channels = map.groups = input[0];
    map.input = pair_of(Shape(input.begin() + 1, input.end()), 1);
    map.kernel = window.kernel.empty() ? map.input : pair_of(window.kernel, 1);
    map.stride = pair_of(window.stride, 1);
    map.dilation = pair_of(window.dilation, 1);
    map.padding_before = pair_of(window.before, 0);
    padding_after = pair_of(window.after, 0);
    place_along(0, window);
    place_along(1, window);
    std::copy_n(map.output.rbegin(), shape.size() - 1, shape.rbegin());
  }

  /// A single spatial axis is the horizontal one.
  [[nodiscard]] Convolution::Pair pair_of(const Shape& list, std::size_t least) const {
    Convolution::Pair pair{least, least};
    const auto is_wrong = [&](std::size_t n) { return n < least || n > most_computed_values; };
    if ((!list.empty() && list.size() + 1 != shape.size()) || std::ranges::any_of(list, is_wrong)) {
      throw InputError(fmt::format("a kernel, stride, dilation or padding of {} does not fit {}",
                                   describe(list), describe(shape)));
    }
    std::ranges::copy_backward(list, pair.end());
    return pair;
  }

  void place_along(std::size_t axis, const Window& window) {
    const std::size_t extent = map.input[axis];
    const std::size_t stride = map.stride[axis];
    const std::size_t reach = (map.kernel[axis] - 1) * map.dilation[axis] + 1;
    std::size_t& before = map.padding_before[axis];
    if (window.padding != Window::Padding::listed) {
      const std::size_t needed = (quotient_up(extent, stride) - 1) * stride + reach;
      const std::size_t total = std::max(needed, extent) - extent;
      before = window.padding == Window::Padding::same_upper ? total / 2 : total - total / 2;
      padding_after[axis] = total - before;
    }
    const std::size_t padded = before + extent + padding_after[axis];
    if (reach > padded) {
      throw InputError(fmt::format("a window of {} is larger than its input of {}", reach, padded));
    }
    std::size_t steps = (padded - reach) / stride;
    if (window.round_up) {
      steps = quotient_up(padded - reach, stride);
      steps -= steps * stride >= before + extent ? 1 : 0;  // no window starts in the padding
    }
    map.output[axis] = steps + 1;
  }

  /// Per output, the places in its window.
  [[nodiscard]] SparseMap windows() const {
    SparseMap sums;
    sums.columns = map.input_channels * map.input[0] * map.input[1];
    for (std::size_t row = 0; row < size_of(shape); ++row) {
      for_each_in_row(map, row,
                      [&](std::size_t column, std::size_t) { sums.column_of.push_back(column); });
      if (sums.column_of.size() == sums.row_starts.back()) {
        throw InputError("a window lies wholly in the padding");
      }
      sums.row_starts.push_back(sums.column_of.size());
    }
    sums.weights.assign(sums.column_of.size(), 1);
    return sums;
  }

  /// The same windows on an input that includes the padding.
  [[nodiscard]] SlidingWindow with_padding_inside() const {
    SlidingWindow padded = *this;
    for (const std::size_t axis : {0, 1}) {
      padded.map.input[axis] += map.padding_before[axis] + padding_after[axis];
    }
    padded.map.padding_before = {};
    return padded;
  }

  [[nodiscard]] Shape values_in_windows() const {
    return {2, map.output_channels, map.output[0], map.output[1], map.kernel[0], map.kernel[1]};
  }

  Shape shape;  ///< of the result
  Convolution map;
  Convolution::Pair padding_after{};
};

}  // namespace

Tensor NetworkBuilder::convolve(const Tensor& x, const Array& weights, std::span<const double> bias,
                                Window window) {
  const Tensor source = channels_first(x, window);
  const Shape& sizes = weights.shape;
  const auto misfit = [&] {
    return InputError(fmt::format("a kernel of shape {} does not fit an input of shape {}",
                                  describe(sizes), describe(x.shape)));
  };
  if (sizes.size() != x.shape.size() + 1 || sizes.size() < 3 || weights.values.empty()) {
    throw misfit();
  }
  const Shape kernel(sizes.begin() + 2, sizes.end());
  if ((!window.kernel.empty() && window.kernel != kernel) || source.shape[0] % sizes[1] != 0 ||
      sizes[0] % (source.shape[0] / sizes[1]) != 0) {
    throw misfit();
  }
  window.kernel = kernel;
  SlidingWindow sliding(source.shape, window);
  reserve(sizes);
  sliding.shape[0] = sliding.map.output_channels = sizes[0];
  sliding.map.groups = source.shape[0] / sizes[1];
  sliding.map.weights = weights.values;
  Tensor result = append_linear(sliding.shape, {{source.node, std::move(sliding.map)}});
  if (!bias.empty()) {
    if (bias.size() != sizes[0]) {
      throw InputError(fmt::format("{} biases do not fit {} channels", bias.size(), sizes[0]));
    }
    Array per_channel{Shape(x.shape.size(), 1), {bias.begin(), bias.end()}};
    per_channel.shape[0] = bias.size();
    result = add(result, per_channel);
  }
  return channels_as_given(result, window);
}

Tensor NetworkBuilder::average_pool(const Tensor& x, const Window& window, bool count_padding) {
  const Tensor source = channels_first(x, window);
  const SlidingWindow sliding(source.shape, window);
  reserve(sliding.values_in_windows());
  const SlidingWindow counted = count_padding ? sliding.with_padding_inside() : sliding;
  Array counts{sliding.shape, std::vector(size_of(sliding.shape), 0.0)};
  for (std::size_t row = 0; row < counts.values.size(); ++row) {
    for_each_in_row(counted.map, row, [&](std::size_t, std::size_t) { ++counts.values[row]; });
  }
  const Tensor sums = append_linear(sliding.shape, {{source.node, sliding.windows()}});
  return channels_as_given(divide(sums, counts), window);
}

Tensor NetworkBuilder::max_pool(const Tensor& x, const Window& window) {
  const Tensor source = channels_first(x, window);
  const SlidingWindow sliding(source.shape, window);
  reserve(sliding.values_in_windows());
  return channels_as_given(
      choose(source, sliding.windows(), sliding.shape, Extremum::Kind::max_pool), window);
}

Tensor NetworkBuilder::channels_first(const Tensor& x, const Window& window) {
  if (!window.channels_last || x.shape.empty()) {
    return x;
  }
  std::vector<std::size_t> order = positions(x.shape.size());
  std::ranges::rotate(order, order.end() - 1);
  return select(x, transposition(x.shape, order));
}

Tensor NetworkBuilder::channels_as_given(const Tensor& x, const Window& window) {
  if (!window.channels_last) {
    return x;
  }
  std::vector<std::size_t> order = positions(x.shape.size());
  std::ranges::rotate(order, order.begin() + 1);
  return select(x, transposition(x.shape, order));
}

}  // namespace dualgraph
