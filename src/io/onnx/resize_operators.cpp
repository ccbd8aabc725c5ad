// Resize and Upsample, one axis at a time. Positions and weights are exact fractions.

#include <algorithm>
#include <type_traits>
#include <utility>

#include "io/containers/refuse.hpp"
#include "io/onnx/call.hpp"

namespace dualgraph::onnx_io {
namespace {

/// Before operator set 11, there was one way to place and round positions.
bool has_modes(const Call& call) {
  return call.step.type == "Resize" && call.opset >= 11;
}

/// Runtimes compute in single precision, which can tip a position over a whole number.
[[noreturn]] void refuse_rounding_dependence() {
  refuse(
      "rounding decides which values it takes at this scale, so runtimes differ; use a scale that "
      "a float holds exactly");
}

struct AxisScaling {
  std::size_t axis = 0;
  std::size_t from = 0;
  std::size_t to = 0;
  Rational scale;
};

template <class Number>
Number as_number(const Rational& value) {
  if constexpr (std::is_same_v<Number, float>) {
    return static_cast<float>(float_type.rounded(nearest_double(value)));
  } else {
    return value;
  }
}

/// Where position `index` of the result lies in the input, within its ends.
template <class Number>
Number source_position(const std::string& mode, const AxisScaling& scaling, std::size_t index) {
  const auto half = as_number<Number>(0.5);
  const auto x = as_number<Number>(index);
  const auto from = as_number<Number>(scaling.from);
  const auto to = as_number<Number>(scaling.to);
  const auto scale = as_number<Number>(scaling.scale);
  Number position = 0;
  if (mode == "asymmetric") {
    position = x / scale;
  } else if (mode == "half_pixel" || (mode == "pytorch_half_pixel" && scaling.to > 1)) {
    position = (x + half) / scale - half;
  } else if (mode == "half_pixel_symmetric") {
    position = from / 2 * (1 - to / (scale * from)) + (x + half) / scale - half;
  } else if (mode == "tf_half_pixel_for_nn") {
    position = (x + half) / scale;
  } else if (mode == "align_corners" && scaling.to > 1) {
    position = x * (from - 1) / (to - 1);
  } else if (mode != "align_corners" && mode != "pytorch_half_pixel") {
    refuse("coordinate_transformation_mode = '{}' is not supported", mode);
  }
  return std::clamp<Number>(position, 0, from - 1);
}

std::size_t floor_of(const Rational& value) {
  return Integer(value).get_ui();
}

std::size_t nearest_position(const std::string& mode, const Rational& position) {
  const std::size_t below = floor_of(position);
  const Rational rest = position - below;
  if (mode == "floor") {
    return below;
  }
  if (mode == "ceil") {
    return rest > 0 ? below + 1 : below;
  }
  if (mode == "round_prefer_floor") {
    return rest > 0.5 ? below + 1 : below;
  }
  if (mode == "round_prefer_ceil") {
    return rest >= 0.5 ? below + 1 : below;
  }
  refuse("nearest_mode = '{}' is not supported", mode);
}

std::string placing_of(const Call& call) {
  return call.text("coordinate_transformation_mode", has_modes(call) ? "half_pixel" : "asymmetric");
}

Value nearest_along(const Call& call, const Value& x, const AxisScaling& scaling) {
  if (!has_modes(call) && scaling.scale < 1) {
    refuse("before operator set 11, shrinking to the nearest value is not well defined");
  }
  const std::string placing = placing_of(call);
  const std::string mode =
      call.text("nearest_mode", has_modes(call) ? "round_prefer_floor" : "floor");
  std::vector<std::size_t> taken = positions(scaling.to);
  for (std::size_t& position : taken) {
    const Rational as_run(source_position<float>(placing, scaling, position));
    position = nearest_position(mode, source_position<Rational>(placing, scaling, position));
    if (position != nearest_position(mode, as_run)) {
      refuse_rounding_dependence();
    }
  }
  return call.select(x, along_axis(x.shape, scaling.axis, taken));
}

Value linear_along(const Call& call, const Value& x, const AxisScaling& scaling) {
  const std::string placing = placing_of(call);
  Shape shape(x.shape.size(), 1);
  shape[scaling.axis] = scaling.to;
  const auto share_of = [&](const std::string& neighbour) {
    std::vector<std::size_t> taken;
    std::vector<Rational> weights;
    for (std::size_t index = 0; index < scaling.to; ++index) {
      const auto position = source_position<Rational>(placing, scaling, index);
      const Rational rest = position - floor_of(position);
      taken.push_back(nearest_position(neighbour, position));
      weights.push_back(neighbour == "ceil" ? rest : Rational(1 - rest));
    }
    return call.combine(Arithmetic::multiply,
                        call.select(x, along_axis(x.shape, scaling.axis, taken)),
                        value_of(constant_of(shape, std::move(weights))));
  };
  const Value from_below = share_of("floor");
  return call.combine(Arithmetic::add, from_below, share_of("ceil"));
}

/// A position takes many operations on fractions, and counts as this many constant values.
constexpr std::size_t cost_of_a_position = 1 << 12;

AxisScaling scaling_by(std::size_t axis, std::size_t from, const Rational& scale) {
  if (scale * from < 1 || scale * from > most_computed_values) {
    refuse("the scale {} leaves no values, or more than the limit of {}", scale.get_d(),
           most_computed_values);
  }
  const std::size_t to = floor_of(scale * from);
  // Runtimes also differ on a scale that is too close to 1 to change the extent.
  if (to != static_cast<std::size_t>(as_number<float>(scale) * static_cast<float>(from)) ||
      (to == from && from > 1 && scale != 1)) {
    refuse_rounding_dependence();
  }
  return {axis, from, to, scale};
}

std::vector<AxisScaling> scalings_of(const Call& call) {
  const Value& x = call.value(0);
  const std::size_t input = has_modes(call) ? 2 : 1;
  if (!has_modes(call) && call.inputs.size() > 2) {
    refuse("before operator set 11, it takes only scales");
  }
  const Array* listed = call.attribute("scales");
  const Constant scales =
      call.has(input) ? call.constant(input) : constant_of(listed ? *listed : Array{{0}, {}});
  const Shape sizes = extents_of(call.integers("", 3));
  const std::size_t count = scales.array->values.size() + sizes.size();
  const Shape all = positions(x.shape.size());
  const Integers axes =
      call.attribute("axes") ? call.integers("axes", any_number) : Integers(all.begin(), all.end());
  if (count != axes.size() || (!sizes.empty() && count != sizes.size()) || size_of(x.shape) == 0 ||
      (listed && call.has(input))) {
    refuse("it needs either one scale or one size per axis");
  }
  // This is no tensor, so the batch axis may be named, as it is when all sizes are listed.
  const Value unbatched{{}, {}, x.shape};
  std::vector<AxisScaling> scalings;
  for (std::size_t each = 0; each < count; ++each) {
    const std::size_t axis = call.axis(unbatched, axes[each]);
    if (std::ranges::count(scalings, axis, &AxisScaling::axis) > 0) {
      refuse("axis {} is listed twice", axes[each]);
    }
    const std::size_t from = axis == 0 && call.is_batched(x) ? call.batch : x.shape[axis];
    scalings.push_back(sizes.empty()
                           ? scaling_by(axis, from, scales.at(each))
                           : AxisScaling{axis, from, sizes[each], Rational(sizes[each]) / from});
  }
  return scalings;
}

/// The region of interest, `extrapolation_value` and `cubic_coeff_a` serve only refused modes.
Value on_resize(const Call& call) {
  call.require("antialias", 0);
  call.require("exclude_outside", 0);
  if (const std::string policy = call.text("keep_aspect_ratio_policy", "stretch");
      policy != "stretch") {
    refuse("keep_aspect_ratio_policy = '{}' is not supported", policy);
  }
  const std::string mode = call.text("mode", "nearest");
  Value x = call.value(0);
  if (mode != "nearest" && (mode != "linear" || x.type->is_integral())) {
    refuse("mode = '{}' is not supported on {}", mode, x.type->name);
  }
  // An unknown mode is refused even where no axis changes, as it may crop.
  source_position<float>(placing_of(call), {0, 1, 1, 1}, 0);
  for (const AxisScaling& scaling : scalings_of(call)) {
    if (scaling.scale != 1) {
      call.check_samples_stay_apart(x, scaling.axis > 0);
      call.budget.spend(cost_of_a_position * checked_size({scaling.to}, most_computed_values));
      x = mode == "nearest" ? nearest_along(call, x, scaling) : linear_along(call, x, scaling);
    }
  }
  return x;
}

}  // namespace

std::vector<Operator> resize_operators() {
  return {
      {"Resize", on_resize, 4,
       "antialias axes coordinate_transformation_mode cubic_coeff_a exclude_outside "
       "extrapolation_value keep_aspect_ratio_policy mode nearest_mode",
       Takes::anything},
      {"Upsample", on_resize, 2, "mode scales", Takes::anything},
  };
}

}  // namespace dualgraph::onnx_io
