#include "io/onnx/call.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "dualgraph/error.hpp"

namespace dualgraph::onnx_io {
namespace {

/// Huge values, which mean "to the end", are cut down so that sums of them cannot overflow.
std::int64_t whole_number(double value) {
  constexpr double largest = 0x1p53;
  if (value != std::trunc(value)) {
    throw InputError(fmt::format("{} is not a whole number", value));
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
    throw InputError(fmt::format("'{}' is not a single number", name));
  }
  return array.values[0];
}

}  // namespace

Value value_of(const Tensor& tensor) {
  return {{}, tensor, tensor.shape};
}

Value value_of(const Constant& constant) {
  return {constant, {}, constant.array ? constant.array->shape : Shape{}};
}

Value value_of(Array array, bool integral) {
  return value_of(Constant{std::make_shared<Array>(std::move(array)), integral});
}

bool Call::has(std::size_t input) const {
  return input < inputs.size() && inputs[input] != nullptr;
}

const Value& Call::value(std::size_t input) const {
  if (!has(input)) {
    throw InputError(fmt::format("input {} is missing", input));
  }
  const Value& x = *inputs[input];
  if (!x.tensor && !x.constant.array) {
    throw InputError(fmt::format("'{}' does not hold real numbers", step.inputs[input]));
  }
  return x;
}

const Tensor& Call::tensor(std::size_t input) const {
  if (!value(input).tensor) {
    throw InputError(fmt::format("'{}' must depend on the network's input", step.inputs[input]));
  }
  return *value(input).tensor;
}

const Array& Call::array(std::size_t input) const {
  if (value(input).tensor) {
    throw InputError(
        fmt::format("'{}' depends on the network's input, where only a constant keeps "
                    "the network piecewise linear",
                    step.inputs[input]));
  }
  return *value(input).constant.array;
}

const Array* Call::attribute(const std::string& name) const {
  const auto found = step.attributes.find(name);
  if (found == step.attributes.end()) {
    return nullptr;
  }
  if (!found->second.numbers.array) {
    throw InputError(fmt::format("the attribute '{}' does not hold numbers", name));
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
  return found == step.attributes.end() ? std::string(otherwise) : found->second.text;
}

Shape Call::extents(const std::string& name) const {
  return extents_of(whole_numbers(attribute(name)));
}

Integers Call::integers(const std::string& name, std::size_t input) const {
  return whole_numbers(has(input) ? &array(input) : attribute(name));
}

double Call::number(const std::string& name, std::size_t input, double otherwise) const {
  return has(input) ? single_value(array(input), name) : number(name, otherwise);
}

void Call::require(const std::string& name, std::int64_t only) const {
  if (integer(name, only) != only) {
    throw InputError(fmt::format("{} = {} is not supported", name, integer(name, only)));
  }
}

std::size_t Call::axis(const Value& x, std::int64_t axis, std::size_t rank) const {
  const std::size_t counted = axis < 0 ? axis + rank : axis;
  if (counted >= rank) {
    throw InputError(fmt::format("axis {} does not fit the shape {}", axis, describe(x.shape)));
  }
  check_samples_stay_apart(x, counted > 0);
  return counted;
}

std::size_t Call::axis(const Value& x, std::int64_t axis) const {
  return this->axis(x, axis, x.shape.size());
}

void Call::check_samples_stay_apart(const Value& x, bool they_do) const {
  if (is_batched(x) && !they_do) {
    throw InputError("it mixes the samples of the batch; export the model with a batch of 1");
  }
}

Value Call::select(const Value& x, const Selection& selection) const {
  return x.tensor ? value_of(builder.select(*x.tensor, selection))
                  : value_of(selected(*x.constant.array, selection), x.constant.integral);
}

Value Call::transpose(const Value& x, std::span<const std::size_t> order) const {
  check_samples_stay_apart(x, order.empty() || order[0] == 0);
  return select(x, transposition(x.shape, order));
}

Value reshape(const Value& x, Shape shape) {
  Value result = x;
  result.shape = reshaped({0, x.shape}, std::move(shape)).shape;
  if (!x.tensor) {
    return value_of({result.shape, x.constant.array->values}, x.constant.integral);
  }
  if (x.ending == Ending::none) {
    result.tensor->shape = result.shape;
  }
  return result;
}

Shape extents_of(const Integers& integers) {
  if (std::ranges::any_of(integers, [](std::int64_t extent) { return extent < 0; })) {
    throw InputError("a size is negative");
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
  throw InputError(fmt::format(
      "it follows the {} node '{}', which is not piecewise linear and may only end a network",
      x.first_dropped->type, x.first_dropped->name));
}

}  // namespace dualgraph::onnx_io
