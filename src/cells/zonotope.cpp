#include "cells/zonotope.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace dualgraph {
namespace {

/// The entries of G are multiples of this, and a row's sum to at most 1 in size. So any sum of
/// generators with signs is exact.
constexpr double generator_grid = 0x1p-51;

double norm_by_rows(const Eigen::MatrixXd& matrix) {
  return matrix.cwiseAbs().rowwise().sum().maxCoeff<Eigen::PropagateNaN>();
}

}  // namespace

Zonotope::Face::Face(const Zonotope& zonotope)
    : signs_(zonotope.input_stride()), image_(zonotope.stride()) {
  for (std::size_t input = 0; input < signs_.size(); ++input) {
    set(zonotope, input, 1);
  }
}

bool Zonotope::may_handle(const Network& network, const Chart& box) {
  return box.is_bounded() && box.half_spaces.size() == 0 && box.roots.size() == 1 &&
         !network.layers().front().is_extremum &&
         box.roots.contains(network.layers().front().source) &&
         network.layers().front().width <= std::min(box.dimension(), most_dimensions);
}

Zonotope::Zonotope(std::size_t dimension, std::size_t inputs)
    : dimension_(dimension),
      input_stride_((inputs + input_block - 1) / input_block * input_block),
      centre_(simd::padded(1 + dimension)),
      scale_(stride()),
      generators_(input_stride_ * stride()),
      blocks_(input_stride_ * dimension) {
  centre_[0] = 1;
}

std::optional<Zonotope> Zonotope::make(const Chart& box, const Chart& outer) {
  Zonotope result(outer.dimension(), box.dimension());
  const RoundedRows on_box(box.roots.begin()->second);
  const RoundedRows on_outer(outer.roots.begin()->second);
  for (std::size_t column = 1; column < outer.columns(); ++column) {
    const std::size_t neuron = outer.coordinates[column].neuron;
    if (neuron == Coordinate::no_neuron ||
        !result.set_coordinate(column, on_box.row(neuron), on_outer.row(neuron)[column])) {
      return std::nullopt;
    }
  }
  return outer.dimension() > 0 && result.is_thick() ? std::optional(std::move(result))
                                                    : std::nullopt;
}

/// The neuron is `on_box` on [0, 1]^d, and it is `factor` times the chart's coordinate.
bool Zonotope::set_coordinate(std::size_t column, RoundedRow on_box, Rounded factor) {
  const std::size_t terms = on_box.values.size();
  double middle = on_box.values[0];
  double radius = 0;
  double error = on_box.errors[0];
  for (std::size_t index = 1; index < terms; ++index) {
    middle += on_box.values[index] / 2;
    radius += std::abs(on_box.values[index]) / 2;
    error += on_box.errors[index];
  }
  // Between these sizes nothing here overflows, and underflow is far below the grid.
  const auto is_moderate = [](double value) { return value > 0x1p-200 && value < 0x1p200; };
  const double size = std::abs(on_box.values[0]) + 2 * radius;
  if (!is_moderate(radius) || !is_moderate(size) || !is_moderate(factor.value)) {
    return false;
  }
  centre_[column] = middle / factor.value;
  scale_[column] = std::ldexp(1.0, std::ilogb(1.25 * radius / factor.value) + 1);
  const double unit = factor.value * scale_[column];
  for (std::size_t input = 0; input < std::min(terms - 1, input_stride_); ++input) {
    const double shrunk = on_box.values[1 + input] / 2 / unit * (1 - shrinkage);
    const double entry = std::trunc(shrunk / generator_grid) * generator_grid;
    const std::size_t place = input % input_block;
    generators_[input * stride() + column] = entry;
    blocks_[(input - place) * dimension_ + (column - 1) * input_block + place] =
        static_cast<float>(entry);
  }
  // The errors of the row, of the factor, of the sums and quotients, and of the grid, all doubled.
  error = (error + size * (factor.error / factor.value + sum_error(terms))) / unit;
  error_ = std::max(error_, 2 * (error + static_cast<double>(terms) * generator_grid));
  return true;
}

