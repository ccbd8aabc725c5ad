// The builder's hidden layers: rectifiers, maxima, minima and clips.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <limits>

#include "dualgraph/error.hpp"
#include "network/builder.hpp"

namespace dualgraph {
namespace {

const Shape& shape_of(const Operand& operand) {
  return std::visit([](const auto& either) -> const Shape& { return either.shape; }, operand);
}

constexpr double no_limit = std::numeric_limits<double>::infinity();

bool is_all(const Array& constant, double value) {
  return std::ranges::count(constant.values, value) == std::ssize(constant.values);
}

bool is_all_zeros(const Operand& operand) {
  const auto* constant = std::get_if<Array>(&operand);
  return constant != nullptr && is_all(*constant, 0);
}

/// A window for each place in the stacked operands, without the constants that are `absent`.
SparseMap windows_across(std::span<const double> constants, std::size_t size, double absent) {
  SparseMap windows;
  for (std::size_t place = 0; place < size; ++place) {
    for (std::size_t member = place; member < constants.size(); member += size) {
      if (constants[member] != absent) {
        windows.column_of.push_back(member);
      }
    }
    windows.row_starts.push_back(windows.column_of.size());
  }
  return windows;
}

}  // namespace

Tensor NetworkBuilder::rectify(const Tensor& x, const Array& slopes) {
  reserve(x.shape);
  return append(x.shape,
                Rectifier{x.node, selected(slopes, broadcasting(slopes.shape, x.shape)).values});
}

Tensor NetworkBuilder::extremum(std::span<const Operand> operands, Extremum::Kind kind) {
  Shape shape;
  for (const Operand& operand : operands) {
    shape = common_shape(shape, shape_of(operand));
  }
  if (kind == Extremum::Kind::max && operands.size() == 2 &&
      std::ranges::any_of(operands, is_all_zeros)) {
    const auto& x = std::get<Tensor>(operands[is_all_zeros(operands[0]) ? 1 : 0]);
    return rectify(select(x, broadcasting(x.shape, shape)), {{}, {0}});
  }

  // One node holds the operands, one after the other along a new first axis.
  const std::size_t size = size_of(shape);
  Shape stacked = shape;
  stacked.insert(stacked.begin(), operands.size());
  reserve({3, checked_size(stacked, most_computed_values)});
  Affine stack{{}, std::vector(size_of(stacked), 0.0), {}};
  for (std::size_t first = 0; const Operand& operand : operands) {
    const Selection own = broadcasting(shape_of(operand), shape);
    if (const auto* constant = std::get_if<Array>(&operand)) {
      std::ranges::copy(selected(*constant, own).values, stack.bias.begin() + first);
    } else {
      Selection placed{stacked, std::vector(stack.bias.size(), Selection::zero)};
      std::ranges::copy(own.places, placed.places.begin() + first);
      stack.terms.push_back(term_of(std::get<Tensor>(operand), placed));
    }
    first += size;
  }
  assert(!stack.terms.empty());
  const double absent = kind == Extremum::Kind::min ? no_limit : -no_limit;
  SparseMap windows = windows_across(stack.bias, size, absent);
  std::ranges::replace(stack.bias, absent, 0.0);
  const Tensor all = append(std::move(stacked), std::move(stack));
  return choose(all, std::move(windows), std::move(shape), kind);
}

Tensor NetworkBuilder::extremum_over(const Tensor& x, std::span<const std::size_t> axes,
                                     Extremum::Kind kind) {
  // The members are in the tensor's own order, however the axes are listed.
  Shape ascending(axes.begin(), axes.end());
  std::ranges::sort(ascending);
  auto [windows, shape] = runs_along(x, ascending);
  return choose(x, std::move(windows), std::move(shape), kind);
}

Tensor NetworkBuilder::extremum_in(const Tensor& x, std::span<const Shape> windows,
                                   Extremum::Kind kind) {
  SparseMap rows;
  for (const Shape& window : windows) {
    if (window.empty() || std::ranges::max(window) >= size_of(x.shape)) {
      throw InputError(fmt::format("the window {} needs places from 0 to {}", describe(window),
                                   size_of(x.shape) - 1));
    }
    reserve({2, window.size()});
    rows.column_of.insert(rows.column_of.end(), window.begin(), window.end());
    rows.row_starts.push_back(rows.column_of.size());
  }
  return choose(x, std::move(rows), {windows.size()}, kind);
}

Tensor NetworkBuilder::clip(const Tensor& x, const Array& lower, const Array& upper) {
  using Pair = std::array<Operand, 2>;
  // A tie goes to the first operand, so each bit is set only where x is above its bound.
  const Tensor raised =
      is_all(lower, -no_limit) ? x : extremum(Pair{lower, x}, Extremum::Kind::max);
  return is_all(upper, no_limit) ? raised : extremum(Pair{raised, upper}, Extremum::Kind::min);
}

Tensor NetworkBuilder::hard_sigmoid(const Tensor& x, double reach) {
  // No double is 1 / 6, but a divisor is exact.
  return clip(divide(add(x, Array{{}, {reach}}), {{}, {2 * reach}}), 0, 1);
}

Tensor NetworkBuilder::choose(const Tensor& x, SparseMap windows, Shape shape,
                              Extremum::Kind kind) {
  if (windows.column_of.size() == size_of(shape)) {
    return select(x, {std::move(shape), std::move(windows.column_of)});
  }
  return append(std::move(shape), Extremum{x.node, std::move(windows.row_starts),
                                           std::move(windows.column_of), kind});
}

}  // namespace dualgraph
