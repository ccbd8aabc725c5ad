#include "io/onnx/call.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/containers/refuse.hpp"

namespace dualgraph::onnx_io {
namespace {

/// Huge values, which mean "to the end", are cut down so that sums of them cannot overflow.
std::int64_t whole_number(double value) {
  constexpr double largest = 0x1p53;
  if (value != std::trunc(value)) {
    refuse("{} is not a whole number", value);
  }
  return static_cast<std::int64_t>(std::clamp(value, -largest, largest));
}

Integers whole_numbers(const Array* array) {
  Integers integers(array ? array->values.size() : 0);
  for (std::size_t index = 0; index < integers.size(); ++index) {
    integers[index] = whole_number(array->values[index]);
  }
  return integers;
}

double single_value(const Array& array, const std::string& name) {
  if (array.values.size() != 1) {
    refuse("'{}' is not a single number", name);
  }
  return array.values[0];
}

/// For arguments that moved from an attribute to an input.
const Array* argument_of(const Call& call, const std::string& name, std::size_t input) {
  if (call.has(input) && call.step.attributes.contains(name)) {
    refuse("'{}' is both an attribute and an input", name);
  }
  return call.has(input) ? &call.array(input) : call.attribute(name);
}

/// PyTorch broadcasts by adding zeros, which have a row for each sample of a fixed batch.
Constant for_one_sample(const Constant& constant, std::size_t batch, std::size_t rank) {
  const auto& [shape, values] = *constant.array;
  const bool has_equal_rows =
      batch > 0 && rank > 0 && shape.size() == rank && shape[0] == batch && !constant.exact &&
      std::equal(values.begin() + values.size() / batch, values.end(), values.begin());
  return has_equal_rows ? selected(constant, along_axis(shape, 0, positions(1))) : constant;
}

Tensor plus_constant(NetworkBuilder& builder, Tensor x, const Constant& constant) {
  if (!constant.exact) {
    return builder.add(x, *constant.array);
  }
  const Expansion expansion = expansion_of(constant, constant.array->values.size());
  const Array divisors{constant.array->shape, expansion.divisors};
  x = builder.multiply(x, divisors);
  for (const Array& part : expansion.parts) {
    x = builder.add(x, part);
  }
  return builder.divide(x, divisors);
}

}  // namespace

Value value_of(const Tensor& tensor) {
  return {{}, tensor, tensor.shape};
}

Value value_of(const Constant& constant) {
  return {constant, {}, constant.array ? constant.array->shape : Shape{}};
}

Value value_of(const Literal& literal) {
  Value value = value_of(Constant{literal.array, {}});
  value.type = literal.type;
  return value;
}

Value value_of(Array array, const NumberType* type) {
  return value_of(Literal{std::make_shared<Array>(std::move(array)), type});
}

void FoldingBudget::spend(std::size_t values) {
  spent_ += values;
  if (spent_ > most_constant_values) {
    refuse(
        "computing the constants is above the limit of {} values; export the model with constant "
        "folding",
        most_constant_values);
  }
}

bool Call::has(std::size_t input) const {
  return input < inputs.size() && inputs[input] != nullptr;
}

const Value& Call::value(std::size_t input) const {
  if (!has(input)) {
    refuse("input {} is missing", input);
  }
  const Value& x = *inputs[input];
  if (!x.tensor && !x.constant.array) {
    refuse("'{}' does not hold real numbers", step.inputs[input]);
  }
  return x;
}

const Tensor& Call::tensor(std::size_t input) const {
  if (!value(input).tensor) {
    refuse("'{}' must depend on the network's input", step.inputs[input]);
  }
  return *value(input).tensor;
}

const Constant& Call::constant(std::size_t input) const {
  if (value(input).tensor) {
    refuse(
        "'{}' depends on the network's input, where only a constant keeps the network piecewise "
        "linear",
        step.inputs[input]);
  }
  return value(input).constant;
}

const Array& Call::array(std::size_t input) const {
  if (constant(input).exact) {
    refuse("no double is the exact value of '{}'; export the model with constant folding",
           step.inputs[input]);
  }
  return *constant(input).array;
}

const Array& Call::unrounded_array(std::size_t input) const {
  if (value(input).may_be_rounded) {
    refuse("its result depends on how '{}' is rounded; export the model with constant folding",
           step.inputs[input]);
  }
  return array(input);
}

const Value* Call::operand() const {
  const auto computed = std::ranges::find_if(inputs, [](const Value* x) { return x && x->tensor; });
  if (computed != inputs.end()) {
    return *computed;
  }
  return inputs.empty() ? nullptr : inputs.front();
}

const Array* Call::attribute(const std::string& name) const {
  const auto found = step.attributes.find(name);
  if (found == step.attributes.end()) {
    return nullptr;
  }
  if (!found->second.numbers.array) {
    refuse("the attribute '{}' does not hold numbers", name);
  }
  return found->second.numbers.array.get();
}

double Call::number(const std::string& name, double otherwise) const {
  return attribute(name) ? single_value(*attribute(name), name) : otherwise;
}

std::int64_t Call::integer(const std::string& name, std::int64_t otherwise) const {
  return whole_number(number(name, static_cast<double>(otherwise)));
}

std::string Call::text(const std::string& name, std::string_view otherwise) const {
  const auto found = step.attributes.find(name);
  if (found == step.attributes.end()) {
    return std::string(otherwise);
  }
  if (!found->second.text) {
    refuse("the attribute '{}' does not hold text", name);
  }
  return *found->second.text;
}

Shape Call::extents(const std::string& name) const {
  return extents_of(whole_numbers(attribute(name)));
}

Integers Call::integers(const std::string& name, std::size_t input) const {
  return whole_numbers(argument_of(*this, name, input));
}

double Call::number(const std::string& name, std::size_t input, double otherwise) const {
  const Array* given = argument_of(*this, name, input);
  return given ? single_value(*given, name) : otherwise;
}

void Call::require(const std::string& name, std::int64_t only) const {
  if (integer(name, only) != only) {
    refuse("{} = {} is not supported", name, integer(name, only));
  }
}

std::size_t Call::axis(const Value& x, std::int64_t axis, std::size_t rank) const {
  const std::size_t counted = axis < 0 ? axis + rank : axis;
  if (counted >= rank) {
    refuse("axis {} does not fit the shape {}", axis, describe(x.shape));
  }
  check_samples_stay_apart(x, counted > 0);
  return counted;
}

std::size_t Call::axis(const Value& x, std::int64_t axis) const {
  return this->axis(x, axis, x.shape.size());
}

std::vector<std::size_t> Call::reduced_axes() const {
  const Value& x = value(0);
  std::vector<std::size_t> axes;
  for (const std::int64_t given : integers("axes", 1)) {
    if (std::ranges::count(axes, axis(x, given)) > 0) {
      refuse("axis {} is listed twice", given);
    }
    axes.push_back(axis(x, given));
  }
  if (axes.empty() && integer("noop_with_empty_axes", 0) == 0) {
    check_samples_stay_apart(x, false);
    return positions(x.shape.size());
  }
  return axes;
}

Shape Call::reduced_shape() const {
  const std::vector<std::size_t> axes = reduced_axes();
  Shape shape;
  for (std::size_t each = 0; each < value(0).shape.size(); ++each) {
    if (std::ranges::count(axes, each) == 0) {
      shape.push_back(value(0).shape[each]);
    } else if (integer("keepdims", 1) != 0) {
      shape.push_back(1);
    }
  }
  return shape;
}

void Call::check_samples_stay_apart(const Value& x, bool they_do) const {
  if (is_batched(x) && !they_do) {
    refuse("it mixes the samples of the batch; export the model with a batch of 1");
  }
}

Value Call::select(const Value& x, const Selection& selection) const {
  return x.tensor ? value_of(builder.select(*x.tensor, selection))
                  : value_of(selected(x.constant, selection));
}

Value Call::transpose(const Value& x, std::span<const std::size_t> order) const {
  check_samples_stay_apart(x, order.empty() || order[0] == 0);
  return select(x, transposition(x.shape, order));
}

Tensor Call::zeros(const Shape& shape) const {
  return builder.select(
      builder.input(),
      {shape, std::vector(checked_size(shape, most_computed_values), Selection::zero)});
}

Value Call::combine(Arithmetic operation, const Value& a, const Value& b) const {
  if (!a.tensor && !b.tensor) {
    return value_of(folded(operation, a.constant, b.constant));
  }
  check_samples_stay_apart(a, a.shape.size() >= b.shape.size());
  check_samples_stay_apart(b, b.shape.size() >= a.shape.size());
  if (operation == Arithmetic::add && a.tensor && b.tensor) {
    return value_of(builder.add(*a.tensor, *b.tensor));
  }
  if (b.tensor && (a.tensor || operation == Arithmetic::divide)) {
    refuse("a product or quotient of computed values is not piecewise linear");
  }
  const Tensor& x = a.tensor ? *a.tensor : *b.tensor;
  Constant other = for_one_sample((a.tensor ? b : a).constant, batch, x.shape.size());
  if (operation == Arithmetic::add) {
    return value_of(plus_constant(builder, x, other));
  }
  if (operation == Arithmetic::divide) {
    if (!other.exact) {
      return value_of(builder.divide(x, *other.array));
    }
    other = folded(operation, constant_of({{}, {1}}), other);
  }
  return value_of(weighted(other, other.array->shape,
                           [&](const Array& factors) { return builder.multiply(x, factors); }));
}

Tensor Call::weighted(const Constant& weights, const Shape& rows,
                      const std::function<Tensor(const Array&)>& apply) const {
  if (!weights.exact) {
    return apply(*weights.array);
  }
  const Expansion expansion = expansion_of(weights, size_of(rows));
  Tensor sum = apply(expansion.parts.front());
  for (std::size_t part = 1; part < expansion.parts.size(); ++part) {
    sum = builder.add(sum, apply(expansion.parts[part]));
  }
  return builder.divide(sum, {rows, expansion.divisors});
}

Value reshape(const Value& x, Shape shape) {
  Value result = x;
  result.shape = reshaped({0, x.shape}, std::move(shape)).shape;
  if (!x.tensor) {
    result.constant.array = std::make_shared<Array>(Array{result.shape, x.constant.array->values});
  } else if (x.ending == Ending::none) {
    result.tensor->shape = result.shape;
  }
  return result;
}

Shape extents_of(const Integers& integers) {
  if (std::ranges::any_of(integers, [](std::int64_t extent) { return extent < 0; })) {
    refuse("a size is negative");
  }
  return {integers.begin(), integers.end()};
}

Shape without_batch(Shape shape) {
  if (shape.size() > 1 && shape[0] == 1) {
    shape.erase(shape.begin());
  }
  return shape;
}

void refuse_after_ending(const Value& x) {
  refuse(
      "it follows the {} node '{}', which is not piecewise linear and may only end a network; "
      "`tensor` can end the network before it",
      x.first_dropped->type, x.first_dropped->name);
}

const Operator* find_operator(std::string_view type) {
  static const std::array tables{shape_operators(), constant_operators(), arithmetic_operators(),
                                 layer_operators(), unit_operators(),     resize_operators(),
                                 ending_operators()};
  for (const std::vector<Operator>& table : tables) {
    if (const auto found = std::ranges::find(table, type, &Operator::type); found != table.end()) {
      return &*found;
    }
  }
  return nullptr;
}

}  // namespace dualgraph::onnx_io