/// Let P be an approximate right inverse of G. If the true generators times P are within 1/2 of the
/// identity, they have a right inverse of at most twice its norm. A preimage that is half the
/// shrinkage inside the box can then be mended to hit any point within the error and the clearance.
bool Zonotope::is_thick() const {
  const auto rows = static_cast<Eigen::Index>(dimension_);
  const Eigen::MatrixXd generators =
      Eigen::Map<const Eigen::MatrixXd>(generators_.data(), static_cast<Eigen::Index>(stride()),
                                        static_cast<Eigen::Index>(input_stride_))
          .middleRows(1, rows);
  const Eigen::MatrixXd inverse =
      (generators * generators.transpose()).ldlt().solve(generators).transpose();
  const double defect = norm_by_rows(generators * inverse - Eigen::MatrixXd::Identity(rows, rows));
  // The second test also keeps the error and the rounding in the defect below 2^-20.
  const double distance = error_ + sum_error(dimension_) + clearance;
  return defect < 0.25 && 2 * norm_by_rows(inverse) * distance < shrinkage / 2;
}

DUALGRAPH_KERNEL double Zonotope::convert(RoundedRow row, std::span<double> converted) const {
  simd::Doubles constants{};
  simd::Doubles sizes{};
  simd::Doubles errors{};
  for (std::size_t at = 0; at < stride(); at += simd::lanes) {
    const simd::Doubles values = simd::load(&row.values[at]);
    const simd::Doubles scales = simd::load(&scale_[at]);
    const simd::Doubles reaches = simd::abs(simd::load(&centre_[at])) + scales;
    constants += values * simd::load(&centre_[at]);
    sizes += simd::abs(values) * scales;
    errors += (simd::load(&row.errors[at]) + sum_error(stride()) * simd::abs(values)) * reaches;
  }
  // The floor covers underflow, and the factor 2 the rounding of the bound.
  const double error = 2 * simd::sum(errors) + error_floor;
  const double constant = simd::sum(constants);
  const double size = std::abs(constant) + simd::sum(sizes) + error;
  if (!(size < 1 / error_floor)) {
    std::ranges::fill(converted, 0);
    return lp::infinity;
  }
  const double factor = 0.99 / size;
  for (std::size_t at = 0; at < stride(); at += simd::lanes) {
    const simd::Doubles first{at == 0 ? constant : 0};
    simd::store(&converted[at],
                (simd::load(&row.values[at]) * simd::load(&scale_[at]) + first) * factor);
  }
  return error * factor + error_floor;
}

DUALGRAPH_KERNEL bool Zonotope::prove_point(const Face& face,
                                            std::span<const FreeInput> free_inputs,
                                            std::span<double> point) const {
  bool is_inside = free_inputs.size() <= dimension_;
  std::ranges::copy(face.image(), point.begin());
  for (const auto [input, value] : free_inputs) {
    is_inside &= std::abs(face.signs()[input] + value) <= 1 + shrinkage / 4 &&
                 std::ranges::count(free_inputs, input, &FreeInput::input) == 1;
    simd::add_scaled(point, value, generator(input));
  }
  point[0] = 1;
  return is_inside;
}

DUALGRAPH_KERNEL bool Zonotope::is_negative(std::span<const double> row) const {
  double size = error_floor;
  for (std::size_t column = 1; column <= dimension_; ++column) {
    size += std::abs(row[column]);
  }
  if (!(row[0] < 0) || 2 * size < -row[0]) {
    return row[0] < 0;
  }
  std::array<float, 1 + most_dimensions> direction;
  const double inverse = 1 / size;
  for (std::size_t column = 1; column <= dimension_; ++column) {
    direction[column] = static_cast<float>(row[column] * inverse);
  }
  simd::Floats sums{};
  for (std::size_t first = 0; first < input_stride_; first += input_block) {
    simd::Floats part{};
    for (const simd::Floats slope : slopes(direction.data(), first)) {
      part += simd::abs(slope);
    }
    sums += part;
  }
  // The terms sum to at most 1 in size, so each level of rounding costs 2^-24. Twice that also
  // covers underflow and the rounding in doubles. The error is that of the
  // generators and their shrinkage.
  const std::size_t levels = dimension_ + input_stride_ / input_block + 9;
  const double error = static_cast<double>(levels) * 0x1p-23 + shrinkage + error_;
  return size * (simd::sum(sums) + error) < -row[0];
}

}  // namespace dualgraph
