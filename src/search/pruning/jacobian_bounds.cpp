#include "search/pruning/jacobian_bounds.hpp"

#include <Eigen/Core>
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

// The largest eigenvalue of a Gram matrix is at most its Frobenius norm, and at least that over the
// root of its size. Each squaring takes the root of that gap, and of its own rounding error.
lp::Bounds largest_singular_value(Eigen::MatrixXd matrix, std::optional<double> enough) {
  constexpr int squarings = 48;
  const double scale = matrix.cwiseAbs().maxCoeff();
  if (scale < error_floor) {
    return {0, scale * static_cast<double>(matrix.size())};
  }
  matrix /= scale;
  Eigen::MatrixXd gram = matrix.rows() < matrix.cols()
                             ? Eigen::MatrixXd(matrix * matrix.transpose())
                             : matrix.transpose() * matrix;
  const auto size = static_cast<double>(gram.rows());
  const double rounding = size * sum_error(matrix.rows() + matrix.cols()) +
                          sum_error(gram.size() + std::size_t{4} * squarings);
  lp::Bounds bounds;
  double product = scale;
  for (int step = 1; step <= squarings; ++step) {
    const double norm = gram.norm();
    const double power = std::ldexp(1.0, -step);
    product *= std::pow(norm, power);
    bounds = {product * std::pow(size, -power / 2) * (1 - rounding), product * (1 + rounding)};
    if (enough && (bounds.upper <= *enough || bounds.lower > *enough)) {
      break;
    }
    gram = (gram * gram / (norm * norm)).eval();
  }
  return bounds;
}

/// Of the matrix whose entries are `size_of` those of the rows. In the 2-norm it is Frobenius's.
double norm_of_sizes(const RoundedRows& rows, std::size_t columns, Norm norm, const auto& size_of) {
  const bool sums_columns = norm == Norm::one;
  double result = 0;
  for (std::size_t line = 0; line < (sums_columns ? columns : rows.size()); ++line) {
    double sum = 0;
    for (std::size_t place = 0; place < (sums_columns ? rows.size() : columns); ++place) {
      // No square of a magnitude underflows.
      const double size = magnitude_of(
          size_of(sums_columns ? rows.row(place)[1 + line] : rows.row(line)[1 + place]));
      sum += norm == Norm::two ? size * size : size;
    }
    result = norm == Norm::two || std::isnan(sum) ? result + sum : std::max(result, sum);
  }
  return norm == Norm::two ? std::sqrt(result) : result;
}

}  // namespace

lp::Bounds operator_norm(const RoundedRows& rows, std::size_t columns, Norm norm,
                         std::optional<double> enough) {
  const double rounding = sum_error(rows.size() + columns + 4);
  const auto size_by = [&](const auto& size_of) {
    return norm_of_sizes(rows, columns, norm, size_of);
  };
  const double upper =
      size_by([](Rounded entry) { return std::abs(entry.value) + entry.error; }) * (1 + rounding);
  if (!std::isfinite(upper)) {
    return {0, lp::infinity};
  }
  const bool is_sharp = norm != Norm::two || std::min(rows.size(), columns) <= 1;
  if (enough && (is_sharp || upper <= *enough)) {
    return {0, upper};
  }
  const double error = size_by([](Rounded entry) { return entry.error; }) * (1 + rounding);
  if (is_sharp) {
    return {std::max(0.0, upper * (1 - 2 * rounding) - 4 * error), upper};
  }
  if (enough && error > *enough) {
    return {0, upper};
  }
  const Eigen::Map<const Eigen::MatrixXd, 0, Eigen::OuterStride<>> middle(
      rows.data(0) + 1, static_cast<Eigen::Index>(columns), static_cast<Eigen::Index>(rows.size()),
      Eigen::OuterStride<>(static_cast<Eigen::Index>(2 * rows.stride())));
  const lp::Bounds largest =
      largest_singular_value(middle, enough ? std::optional(*enough - error) : std::nullopt);
  return {std::max(0.0, (largest.lower - error) * (1 - rounding)),
          std::min(upper, (largest.upper + error) * (1 + rounding))};
}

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
