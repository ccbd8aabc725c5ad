// Operators that are read only on constants. Exporters compute shapes and masks with them.

#include <algorithm>
#include <cmath>
#include <functional>

#include "io/containers/refuse.hpp"
#include "io/onnx/call.hpp"

namespace dualgraph::onnx_io {
namespace {

Array pairwise(const Array& a, const Array& b, const std::function<double(double, double)>& rule) {
  const Shape shape = common_shape(a.shape, b.shape);
  Array result = selected(a, broadcasting(a.shape, shape));
  const Array other = selected(b, broadcasting(b.shape, shape));
  std::ranges::transform(result.values, other.values, result.values.begin(), rule);
  return result;
}

double remainder_of(double dividend, double divisor) {
  if (divisor == 0) {
    refuse("it divides by zero");
  }
  return std::fmod(dividend, divisor);
}

Value on_constant(const Call& call) {
  if (call.step.attributes.size() != 1) {
    refuse("it needs exactly one value");
  }
  return value_of(call.step.attributes.begin()->second.numbers);
}

Value on_constant_of_shape(const Call& call) {
  const Shape shape = extents_of(call.integers("", 0));
  return value_of(
      {shape, std::vector(checked_size(shape, most_computed_values), call.number("value", 0))},
      call.attribute("value") ? call.step.attributes.at("value").numbers.type : &float_type);
}

Value on_range(const Call& call) {
  const auto whole = [&](std::size_t input) {
    const Integers given = call.integers("", input);
    if (given.size() != 1 ||
        call.unrounded_array(input).values[0] != static_cast<double>(given[0])) {
      refuse("it needs a start, a limit and a step below 2^53");
    }
    return given[0];
  };
  const std::int64_t start = whole(0);
  const std::int64_t step = whole(2);
  if (step == 0) {
    refuse("its step is 0");
  }
  const std::int64_t count = (whole(1) - start + step + (step > 0 ? -1 : 1)) / step;
  std::vector<double> values;
  for (const std::size_t index : positions(std::max<std::int64_t>(count, 0))) {
    values.push_back(static_cast<double>(start + static_cast<std::int64_t>(index) * step));
  }
  return value_of(Array{{values.size()}, values});
}

template <class Test>
Value on_test(const Call& call) {
  return value_of(pairwise(call.unrounded_array(0), call.unrounded_array(1), Test{}), &bool_type);
}

Value on_not(const Call& call) {
  return value_of(mapped(call.unrounded_array(0), std::logical_not{}), &bool_type);
}

/// The remainder has the sign of the divisor, or with `fmod` that of the dividend.
Value on_mod(const Call& call) {
  const bool follows_dividend = call.integer("fmod", 0) != 0;
  if (!follows_dividend && !call.value(0).type->is_integral()) {
    refuse("without fmod it takes only integers");
  }
  return value_of(
      pairwise(call.unrounded_array(0), call.unrounded_array(1), [&](double a, double b) {
        const double rest = remainder_of(a, b);
        return follows_dividend || rest == 0 || (rest < 0) == (b < 0) ? rest : rest + b;
      }));
}

Value on_floor(const Call& call) {
  return value_of(mapped(call.unrounded_array(0), [](double value) { return std::floor(value); }));
}

Value on_ceil(const Call& call) {
  return value_of(mapped(call.unrounded_array(0), [](double value) { return std::ceil(value); }));
}

Value on_reciprocal(const Call& call) {
  return value_of(folded(Arithmetic::divide, constant_of({{}, {1}}), call.constant(0)));
}

Value on_sqrt(const Call& call) {
  return value_of(mapped(call.array(0), [](double value) {
    const double root = std::sqrt(value);
    if (!std::isfinite(root) || Rational(root) * root != value) {
      refuse("no double is the exact root of {}; export the model with constant folding", value);
    }
    return root;
  }));
}

Value on_pow(const Call& call) {
  constexpr std::int64_t most_factors = 64;
  const Integers exponent = call.integers("", 1);
  if (exponent.size() != 1 || exponent[0] < 0 || exponent[0] > most_factors) {
    refuse("its exponent is not one number from 0 to {}", most_factors);
  }
  const Shape shape = common_shape(call.value(0).shape, call.unrounded_array(1).shape);
  call.budget.spend(cost_of_exact_value * size_of(shape) * exponent[0]);
  Constant power = constant_of({shape, std::vector(size_of(shape), 1.0)});
  for (std::int64_t factor = 0; factor < exponent[0]; ++factor) {
    power = folded(Arithmetic::multiply, power, call.constant(0));
  }
  return value_of(power);
}

}  // namespace

std::vector<Operator> constant_operators() {
  return {
      {"And", on_test<std::logical_and<>>, 2, "", Takes::constants},
      {"Ceil", on_ceil, 1, "", Takes::constants},
      {"Constant", on_constant, 0, "value value_float value_floats value_int value_ints",
       Takes::constants},
      {"ConstantOfShape", on_constant_of_shape, 1, "value", Takes::constants},
      {"Equal", on_test<std::equal_to<>>, 2, "", Takes::constants},
      {"Floor", on_floor, 1, "", Takes::constants},
      {"Greater", on_test<std::greater<>>, 2, "", Takes::constants},
      {"GreaterOrEqual", on_test<std::greater_equal<>>, 2, "", Takes::constants},
      {"Less", on_test<std::less<>>, 2, "", Takes::constants},
      {"LessOrEqual", on_test<std::less_equal<>>, 2, "", Takes::constants},
      {"Mod", on_mod, 2, "fmod", Takes::constants},
      {"Not", on_not, 1, "", Takes::constants},
      {"Or", on_test<std::logical_or<>>, 2, "", Takes::constants},
      {"Pow", on_pow, 2, "", Takes::constants},
      {"Range", on_range, 3, "", Takes::constants},
      {"Reciprocal", on_reciprocal, 1, "", Takes::constants},
      {"Sqrt", on_sqrt, 1, "", Takes::constants},
      {"Xor", on_test<std::not_equal_to<>>, 2, "", Takes::constants},
  };
}

Array mapped(Array array, const std::function<double(double)>& rule) {
  std::ranges::transform(array.values, array.values.begin(), rule);
  return array;
}

Value extremum_of_constants(const Call& call) {
  const bool is_max = call.step.type == "Max";
  Array result = call.array(0);
  for (std::size_t input = 1; input < call.inputs.size(); ++input) {
    result = pairwise(result, call.array(input), [&](double a, double b) {
      return std::isnan(b) || (is_max ? b > a : b < a) ? b : a;
    });
    call.budget.spend(result.values.size());
  }
  return value_of(std::move(result));
}

Value quotient_of_integers(const Value& a, const Value& b) {
  return value_of(
      pairwise(*a.constant.array, *b.constant.array, [](double dividend, double divisor) {
        return (dividend - remainder_of(dividend, divisor)) / divisor;
      }));
}

}  // namespace dualgraph::onnx_io
