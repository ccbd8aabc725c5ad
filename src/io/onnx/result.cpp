// The checks that every operator goes through, before and after it is translated.

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/text.hpp"
#include "io/containers/refuse.hpp"
#include "io/onnx/call.hpp"

namespace dualgraph::onnx_io {
namespace {

/// The result of these operators has the shape to which their inputs broadcast.
constexpr std::string_view elementwise_types =
    "Abs Acos Acosh Add And Asin Asinh Atan Atanh Bernoulli Cast Ceil Celu Clip Cos Cosh Div Elu "
    "Equal Erf Exp Floor Gelu Greater GreaterOrEqual HardSigmoid HardSwish IsInf IsNaN "
    "LayerNormalization LeakyRelu Less LessOrEqual Log LogSoftmax Max Mean Min Mish Mod Mul Neg "
    "Not Or Pow PRelu RandomNormalLike RandomUniformLike Reciprocal Relu Round Selu Shrink "
    "Sigmoid Sign Sin Sinh Softmax Softplus Softsign Sqrt Sub Sum Swish Tan Tanh ThresholdedRelu "
    "Where Xor";

void check_signature(const Call& call, const Operator& known) {
  for (const auto& [name, attribute] : call.step.attributes) {
    if (!is_listed(known.attributes, name)) {
      refuse("the attribute '{}' is not supported", name);
    }
  }
  for (std::size_t input = known.most_inputs; input < call.inputs.size(); ++input) {
    if (call.has(input)) {
      refuse("its further input '{}' is not supported", call.step.inputs[input]);
    }
  }
  if (call.output > 0 && known.type != "Split") {
    refuse("only its first output is supported");
  }
}

/// From 2^53 on, the file's integers may have been rounded to doubles.
bool has_huge_integer(const Value& x) {
  return !x.tensor && x.type->is_integral() &&
         std::ranges::any_of(x.constant.array->values,
                             [](double value) { return std::abs(value) >= 0x1p53; });
}

void check_input(const Call& call, const Operator& known, const Value& x) {
  if (x.ending != Ending::none && !known.may_follow_ending) {
    refuse_after_ending(x);
  }
  if (known.takes == Takes::anything || x.type == nullptr) {
    return;
  }
  if (known.takes == Takes::constants && x.tensor) {
    refuse("the operator is not supported, except on constants");
  }
  const bool may_round = known.takes == Takes::reals && &x == call.operand();
  const bool may_wrap = x.tensor && *x.type != int64_type;
  if (x.type->is_integral() && (may_round || may_wrap)) {
    refuse("it computes in {}, which rounds or wraps around, and is not linear", x.type->name);
  }
  if (has_huge_integer(x)) {
    refuse("it computes with an integer above the limit of 2^53");
  }
}

/// Checks that a computed constant fits its type, in which a runtime would compute it.
void check_constant(const Call& call, Value& result) {
  const std::vector<double>& values = result.constant.array->values;
  call.budget.spend(values.size() * (result.constant.exact ? cost_of_exact_value : 1));
  const auto misfit =
      std::ranges::find_if(values, [&](double value) { return !result.type->holds(value); });
  const bool is_held = misfit == values.end() && !result.constant.exact;
  if (!is_held && result.type->is_integral()) {
    refuse("its result does not fit its type, {}", result.type->name);
  }
  const auto may_be_rounded = [](const Value* x) { return x && x->may_be_rounded; };
  result.may_be_rounded =
      !result.type->is_integral() && (!is_held || std::ranges::any_of(call.inputs, may_be_rounded));
}

}  // namespace

Value result_of(const Call& call) {
  const Operator* known = find_operator(call.step.type);
  if (known == nullptr) {
    refuse("the operator is not supported; `tensor` can end the network before it");
  }
  check_signature(call, *known);
  for (const Value* x : call.inputs) {
    if (x != nullptr) {
      check_input(call, *known, *x);
    }
  }
  Value result = known->translate(call);
  if (result.type == nullptr && call.operand() != nullptr) {
    result.type = call.operand()->type;
  }
  if (result.shape.size() > most_axes) {
    refuse("it is above the limit of {} axes", most_axes);
  }
  if (result.constant.array && result.type == nullptr) {
    refuse("its first input is missing");
  }
  if (result.constant.array) {
    check_constant(call, result);
  }
  return result;
}

Value placeholder_for(const Call& call) {
  if (!is_listed(elementwise_types, call.step.type) || call.output > 0 ||
      call.step.attributes.contains("broadcast")) {
    return result_of(call);
  }
  Shape shape = call.value(0).shape;
  for (const Value* x : call.inputs) {
    shape = x ? common_shape(shape, x->shape) : shape;
  }
  Value result;
  if (call.operand()->tensor) {
    call.check_samples_stay_apart(*call.operand(), call.operand()->shape.size() == shape.size());
    if (call.batch > 0 && !shape.empty() && shape[0] == call.batch) {
      shape[0] = 1;
    }
    result = value_of(call.zeros(shape));
  } else {
    // A constant's values may still be used as a shape. If they cannot be computed they become NaN,
    // so that such a use is refused.
    try {
      return result_of(call);
    } catch (const InputError&) {
      call.budget.spend(size_of(shape));
      constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
      result = value_of(Array{shape, std::vector(size_of(shape), unknown)});
      result.may_be_rounded = true;
    }
  }
  result.type = &float_type;
  return result;
}

}  // namespace dualgraph::onnx_io
