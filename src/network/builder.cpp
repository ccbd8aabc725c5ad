#include "network/builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "dualgraph/error.hpp"
#include "network/simplify.hpp"

namespace dualgraph {
namespace {

std::vector<double> repeated(const Array& constant, const Shape& shape) {
  return selected(constant, broadcasting(constant.shape, shape)).values;
}

}  // namespace

Tensor reshaped(const Tensor& tensor, Shape shape) {
  if (checked_size(shape) != size_of(tensor.shape)) {
    throw InputError(
        fmt::format("the shape {} cannot become {}", describe(tensor.shape), describe(shape)));
  }
  return {tensor.node, std::move(shape)};
}

NetworkBuilder::NetworkBuilder(Shape input_shape) {
  if (checked_size(input_shape, most_computed_values) == 0) {
    throw InputError("the network has no inputs");
  }
  nodes_.push_back({"input", std::move(input_shape), Input{}});
}

Tensor NetworkBuilder::dense(const Tensor& x, const Array& weights) {
  if (weights.shape.size() != 2 || x.shape.empty() || weights.shape[1] != x.shape.back()) {
    throw InputError(fmt::format("weights {} (outputs, inputs) do not fit an input of shape {}",
                                 describe(weights.shape), describe(x.shape)));
  }
  const std::size_t outputs = weights.shape[0];
  const std::size_t inputs = weights.shape[1];
  const std::size_t copies = size_of(x.shape) / inputs;
  Shape shape = x.shape;
  shape.back() = outputs;
  std::vector<Term> terms;
  if (copies == 1) {
    reserve(weights.shape);
    terms.push_back({x.node, DenseMap{outputs, inputs, weights.values}});
  } else {
    reserve({2, copies, outputs, inputs});
    SparseMap blocks;
    blocks.columns = copies * inputs;
    for (std::size_t row = 0; row < copies * outputs; ++row) {
      for (std::size_t input = 0; input < inputs; ++input) {
        blocks.column_of.push_back(row / outputs * inputs + input);
        blocks.weights.push_back(weights.values[row % outputs * inputs + input]);
      }
      blocks.row_starts.push_back(blocks.weights.size());
    }
    terms.push_back({x.node, std::move(blocks)});
  }
  return append_linear(std::move(shape), std::move(terms));
}

Tensor NetworkBuilder::normalise(const Tensor& x, std::size_t channel_axis,
                                 const Normalisation& statistics) {
  const auto per_channel = [&](const std::vector<double>& values) {
    if (channel_axis >= x.shape.size() || values.size() != x.shape[channel_axis]) {
      throw InputError(fmt::format("statistics of {} channels do not fit an input of shape {}",
                                   values.size(), describe(x.shape)));
    }
    Array array{Shape(x.shape.size(), 1), values};
    array.shape[channel_axis] = values.size();
    return array;
  };
  Array factors = per_channel(statistics.variance);
  for (double& factor : factors.values) {
    const long double variance = static_cast<long double>(factor) + statistics.epsilon;
    if (!(variance > 0)) {
      throw InputError("a variance plus epsilon is not positive");
    }
    factor = static_cast<double>(1 / std::sqrt(variance));
  }
  const Tensor standard = multiply(subtract(x, per_channel(statistics.mean)), factors);
  return add(multiply(standard, per_channel(statistics.scale)), per_channel(statistics.shift));
}

std::pair<SparseMap, Shape> NetworkBuilder::runs_along(const Tensor& x,
                                                       std::span<const std::size_t> axes) {
  Shape shape = x.shape;
  std::vector<std::size_t> order = positions(shape.size());
  for (const std::size_t axis : axes) {
    std::erase(order, axis);
  }
  order.insert(order.end(), axes.begin(), axes.end());
  // With those axes last, each row is a run of places.
  Selection runs = transposition(x.shape, order);
  for (const std::size_t axis : axes) {
    shape[axis] = 1;
  }
  const std::size_t columns = runs.places.size();
  reserve({2, columns});
  SparseMap sums{columns, {0}, std::move(runs.places), std::vector(columns, 1.0)};
  while (sums.row_starts.back() < columns) {
    sums.row_starts.push_back(sums.row_starts.back() + columns / size_of(shape));
  }
  return {std::move(sums), std::move(shape)};
}

Tensor NetworkBuilder::sum_over(const Tensor& x, std::span<const std::size_t> axes) {
  auto [sums, shape] = runs_along(x, axes);
  return append_linear(std::move(shape), {{x.node, std::move(sums)}});
}

Tensor NetworkBuilder::mean_over(const Tensor& x, std::span<const std::size_t> axes) {
  const Tensor sums = sum_over(x, axes);
  const std::size_t count = size_of(x.shape) / size_of(sums.shape);
  return divide(sums, {{}, {static_cast<double>(count)}});
}

Tensor NetworkBuilder::add(const Tensor& x, const Array& constant) {
  return elementwise(x, constant, Arithmetic::add);
}

Tensor NetworkBuilder::subtract(const Tensor& x, Array constant) {
  std::ranges::transform(constant.values, constant.values.begin(), std::negate{});
  return add(x, constant);
}

Tensor NetworkBuilder::multiply(const Tensor& x, const Array& constant) {
  return elementwise(x, constant, Arithmetic::multiply);
}

Tensor NetworkBuilder::divide(const Tensor& x, const Array& constant) {
  return elementwise(x, constant, Arithmetic::divide);
}

Tensor NetworkBuilder::add(const Tensor& x, const Tensor& y) {
  const Shape shape = common_shape(x.shape, y.shape);
  return append_linear(
      shape, {term_of(x, broadcasting(x.shape, shape)), term_of(y, broadcasting(y.shape, shape))});
}

Tensor NetworkBuilder::subtract(const Tensor& x, const Tensor& y) {
  return add(x, multiply(y, {{}, {-1}}));
}

Tensor NetworkBuilder::concatenate(std::span<const Tensor> parts, std::size_t axis) {
  std::vector<Shape> shapes;
  shapes.reserve(parts.size());
  for (const Tensor& part : parts) {
    shapes.push_back(part.shape);
  }
  const Concatenation whole(shapes, axis);
  std::vector<Term> terms;
  terms.reserve(parts.size());
  for (std::size_t part = 0; part < parts.size(); ++part) {
    terms.push_back(term_of(parts[part], whole.of_part(part)));
  }
  return append_linear(whole.shape, std::move(terms));
}

Tensor NetworkBuilder::select(const Tensor& x, const Selection& selection) {
  if (selection.places == positions(size_of(x.shape))) {
    return {x.node, selection.shape};
  }
  return append_linear(selection.shape, {term_of(x, selection)});
}

Network NetworkBuilder::finish(const Tensor& output) && {
  nodes_.resize(output.node + 1);
  return simplified(std::move(nodes_));
}

void NetworkBuilder::reserve(const Shape& values) {
  values_ += checked_size(values, most_values);
  if (values_ > most_values) {
    throw InputError(fmt::format("the network is above the limit of {} values", most_values));
  }
}

Tensor NetworkBuilder::append(Shape shape, Node::Operation operation) {
  if (size_of(shape) == 0) {
    throw InputError(fmt::format("the result has the empty shape {}", describe(shape)));
  }
  nodes_.push_back({name_, shape, std::move(operation)});
  return {nodes_.size() - 1, std::move(shape)};
}

Tensor NetworkBuilder::append_linear(Shape shape, std::vector<Term> terms) {
  const std::size_t size = checked_size(shape, most_computed_values);
  reserve(shape);
  return append(std::move(shape), Affine{std::move(terms), std::vector(size, 0.0), {}});
}

Term NetworkBuilder::term_of(const Tensor& x, const Selection& selection) {
  reserve({3, checked_size(selection.shape, most_computed_values)});
  SparseMap map;
  map.columns = size_of(x.shape);
  for (const std::size_t place : selection.places) {
    if (place != Selection::zero) {
      map.column_of.push_back(place);
    }
    map.row_starts.push_back(map.column_of.size());
  }
  map.weights.assign(map.column_of.size(), 1);
  return {x.node, std::move(map)};
}

Tensor NetworkBuilder::elementwise(const Tensor& x, const Array& constant, Arithmetic operation) {
  const Shape shape = common_shape(x.shape, constant.shape);
  const double neutral = operation == Arithmetic::add ? 0 : 1;
  if (std::ranges::count(constant.values, neutral) == std::ssize(constant.values)) {
    return select(x, broadcasting(x.shape, shape));
  }
  reserve({2, checked_size(shape, most_computed_values)});
  Affine affine{{term_of(x, broadcasting(x.shape, shape))}, std::vector(size_of(shape), 0.0), {}};
  if (operation == Arithmetic::multiply) {
    std::get<SparseMap>(affine.terms[0].map).weights = repeated(constant, shape);
  } else {
    (operation == Arithmetic::add ? affine.bias : affine.divisors) = repeated(constant, shape);
  }
  return append(shape, std::move(affine));
}

}  // namespace dualgraph
