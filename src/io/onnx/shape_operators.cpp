// Operators that move values without changing them. On constants they are carried out at once.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include "dualgraph/error.hpp"
#include "io/onnx/call.hpp"

namespace dualgraph::onnx_io {
namespace {

Value on_identity(const Call& call) {
  return call.value(0);
}

Value on_dropout(const Call& call) {
  if (call.number("training_mode", 2, 0) != 0 && call.number("ratio", 1, 0.5) != 0) {
    throw InputError("it is in training mode; export the model in evaluation mode");
  }
  return call.value(0);
}

/// All floating-point types stand for the real numbers, so a cast between them does nothing.
Value on_cast(const Call& call) {
  Value x = call.value(0);
  const std::int64_t type = call.integer("to", 0);
  if (is_floating_type(type) || x.ending == Ending::label) {
    x.constant.integral = false;
    return x;
  }
  if (x.tensor || !is_integer_type(type)) {
    throw InputError(fmt::format("a cast to the element type {} is not linear", type));
  }
  Array whole = call.array(0);
  for (double& value : whole.values) {
    value = std::trunc(value);
  }
  return value_of(std::move(whole), true);
}

Value on_constant(const Call& call) {
  if (call.step.attributes.size() != 1) {
    throw InputError("it needs exactly one value");
  }
  return value_of(call.step.attributes.begin()->second.numbers);
}

Value on_constant_of_shape(const Call& call) {
  const Shape shape = extents_of(call.integers("", 0));
  return value_of(
      {shape, std::vector(checked_size(shape, most_computed_values), call.number("value", 0))},
      call.attribute("value") != nullptr && call.step.attributes.at("value").numbers.integral);
}

std::int64_t clamped(std::int64_t position, std::int64_t extent, std::int64_t least,
                     std::int64_t most) {
  return std::min(std::max(position < 0 ? position + extent : position, least), most);
}

Value on_shape(const Call& call) {
  const Value& x = call.value(0);
  const std::int64_t rank = std::ssize(x.shape);
  const std::int64_t end = clamped(call.integer("end", rank), rank, 0, rank);
  std::vector<double> extents;
  for (auto axis = clamped(call.integer("start", 0), rank, 0, rank); axis < end; ++axis) {
    extents.push_back(
        static_cast<double>(axis == 0 && call.is_batched(x) ? call.batch : x.shape[axis]));
  }
  return value_of({{extents.size()}, extents}, true);
}

Value on_reshape(const Call& call) {
  const Value& x = call.value(0);
  Integers target = call.integers("shape", 1);
  if (call.is_batched(x)) {
    call.check_samples_stay_apart(
        x, !target.empty() && (target[0] <= 0 || std::cmp_equal(target[0], call.batch)));
    target[0] = std::min<std::int64_t>(target[0], 1);
  }
  for (std::size_t axis = 0; axis < std::min(target.size(), x.shape.size()); ++axis) {
    if (target[axis] == 0 && call.integer("allowzero", 0) == 0) {
      target[axis] = static_cast<std::int64_t>(x.shape[axis]);
    }
  }
  if (const auto open = std::ranges::find(target, -1); open != target.end()) {
    *open = 1;
    const std::size_t rest = std::max<std::size_t>(checked_size(extents_of(target)), 1);
    *open = static_cast<std::int64_t>(size_of(x.shape) / rest);
  }
  return reshape(x, extents_of(target));
}

Value on_flatten(const Call& call) {
  const Value& x = call.value(0);
  const std::int64_t given = call.integer("axis", 1);
  const std::size_t axis = given == std::ssize(x.shape) ? given : call.axis(x, given);
  const auto middle = x.shape.begin() + axis;
  return reshape(x, {size_of({x.shape.begin(), middle}), size_of({middle, x.shape.end()})});
}

Value on_squeeze(const Call& call) {
  const Value& x = call.value(0);
  const Integers axes = call.integers("axes", 1);
  std::vector<bool> listed(x.shape.size());
  for (const std::int64_t axis : axes) {
    listed[call.axis(x, axis)] = true;
  }
  Shape shape;
  for (std::size_t axis = 0; axis < x.shape.size(); ++axis) {
    if (axes.empty() ? x.shape[axis] != 1 || (axis == 0 && call.is_batched(x)) : !listed[axis]) {
      shape.push_back(x.shape[axis]);
    }
  }
  return reshape(x, shape);
}

Value on_unsqueeze(const Call& call) {
  const Value& x = call.value(0);
  const Integers given = call.integers("axes", 1);
  std::vector<bool> is_new(x.shape.size() + given.size());
  for (const std::int64_t axis : given) {
    const std::size_t counted = call.axis(x, axis, is_new.size());
    if (is_new[counted]) {
      throw InputError(fmt::format("axis {} is listed twice", axis));
    }
    is_new[counted] = true;
  }
  Shape shape;
  for (auto extent = x.shape.begin(); const bool added : is_new) {
    shape.push_back(added ? 1 : *extent++);
  }
  return reshape(x, shape);
}

Value on_transpose(const Call& call) {
  std::vector<std::size_t> reversed = positions(call.value(0).shape.size());
  std::ranges::reverse(reversed);
  return call.transpose(call.value(0), call.attribute("perm") ? call.extents("perm") : reversed);
}

Value on_expand(const Call& call) {
  const Value& x = call.value(0);
  const Shape shape = common_shape(x.shape, extents_of(call.integers("", 1)));
  call.check_samples_stay_apart(x, shape.size() == x.shape.size());
  return call.select(x, broadcasting(x.shape, shape));
}

Value on_gather(const Call& call) {
  const Value& x = call.value(0);
  const std::size_t axis = call.axis(x, call.integer("axis", 0));
  Integers taken = call.integers("", 1);
  for (std::int64_t& position : taken) {
    position += position < 0 ? static_cast<std::int64_t>(x.shape[axis]) : 0;
  }
  Shape shape = x.shape;
  const Shape& indices = call.array(1).shape;
  shape.insert(shape.erase(shape.begin() + axis), indices.begin(), indices.end());
  return reshape(call.select(x, along_axis(x.shape, axis, extents_of(taken))), shape);
}

std::vector<std::size_t> slice_positions(std::int64_t extent, std::int64_t start, std::int64_t end,
                                         std::int64_t step) {
  if (step == 0) {
    throw InputError("a step is 0");
  }
  start = clamped(start, extent, 0, step > 0 ? extent : extent - 1);
  end = step > 0 ? clamped(end, extent, 0, extent) : clamped(end, extent, -1, extent - 1);
  std::vector<std::size_t> taken;
  for (std::int64_t at = start; step > 0 ? at < end : at > end; at += step) {
    taken.push_back(at);
  }
  return taken;
}

/// The listed axes, or else the first `count`.
Integers axes_or_first(Integers axes, std::size_t count) {
  if (axes.empty()) {
    const std::vector<std::size_t> first = positions(count);
    axes.assign(first.begin(), first.end());
  }
  if (axes.size() != count || count > most_axes) {
    throw InputError("its lists do not have one entry per axis");
  }
  return axes;
}

Value on_slice(const Call& call) {
  Value x = call.value(0);
  const Integers starts = call.integers("starts", 1);
  const Integers ends = call.integers("ends", 2);
  const Integers axes = axes_or_first(call.integers("axes", 3), starts.size());
  const Integers steps = call.has(4) ? call.integers("", 4) : Integers(starts.size(), 1);
  if (ends.size() != starts.size() || steps.size() != starts.size()) {
    throw InputError("its starts, ends and steps differ in number");
  }
  for (std::size_t each = 0; each < starts.size(); ++each) {
    const std::size_t axis = call.axis(x, axes[each]);
    const auto extent = static_cast<std::int64_t>(x.shape[axis]);
    x = call.select(x, along_axis(x.shape, axis,
                                  slice_positions(extent, starts[each], ends[each], steps[each])));
  }
  return x;
}

Value on_split(const Call& call) {
  const Value& x = call.value(0);
  const std::size_t axis = call.axis(x, call.integer("axis", 0));
  const std::size_t parts = call.step.outputs.size();
  call.require("num_outputs", static_cast<std::int64_t>(parts));
  Shape sizes = extents_of(call.integers("split", 1));
  if (sizes.empty()) {
    sizes.assign(parts, (x.shape[axis] + parts - 1) / parts);
    sizes.back() = x.shape[axis] - sizes[0] * (parts - 1);
  }
  if (sizes.size() != parts) {
    throw InputError("it does not have one size per output");
  }
  std::size_t first = 0;
  for (std::size_t part = 0; part < call.output; ++part) {
    first += sizes[part];
  }
  return call.select(x, along_axis(x.shape, axis, positions(sizes[call.output], first)));
}

/// The position that a padded tensor shows at `at`, which may lie outside 0 to `extent`.
std::size_t padding_source(std::int64_t at, std::int64_t extent, const std::string& mode) {
  if (at >= 0 && at < extent) {
    return at;
  }
  if (mode == "constant") {
    return Selection::zero;
  }
  if (mode == "edge" && extent > 0) {
    return at < 0 ? 0 : extent - 1;
  }
  if (mode == "reflect" && at > -extent && at < 2 * extent - 1) {
    return at < 0 ? -at : 2 * (extent - 1) - at;
  }
  throw InputError(fmt::format("this padding in the mode '{}' is not supported", mode));
}

Value on_pad(const Call& call) {
  Value x = call.value(0);
  const std::string mode = call.text("mode", "constant");
  const Integers pads = call.integers("pads", 1);
  const Integers axes = axes_or_first(call.integers("", 3), pads.size() / 2);
  if (pads.size() != 2 * (call.has(3) ? axes.size() : x.shape.size())) {
    throw InputError("it does not have two pads per axis");
  }
  if (mode == "constant" && call.number("value", 2, 0) != 0) {
    throw InputError("padding with a value other than 0 is not supported");
  }
  for (std::size_t each = 0; each < axes.size(); ++each) {
    const std::int64_t before = pads[each];
    const std::int64_t after = pads[axes.size() + each];
    if (before != 0 || after != 0) {
      const std::size_t axis = call.axis(x, axes[each]);
      const auto extent = static_cast<std::int64_t>(x.shape[axis]);
      std::vector<std::size_t> taken = positions(extents_of({before + extent + after})[0]);
      for (std::size_t& at : taken) {
        at = padding_source(static_cast<std::int64_t>(at) - before, extent, mode);
      }
      x = call.select(x, along_axis(x.shape, axis, taken));
    }
  }
  return x;
}

Value on_concat(const Call& call) {
  const std::size_t axis = call.axis(call.value(0), call.integer("axis", 1));
  std::vector<Shape> shapes;
  std::vector<Tensor> tensors;
  for (std::size_t part = 0; part < call.inputs.size(); ++part) {
    const Value& x = call.value(part);
    if (x.ending != Ending::none) {
      return concatenate_endings(call, axis);
    }
    shapes.push_back(x.shape);
  }
  const Concatenation whole(shapes, axis);
  Array constants{whole.shape, std::vector(size_of(whole.shape), 0.0)};
  for (std::size_t part = 0; part < shapes.size(); ++part) {
    const Value& x = call.value(part);
    if (x.tensor) {
      tensors.push_back(*x.tensor);
      continue;
    }
    const Array placed = selected(call.array(part), whole.of_part(part));
    std::ranges::transform(constants.values, placed.values, constants.values.begin(), std::plus{});
  }
  if (tensors.empty()) {
    return value_of(std::move(constants), call.value(0).constant.integral);
  }
  // Zeros hold the place of each constant part, which then comes in as a bias.
  for (std::size_t part = 0; part < shapes.size(); ++part) {
    if (!call.value(part).tensor) {
      const Selection zeros{shapes[part], std::vector(size_of(shapes[part]), Selection::zero)};
      tensors.insert(tensors.begin() + part, call.builder.select(call.builder.input(), zeros));
    }
  }
  return value_of(call.builder.add(call.builder.concatenate(tensors, axis), constants));
}

constexpr std::array shape_table{
    Operator{"Cast", on_cast, "to saturate", true},
    Operator{"Concat", on_concat, "axis", true},
    Operator{"Constant", on_constant, "value value_float value_floats value_int value_ints"},
    Operator{"ConstantOfShape", on_constant_of_shape, "value"},
    Operator{"Dropout", on_dropout, "ratio seed is_test", true},
    Operator{"Expand", on_expand, ""},
    Operator{"Flatten", on_flatten, "axis", true},
    Operator{"Gather", on_gather, "axis"},
    Operator{"Identity", on_identity, "", true},
    Operator{"Pad", on_pad, "mode pads value"},
    Operator{"Reshape", on_reshape, "shape allowzero", true},
    Operator{"Shape", on_shape, "start end", true},
    Operator{"Slice", on_slice, "starts ends axes"},
    Operator{"Split", on_split, "axis split num_outputs"},
    Operator{"Squeeze", on_squeeze, "axes", true},
    Operator{"Transpose", on_transpose, "perm"},
    Operator{"Unsqueeze", on_unsqueeze, "axes", true},
};

}  // namespace

std::span<const Operator> shape_operators() {
  return shape_table;
}

}  // namespace dualgraph::onnx_io
