// Sums and products of tensors. Two constants are combined only where the result is exact.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "dualgraph/error.hpp"
#include "io/onnx/call.hpp"

namespace dualgraph::onnx_io {
namespace {

enum class Arithmetic : std::uint8_t { add, multiply, divide };

double exact_result(Arithmetic operation, double a, double b, bool integral) {
  double result = 0;
  bool exact = false;
  if (operation == Arithmetic::add) {
    result = a + b;
    exact = result - a == b && result - b == a;
  } else if (operation == Arithmetic::multiply) {
    result = a * b;
    exact = std::fma(a, b, -result) == 0;
  } else {
    result = integral ? std::trunc(a / b) : a / b;
    exact = integral ? b != 0 : std::fma(result, b, -a) == 0;
  }
  if (!exact) {
    throw InputError(
        fmt::format("no double is the exact result for the constants {} and {}; "
                    "export the model with constant folding",
                    a, b));
  }
  return result;
}

Value fold(Arithmetic operation, const Value& a, const Value& b) {
  const Shape shape = common_shape(a.shape, b.shape);
  const bool integral = a.constant.integral && b.constant.integral;
  Array result = selected(*a.constant.array, broadcasting(a.shape, shape));
  const Array other = selected(*b.constant.array, broadcasting(b.shape, shape));
  for (std::size_t index = 0; index < result.values.size(); ++index) {
    result.values[index] =
        exact_result(operation, result.values[index], other.values[index], integral);
  }
  return value_of(std::move(result), integral);
}

Value combine(const Call& call, Arithmetic operation, const Value& a, const Value& b) {
  if (!a.tensor && !b.tensor) {
    return fold(operation, a, b);
  }
  call.check_samples_stay_apart(a, a.shape.size() >= b.shape.size());
  call.check_samples_stay_apart(b, b.shape.size() >= a.shape.size());
  if (operation == Arithmetic::add && a.tensor && b.tensor) {
    return value_of(call.builder.add(*a.tensor, *b.tensor));
  }
  if (b.tensor && (a.tensor || operation == Arithmetic::divide)) {
    throw InputError("a product or quotient of computed values is not piecewise linear");
  }
  const Tensor& x = a.tensor ? *a.tensor : *b.tensor;
  const Array& constant = *(a.tensor ? b : a).constant.array;
  if (operation == Arithmetic::add) {
    return value_of(call.builder.add(x, constant));
  }
  return value_of(operation == Arithmetic::multiply ? call.builder.multiply(x, constant)
                                                    : call.builder.divide(x, constant));
}

Value scaled(const Call& call, const Value& x, double factor) {
  return combine(call, Arithmetic::multiply, x, value_of({{}, {factor}}, true));
}

/// Before operator set 7, an attribute could say with which axis the second operand starts.
Value second_operand(const Call& call) {
  const Value& b = call.value(1);
  if (call.attribute("axis") == nullptr || call.integer("broadcast", 0) == 0) {
    return b;
  }
  const std::size_t rest =
      call.value(0).shape.size() - call.axis(call.value(0), call.integer("axis", 0));
  Shape shape = b.shape;
  shape.resize(rest, 1);
  return reshape(b, shape);
}

bool follows_ending(const Call& call) {
  return call.value(0).ending != Ending::none || call.value(1).ending != Ending::none;
}

Value on_add(const Call& call) {
  return combine(call, Arithmetic::add, call.value(0), second_operand(call));
}

Value on_sub(const Call& call) {
  return follows_ending(call) ? subtract_ending(call)
                              : combine(call, Arithmetic::add, call.value(0),
                                        scaled(call, second_operand(call), -1));
}

Value on_mul(const Call& call) {
  return follows_ending(call)
             ? multiply_ending(call)
             : combine(call, Arithmetic::multiply, call.value(0), second_operand(call));
}

Value on_div(const Call& call) {
  return combine(call, Arithmetic::divide, call.value(0), second_operand(call));
}

Value on_neg(const Call& call) {
  return scaled(call, call.value(0), -1);
}

Value on_sum(const Call& call) {
  Value sum = call.value(0);
  for (std::size_t input = 1; input < call.inputs.size(); ++input) {
    sum = combine(call, Arithmetic::add, sum, call.value(input));
  }
  return sum;
}

Value on_scaler(const Call& call) {
  Tensor x = call.tensor(0);
  if (const Array* offset = call.attribute("offset")) {
    x = call.builder.subtract(x, *offset);
  }
  if (const Array* scale = call.attribute("scale")) {
    x = call.builder.multiply(x, *scale);
  }
  return value_of(x);
}

/// Swaps the last two axes, if there are two.
Value flipped(const Call& call, const Value& x) {
  std::vector<std::size_t> order = positions(x.shape.size());
  if (order.size() >= 2) {
    std::swap(order[order.size() - 2], order.back());
  }
  return call.transpose(x, order);
}

/// Contracts the last axes of x and of the constant `weights`.
Value contracted(const Call& call, const Value& x, const Value& weights) {
  if (weights.shape.empty()) {
    throw InputError("its weights are a scalar");
  }
  const bool is_vector = weights.shape.size() == 1;
  call.check_samples_stay_apart(x,
                                x.shape.size() >= std::max<std::size_t>(weights.shape.size(), 2));
  const Shape matrix{is_vector ? 1 : weights.shape.end()[-2], weights.shape.back()};
  const Value result =
      value_of(call.builder.dense(*x.tensor, *reshape(weights, matrix).constant.array));
  Shape shape = result.shape;
  if (is_vector) {
    shape.pop_back();
  } else if (const std::size_t rank = weights.shape.size() - (shape.size() == 1 ? 1 : 0);
             rank > shape.size()) {
    shape.insert(shape.begin(), rank - shape.size(), 1);
  }
  return reshape(result, shape);
}

Value matrix_product(const Call& call, const Value& a, const Value& b) {
  if (a.tensor.has_value() == b.tensor.has_value()) {
    throw InputError("exactly one factor must depend on the network's input");
  }
  if (a.tensor) {
    return contracted(call, a, flipped(call, b));
  }
  const Value product = contracted(call, flipped(call, b), a);
  return a.shape.size() > 1 && b.shape.size() > 1 ? flipped(call, product) : product;
}

Value on_mat_mul(const Call& call) {
  return matrix_product(call, call.value(0), call.value(1));
}

Value on_gemm(const Call& call) {
  const auto factor = [&](std::size_t input, const std::string& transposed) {
    Value x = call.value(input);
    if (x.shape.size() > 2 && x.shape[0] > 0) {  // as MATLAB and Caffe2 wrote it
      x = reshape(x, {x.shape[0], size_of(x.shape) / x.shape[0]});
    }
    return call.integer(transposed, 0) != 0 ? flipped(call, x) : x;
  };
  const Value product = scaled(call, matrix_product(call, factor(0, "transA"), factor(1, "transB")),
                               call.number("alpha", 1));
  return call.has(2) ? combine(call, Arithmetic::add, product,
                               scaled(call, call.value(2), call.number("beta", 1)))
                     : product;
}

Value on_reduce(const Call& call) {
  const Value& x = call.value(0);
  std::vector<std::size_t> axes;
  for (const std::int64_t axis : call.integers("axes", 1)) {
    axes.push_back(call.axis(x, axis));
  }
  if (axes.empty() && call.integer("noop_with_empty_axes", 0) == 0) {
    call.check_samples_stay_apart(x, false);
    axes = positions(x.shape.size());
  }
  Tensor result = call.step.type == "ReduceSum" ? call.builder.sum_over(call.tensor(0), axes)
                                                : call.builder.mean_over(call.tensor(0), axes);
  if (call.integer("keepdims", 1) == 0) {
    for (const std::size_t axis : axes) {
      result.shape[axis] = 0;
    }
    std::erase(result.shape, 0);
  }
  return value_of(result);
}

constexpr std::array arithmetic_table{
    Operator{"Add", on_add, "broadcast axis"},
    Operator{"Div", on_div, "broadcast axis"},
    Operator{"Gemm", on_gemm, "alpha beta transA transB broadcast"},
    Operator{"MatMul", on_mat_mul, ""},
    Operator{"Mul", on_mul, "broadcast axis", true},
    Operator{"Neg", on_neg, ""},
    Operator{"ReduceMean", on_reduce, "axes keepdims noop_with_empty_axes"},
    Operator{"ReduceSum", on_reduce, "axes keepdims noop_with_empty_axes"},
    Operator{"Sub", on_sub, "broadcast axis", true},
    Operator{"Sum", on_sum, ""},
    Operator{"ai.onnx.ml.Scaler", on_scaler, "offset scale"},
};

}  // namespace

std::span<const Operator> arithmetic_operators() {
  return arithmetic_table;
}

}  // namespace dualgraph::onnx_io
