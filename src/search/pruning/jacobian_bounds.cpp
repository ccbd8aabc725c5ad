#include "search/pruning/jacobian_bounds.hpp"

#include <algorithm>
#include <cmath>

#include "arrangement/linear_bounds.hpp"

namespace dualgraph {
namespace {

/// Encloses the convex hull of two multiples of rows. `to` may be the first.
DUALGRAPH_KERNEL void join_rows(const double* first, const double* second, double factor,
                                double* to, std::size_t stride) {
  for (std::size_t at = 0; at < stride; at += simd::lanes) {
    const simd::Doubles left = simd::load(first + at);
    const simd::Doubles left_error = simd::load(first + stride + at);
    const simd::Doubles right = factor * simd::load(second + at);
    const simd::Doubles right_error = std::abs(factor) * simd::load(second + stride + at);
    const simd::Doubles middle = (simd::min(left - left_error, right - right_error) +
                                  simd::max(left + left_error, right + right_error)) /
                                 2;
    // The sum of both keeps an error that is NaN.
    const simd::Doubles radius =
        simd::max(simd::abs(left - middle) + left_error, simd::abs(right - middle) + right_error) +
        sum_error(1) * (simd::abs(left) + simd::abs(right) + left_error + right_error);
    simd::store(to + at, middle);
    simd::store(to + stride + at, widened(middle, radius, sum_error(1),
                                          (radius != 0) | (simd::load(second + stride + at) != 0)));
  }
}

}  // namespace

JacobianBounds::JacobianBounds(const Network& network, const Domain& domain)
    : network_(network),
      maps_(network, 1 + domain.dimension()),
      sides_(network.bits(), Side::both),
      signs_(words_for(network.bits())) {
  RoundedRows& inputs = maps_.rows(0) = RoundedRows(domain.inputs(), 1 + domain.dimension());
  for (std::size_t column = 1; const std::size_t input : domain.varying_inputs()) {
    inputs.set(input, column++, {1, error_floor});
  }
  if (has_finite_box(domain)) {
    LinearBounds bounds(network);
    bounds.start(domain, {});
    bounds.relax_through(network.nodes().size() - 1);
    std::ranges::transform(bounds.ranges(), sides_.begin(), strict_side);
  }
  for (std::size_t node = 1; node < network.nodes().size(); ++node) {
    maps_.evaluate(node, signs_);
  }
}

void JacobianBounds::bound_unit(const Layer& layer, std::size_t unit) {
  const RoundedRows& source = maps_.rows(layer.source);
  double* const row = maps_.rows(layer.node).data(unit);
  const std::size_t stride = source.stride();
  if (layer.is_extremum) {
    const Choice choice = network_.choice(layer, unit);
    const bool is_decided = choice.end_neuron() <= *decided_;
    maps_.evaluate_unit(layer, unit, signs_);
    for (const std::size_t member : choice.members.first(is_decided ? 0 : choice.members.size())) {
      join_rows(row, source.data(member), 1, row, stride);
    }
    return;
  }
  const std::size_t neuron = layer.first_neuron + unit;
  if (neuron >= *decided_ && sides_[neuron] == Side::both) {
    const auto& slopes = std::get<Rectifier>(network_.nodes()[layer.node].operation).slopes;
    join_rows(source.data(unit), source.data(unit), slopes[unit], row, stride);
    return;
  }
  if (neuron >= *decided_) {
    set_active(signs_, neuron, sides_[neuron] == Side::active);
  }
  maps_.evaluate_unit(layer, unit, signs_);
}

// Units keep their rows if they were decided alike last time, or if they were not decided then
// either and no earlier layer has changed.
const RoundedRows& JacobianBounds::on_cell(SignView signs, std::size_t decided) {
  const std::size_t last_node = network_.nodes().size() - 1;
  const std::size_t first = std::min(
      {first_difference(signs.first(signs_.size()), signs_), decided, decided_.value_or(0)});
  const std::size_t end = decided_ ? std::max(decided, *decided_) : network_.bits();
  std::copy_n(signs.begin(), signs_.size(), signs_.begin());
  // The later bits are left over from other cells, and must not change the rounding.
  clear_from(signs_, decided);
  decided_ = decided;
  if (first == network_.bits()) {
    return maps_.rows(last_node);
  }
  const Layer* layer = &network_.layers()[network_.layer_of(first)];
  for (std::size_t node = layer->node; node <= last_node; ++node) {
    if (!is_hidden(network_.nodes()[node])) {
      maps_.evaluate(node, signs_);
      continue;
    }
    const bool is_first = first >= layer->first_neuron;
    const std::size_t units =
        is_first && end < layer->end_neuron() ? network_.unit_of(end) + 1 : maps_.rows(node).size();
    for (std::size_t unit = is_first ? network_.unit_of(first) : 0; unit < units; ++unit) {
      bound_unit(*layer, unit);
    }
    ++layer;
  }
  return maps_.rows(last_node);
}

}  // namespace dualgraph
