// The builder's hidden layers: rectifiers, maxima, minima and clips.
#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <limits>

#include "network/builder.hpp"

namespace dualgraph {
namespace {

const Shape& shape_of(const Operand& operand) {
  return std::visit([](const auto& either) -> const Shape& { return either.shape; }, operand);
}

bool is_all_zeros(const Operand& operand) {
  const auto* constant = std::get_if<Array>(&operand);
  return constant != nullptr &&
         std::ranges::all_of(constant->values, [](double value) { return value == 0; });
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
  reserve({checked_size(stacked, most_computed_values)});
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
  const Tensor all = append(std::move(stacked), std::move(stack));
  return choose(all, runs_along(all, Shape{0}).first, std::move(shape), kind);
}

Tensor NetworkBuilder::extremum_over(const Tensor& x, std::span<const std::size_t> axes,
                                     Extremum::Kind kind) {
  // The members are in the tensor's own order, however the axes are listed.
  Shape ascending(axes.begin(), axes.end());
  std::ranges::sort(ascending);
  auto [windows, shape] = runs_along(x, ascending);
  return choose(x, std::move(windows), std::move(shape), kind);
}

Tensor NetworkBuilder::clip(const Tensor& x, double lower, double upper) {
  constexpr double none = std::numeric_limits<double>::infinity();
  // A tie goes to the first operand, so each bit is set only where x is above its bound.
  const Tensor raised =
      lower == -none ? x
                     : extremum(std::array<Operand, 2>{Array{{}, {lower}}, x}, Extremum::Kind::max);
  return upper == none
             ? raised
             : extremum(std::array<Operand, 2>{raised, Array{{}, {upper}}}, Extremum::Kind::min);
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
