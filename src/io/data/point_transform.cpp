#include "io/data/point_transform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/containers/array.hpp"
#include "io/containers/refuse.hpp"
#include "io/data/stored_data.hpp"

namespace dualgraph {
namespace {

/// A point seen as an image. Any other point is one row, with a channel for each value.
struct Image {
  std::size_t channels = 1;
  std::size_t height = 1;
  std::size_t width = 1;
  bool has_channels_last = false;

  [[nodiscard]] std::size_t size() const { return channels * height * width; }
  [[nodiscard]] Shape shape() const {
    return has_channels_last ? Shape{height, width, channels} : Shape{channels, height, width};
  }
  [[nodiscard]] std::size_t place(std::size_t channel, std::size_t y, std::size_t x) const {
    return has_channels_last ? (y * width + x) * channels + channel
                             : (channel * height + y) * width + x;
  }
};

Shape squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

std::size_t square_side(std::size_t area) {
  const auto side = static_cast<std::size_t>(std::llround(std::sqrt(area)));
  return side * side == area ? side : 0;
}

Shape shape_of_points(const Shape& stored, const Shape& input, const DataOptions& options) {
  Shape shape = squeezed(stored);
  if (!options.shape.empty()) {
    const std::vector<std::int64_t> extents = parse_integers("shape", options.shape);
    shape.assign(extents.begin(), extents.end());
    if (checked_size(shape) != size_of(stored)) {
      refuse("`shape` {} does not fit points of {} values", options.shape, size_of(stored));
    }
    return squeezed(shape);
  }
  if (shape.size() == 1 && shape[0] == size_of(input) && squeezed(input).size() > 1) {
    return squeezed(input);
  }
  if (shape.size() == 1 && (options.transpose || options.shrink > 1) && square_side(shape[0]) > 0) {
    return {square_side(shape[0]), square_side(shape[0])};
  }
  return shape;
}

/// The channels are the shorter of the first and the last axis.
Image image_of(const Shape& shape, const DataOptions& options) {
  const bool needs_axes =
      options.transpose || options.shrink > 1 || options.channels != ChannelOrder::automatic;
  if (shape.size() == 2) {
    return {1, shape[0], shape[1]};
  }
  if (shape.size() == 3 && shape[0] != shape[2]) {
    return shape[0] < shape[2] ? Image{shape[0], shape[1], shape[2]}
                               : Image{shape[2], shape[0], shape[1], true};
  }
  if (needs_axes) {
    refuse(
        "points of the shape {} have no clear rows, columns and channels; give them with `shape`",
        describe(shape));
  }
  return {size_of(shape)};
}

Image reshaped(Image image, const DataOptions& options) {
  if (options.shrink == 0 || image.height % options.shrink != 0 ||
      image.width % options.shrink != 0) {
    refuse("`shrink` {} does not divide images of {} x {}", options.shrink, image.height,
           image.width);
  }
  image.height /= options.shrink;
  image.width /= options.shrink;
  if (options.transpose) {
    std::swap(image.height, image.width);
  }
  return image;
}

std::string likely_cause(std::size_t values, std::size_t inputs, const DataOptions& options) {
  if (values % inputs == 0 && square_side(values / inputs) > 1) {
    return fmt::format("; `shrink` {} would make them fit",
                       square_side(values / inputs) * options.shrink);
  }
  if (options.shrink > 1) {
    return "; `shrink` is the factor by which the sides get shorter";
  }
  return values == 3 * inputs || inputs == 3 * values ? "; is one in colour and the other grey?"
                                                      : "";
}

std::string advice_on_columns(std::size_t values, std::size_t inputs, const DataOptions& options) {
  return values > inputs && options.shrink == 1 && !is_typed_point(options.path)
             ? "; in a table, leave out row names, an index or other columns with `ignore`, and "
               "name the label with `labels` (both take first, last or a name)"
             : "";
}

/// Moves the channels of `image`, whose shape is `shape`, to where the network has them.
void match_network(Image& image, const Shape& shape, const Shape& input, const DataOptions& options,
                   std::vector<std::string>& notes) {
  const Shape wanted = squeezed(input);
  const bool is_in_colour = image.channels > 1 && image.size() > image.channels;
  const bool was_last = image.has_channels_last;
  if (options.channels != ChannelOrder::automatic) {
    image.has_channels_last = options.channels == ChannelOrder::last;
  } else if (is_in_colour && wanted.size() == 3 && wanted != shape) {
    image.has_channels_last = !was_last;
  } else if (is_in_colour && wanted.size() == 1) {
    notes.push_back(fmt::format(
        "the network's input is flat, and gets the channels {} as stored; `channels` changes that",
        was_last ? "last" : "first"));
  }
  const Shape given = is_in_colour ? squeezed(image.shape()) : shape;
  if (wanted.size() > 1 && given.size() > 1 && given != wanted) {
    refuse("points of the shape {} do not fit the network's input {}", describe(shape),
           describe(input));
  }
  if (is_in_colour && image.has_channels_last != was_last) {
    notes.push_back(
        fmt::format("moved the channels: {} became {}", describe(shape), describe(given)));
  }
}

std::vector<double> per_channel(const std::string& option, const std::string& text,
                                std::size_t channels) {
  std::vector<double> values = parse_numbers(option, text);
  if (values.size() != 1 && values.size() != channels) {
    refuse("`{}` has {} values, but the points have {} channel{}", option, values.size(), channels,
           channels == 1 ? "" : "s");
  }
  values.resize(channels, values[0]);
  return values;
}

}  // namespace

PointTransform::PointTransform(const Shape& stored, const Shape& input, const DataOptions& options,
                               std::vector<std::string>& notes) {
  const Shape shape = shape_of_points(stored, input, options);
  const Image from = image_of(shape, options);
  Image to = reshaped(from, options);
  const Shape result = to.size() > to.channels ? squeezed(to.shape()) : shape;
  if (to.size() != size_of(input)) {
    const std::string needed = options.is_for_network
                                   ? fmt::format("the network has {} inputs", size_of(input))
                                   : fmt::format("needs {}", size_of(input));
    refuse("a point has {} values{}, but {}{}{}", to.size(),
           result.size() > 1 ? " as " + describe(result) : "", needed,
           likely_cause(to.size(), size_of(input), options),
           result.size() > 1 ? "" : advice_on_columns(to.size(), size_of(input), options));
  }
  match_network(to, result, input, options, notes);
  read_scaling(options, to.channels);

  const std::size_t step = options.shrink;
  for (std::size_t cell = 0; cell < step * step; ++cell) {
    window_.push_back(from.place(0, cell / step, cell % step));
  }
  places_.resize(to.size());
  for (std::size_t channel = 0; channel < to.channels; ++channel) {
    for (std::size_t pixel = 0; pixel < to.height * to.width; ++pixel) {
      const std::size_t y = pixel / to.width;
      const std::size_t x = pixel % to.width;
      places_[to.place(channel, y, x)] = {options.transpose
                                              ? from.place(channel, x * step, y * step)
                                              : from.place(channel, y * step, x * step),
                                          channel};
    }
  }
}

void PointTransform::read_scaling(const DataOptions& options, std::size_t channels) {
  // A fraction stays one, since x / 255 and x * (1 / 255) differ in the last place.
  std::vector<double> scale = parse_numbers("scale", options.scale, '/');
  if (scale.size() > 2 || scale.back() == 0) {
    refuse("`scale` needs a number or a fraction other than 0, such as 1/255");
  }
  scale.resize(2, 1);
  factor_ = scale[0];
  divisor_ = scale[1] * static_cast<double>(options.shrink * options.shrink);
  means_ = per_channel("mean", options.mean, channels);
  deviations_ = per_channel("std", options.deviation, channels);
  if (std::ranges::min(deviations_) <= 0) {
    refuse("`std` needs numbers above 0");
  }
}

void PointTransform::apply(std::span<const double> stored, std::span<double> input) const {
  for (std::size_t axis = 0; axis < places_.size(); ++axis) {
    const auto [first, channel] = places_[axis];
    double sum = 0;
    for (const std::size_t offset : window_) {
      sum += stored[first + offset];
    }
    input[axis] = (sum * factor_ / divisor_ - means_[channel]) / deviations_[channel];
  }
}

}  // namespace dualgraph
