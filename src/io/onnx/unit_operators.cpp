// The hidden layers that slide no window: rectifiers, clips, maxima and minima. Their nodes have no
// batch axis.

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/containers/refuse.hpp"
#include "io/onnx/call.hpp"

namespace dualgraph::onnx_io {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

Tensor one_sample(const Tensor& x) {
  return reshaped(x, without_batch(x.shape));
}

Value rectified(const Call& call, const Tensor& x, const Array& slopes) {
  const Tensor sample = one_sample(x);
  const Array each{sample.shape, selected(slopes, broadcasting(slopes.shape, x.shape)).values};
  return value_of(reshaped(call.builder.rectify(sample, each), x.shape));
}

/// Convex networks clip their weights too, to keep them positive.
Value clipped_input(const Call& call, double lower, double upper) {
  if (const std::optional<Tensor>& x = call.value(0).tensor) {
    return value_of(reshaped(call.builder.clip(one_sample(*x), lower, upper), x->shape));
  }
  return value_of(
      mapped(call.array(0), [&](double value) { return std::min(std::max(value, lower), upper); }));
}

Value on_relu(const Call& call) {
  return clipped_input(call, 0, infinity);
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

Value on_abs(const Call& call) {
  if (call.value(0).tensor) {
    return rectified(call, call.tensor(0), {{}, {-1}});
  }
  return value_of(mapped(call.array(0), [](double value) { return std::abs(value); }));
}

Value on_clip(const Call& call) {
  const double lower = call.number("min", 1, -infinity);
  const double upper = call.number("max", 2, infinity);
  if (!call.value(0).tensor) {
    return clipped_input(call, lower, upper);
  }
  // The largest float is the operator's default, and stands for no bound.
  constexpr double largest = std::numeric_limits<float>::max();
  return clipped_input(call, lower <= -largest ? -infinity : lower,
                       upper >= largest ? infinity : upper);
}

Value on_hard_sigmoid(const Call& call) {
  NetworkBuilder& builder = call.builder;
  const Tensor& x = call.tensor(0);
  const Tensor scaled = builder.multiply(one_sample(x), {{}, {call.number("alpha", 0.2F)}});
  const Tensor shifted = builder.add(scaled, Array{{}, {call.number("beta", 0.5)}});
  return value_of(reshaped(builder.clip(shifted, 0, 1), x.shape));
}

Extremum::Kind extremum_kind(const Call& call) {
  return call.step.type.ends_with("Max") ? Extremum::Kind::max : Extremum::Kind::min;
}

/// Max and Min.
Value on_extremum(const Call& call) {
  if (!call.has(0) || !call.operand()->tensor) {
    return extremum_of_constants(call);
  }
  if (call.inputs.size() == 1) {
    return call.value(0);
  }
  Shape shape;
  for (std::size_t input = 0; input < call.inputs.size(); ++input) {
    shape = common_shape(shape, call.value(input).shape);
  }
  const std::size_t rank = without_batch(shape).size();
  std::vector<Operand> operands;
  operands.reserve(call.inputs.size());
  for (std::size_t input = 0; input < call.inputs.size(); ++input) {
    const Value& x = call.value(input);
    call.check_samples_stay_apart(x, x.shape.size() == shape.size());
    const Shape own = x.shape.size() > rank ? without_batch(x.shape) : x.shape;
    if (x.tensor) {
      operands.emplace_back(reshaped(*x.tensor, own));
    } else {
      call.budget.spend(size_of(own));
      operands.emplace_back(Array{own, call.array(input).values});
    }
  }
  return value_of(reshaped(call.builder.extremum(operands, extremum_kind(call)), shape));
}

/// Lipschitz networks divide their weights by such a norm.
Value extremum_over_constant(const Call& call, const std::vector<std::size_t>& axes) {
  const Array& x = call.array(0);
  if (x.values.empty()) {
    refuse("its input is empty");
  }
  call.budget.spend(x.values.size());
  Shape kept = x.shape;
  for (const std::size_t axis : axes) {
    kept[axis] = 1;
  }
  const bool is_max = extremum_kind(call) == Extremum::Kind::max;
  Array result{call.reduced_shape(), std::vector(size_of(kept), is_max ? -infinity : infinity)};
  const Selection groups = broadcasting(kept, x.shape);
  for (std::size_t place = 0; const double value : x.values) {
    double& best = result.values[groups.places[place++]];
    if (std::isnan(value) || (is_max ? value > best : value < best)) {
      best = value;
    }
  }
  return value_of(std::move(result));
}

/// ReduceMax and ReduceMin.
Value on_reduce_to_extremum(const Call& call) {
  std::vector<std::size_t> axes = call.reduced_axes();
  if (!call.value(0).tensor) {
    return extremum_over_constant(call, axes);
  }
  const Tensor sample = one_sample(call.tensor(0));
  if (sample.shape != call.tensor(0).shape) {
    std::erase(axes, 0);
    for (std::size_t& axis : axes) {
      --axis;
    }
  }
  return value_of(reshaped(call.builder.extremum_over(sample, axes, extremum_kind(call)),
                           call.reduced_shape()));
}

}  // namespace

std::vector<Operator> unit_operators() {
  constexpr std::string_view of_reductions = "axes keepdims noop_with_empty_axes";
  return {
      {"Abs", on_abs, 1, "", Takes::sums},
      {"Clip", on_clip, 3, "min max", Takes::anything},
      {"HardSigmoid", on_hard_sigmoid, 1, "alpha beta", Takes::reals},
      {"LeakyRelu", on_leaky_relu, 1, "alpha", Takes::reals},
      {"Max", on_extremum, any_number, "", Takes::anything},
      {"Min", on_extremum, any_number, "", Takes::anything},
      {"PRelu", on_prelu, 2, "", Takes::sums},
      {"ReduceMax", on_reduce_to_extremum, 2, of_reductions, Takes::anything},
      {"ReduceMin", on_reduce_to_extremum, 2, of_reductions, Takes::anything},
      {"Relu", on_relu, 1, "", Takes::anything},
  };
}

}  // namespace dualgraph::onnx_io
