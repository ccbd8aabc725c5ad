#include "network/shape.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "dualgraph/error.hpp"

namespace dualgraph {
namespace {

Shape strides_of(const Shape& shape) {
  Shape strides(shape.size());
  std::exclusive_scan(shape.rbegin(), shape.rend(), strides.rbegin(), std::size_t{1},
                      std::multiplies{});
  return strides;
}

/// `offset(axis, position)` is what a position of the result adds to the place, or
/// `Selection::zero`.
template <class Offset>
Selection selection_by_offsets(const Shape& shape, const Offset& offset) {
  if (checked_size(shape, most_tensor_values) == 0) {
    return {shape, {}};
  }
  std::vector<std::size_t> places{0};
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    std::vector<std::size_t> finer;
    finer.reserve(places.size() * shape[axis]);
    for (const std::size_t place : places) {
      for (std::size_t position = 0; position < shape[axis]; ++position) {
        const std::size_t step = offset(axis, position);
        finer.push_back(std::max(place, step) == Selection::zero ? Selection::zero : place + step);
      }
    }
    places = std::move(finer);
  }
  return {shape, std::move(places)};
}

void check_axis(const Shape& shape, std::size_t axis) {
  if (axis >= shape.size()) {
    throw InputError(fmt::format("the shape {} has no axis {}", describe(shape), axis));
  }
}

[[noreturn]] void refuse_shapes(const Shape& first, const Shape& second) {
  throw InputError(
      fmt::format("the shapes {} and {} do not fit together", describe(first), describe(second)));
}

}  // namespace

std::size_t size_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies{});
}

std::size_t checked_size(const Shape& shape, std::size_t limit) {
  // Extents of 0 are left out, so that they cannot hide a huge one.
  std::size_t size = 1;
  for (const std::size_t extent : shape) {
    if (extent > limit / size) {
      throw InputError(
          fmt::format("the shape {} is above the limit of {} values", describe(shape), limit));
    }
    size *= std::max<std::size_t>(extent, 1);
  }
  return size_of(shape);
}

std::string describe(const Shape& shape) {
  return fmt::format("[{}]", fmt::join(shape, ", "));
}

std::vector<std::size_t> positions(std::size_t count, std::size_t first) {
  std::vector<std::size_t> all(checked_size({count}, most_computed_values));
  std::iota(all.begin(), all.end(), first);
  return all;
}

Selection transposition(const Shape& shape, std::span<const std::size_t> order) {
  if (!std::ranges::is_permutation(order, positions(shape.size()))) {
    throw InputError(fmt::format("{} is no order of the axes of {}",
                                 describe(Shape(order.begin(), order.end())), describe(shape)));
  }
  const Shape strides = strides_of(shape);
  Shape result;
  for (const std::size_t axis : order) {
    result.push_back(shape[axis]);
  }
  return selection_by_offsets(result, [&](std::size_t axis, std::size_t position) {
    return position * strides[order[axis]];
  });
}

Selection along_axis(const Shape& shape, std::size_t axis, std::span<const std::size_t> taken) {
  check_axis(shape, axis);
  for (const std::size_t position : taken) {
    if (position >= shape[axis] && position != Selection::zero) {
      throw InputError(
          fmt::format("axis {} of {} has no position {}", axis, describe(shape), position));
    }
  }
  const Shape strides = strides_of(shape);
  Shape result = shape;
  result[axis] = taken.size();
  checked_size(result, std::max(size_of(shape), most_computed_values));
  return selection_by_offsets(result, [&](std::size_t each, std::size_t position) {
    const std::size_t source = each == axis ? taken[position] : position;
    return source == Selection::zero ? source : source * strides[each];
  });
}

Selection broadcasting(const Shape& shape, const Shape& target) {
  if (common_shape(shape, target) != target) {
    refuse_shapes(shape, target);
  }
  Shape padded = shape;
  padded.insert(padded.begin(), target.size() - shape.size(), 1);
  const Shape strides = strides_of(padded);
  return selection_by_offsets(target, [&](std::size_t axis, std::size_t position) {
    return padded[axis] == 1 ? 0 : position * strides[axis];
  });
}

Shape common_shape(const Shape& first, const Shape& second) {
  Shape common = first;
  common.insert(common.begin(), std::max(first.size(), second.size()) - first.size(), 1);
  auto extent = common.rbegin();
  for (auto other = second.rbegin(); other != second.rend(); ++other, ++extent) {
    if (*extent == 1) {
      *extent = *other;
    } else if (*other != 1 && *other != *extent) {
      refuse_shapes(first, second);
    }
  }
  checked_size(common, most_computed_values);
  return common;
}

Concatenation::Concatenation(std::span<const Shape> parts, std::size_t joined_axis)
    : shape(parts.empty() ? Shape{} : parts.front()), axis(joined_axis) {
  check_axis(shape, axis);
  for (const Shape& part : parts) {
    check_axis(part, axis);
    shape[axis] = part[axis];
    if (part != shape) {
      refuse_shapes(parts.front(), part);
    }
    starts.push_back(starts.back() + part[axis]);
  }
  shape[axis] = starts.back();
  checked_size(shape, most_tensor_values);
}

Selection Concatenation::of_part(std::size_t part) const {
  Shape own = shape;
  own[axis] = starts[part + 1] - starts[part];
  std::vector taken(shape[axis], Selection::zero);
  std::ranges::copy(positions(own[axis]), taken.begin() + starts[part]);
  return along_axis(own, axis, taken);
}

Array selected(const Array& array, const Selection& selection) {
  Array result{selection.shape, {}};
  result.values.reserve(selection.places.size());
  for (const std::size_t place : selection.places) {
    result.values.push_back(place == Selection::zero ? 0 : array.values[place]);
  }
  return result;
}

}  // namespace dualgraph
