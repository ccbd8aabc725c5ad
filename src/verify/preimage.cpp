#include "verify/preimage.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>

namespace dualgraph::verification {
namespace {

constexpr int most_projections = 20;
/// A coordinate that has left the cube is put back this far inside it, so that the search ends.
constexpr double inset = 0.1;
constexpr double refl = 1;

/// Returns whether the projected point is in the cube, and otherwise moves it there.
DUALGRAPH_KERNEL bool project(std::span<const double> targets, const double* gradients,
                              const double* inverse, std::span<double> point) {
  const std::size_t stride = point.size();
  for (std::size_t row = 0; row < targets.size(); ++row) {
    simd::Doubles value{};
    for (std::size_t at = 0; at < stride; at += simd::lanes) {
      value += simd::load(gradients + row * stride + at) * simd::load(&point[at]);
    }
    const double step = targets[row] - simd::sum(value);
    for (std::size_t at = 0; at < stride; at += simd::lanes) {
      simd::store(&point[at],
                  simd::load(&point[at]) + step * simd::load(inverse + row * stride + at));
    }
  }
  simd::Integers is_outside{};
  for (std::size_t at = 0; at < stride; at += simd::lanes) {
    const simd::Doubles values = simd::load(&point[at]);
    is_outside |= (values < 0) | (values > 1);
    const simd::Doubles above = values < 0 ? inset - refl * values : values;
    simd::store(&point[at], values > 1 ? 1 - inset - refl * (values - 1) : above);
  }
  return !simd::any(is_outside);
}

}  // namespace

Preimage::Preimage(std::span<const double* const> functions, std::size_t dimension)
    : dimension_(dimension),
      gradients_(functions.size() * simd::padded(dimension)),
      inverse_(gradients_.size()),
      latest_(simd::padded(dimension), 0.5) {
  for (std::size_t row = 0; row < functions.size(); ++row) {
    constants_.push_back(functions[row][0]);
    std::copy_n(functions[row] + 1, dimension, &gradients_[row * latest_.size()]);
  }
  const auto length = static_cast<Eigen::Index>(latest_.size());
  const auto count = static_cast<Eigen::Index>(functions.size());
  const Eigen::Map<const Eigen::MatrixXd> gradients(gradients_.data(), length, count);
  const Eigen::MatrixXd gram = gradients.transpose() * gradients;
  Eigen::Map<Eigen::MatrixXd>(inverse_.data(), length, count) =
      gram.ldlt().solve(gradients.transpose()).transpose();
}

std::span<const double> Preimage::find(std::span<const double> values) {
  targets_.resize(values.size());
  std::ranges::transform(values, constants_, targets_.begin(), std::minus());
  point_ = latest_;
  for (int round = 0; round < most_projections; ++round) {
    if (project(targets_, gradients_.data(), inverse_.data(), point_)) {
      latest_ = point_;
      return std::span(point_).first(dimension_);
    }
  }
  return {};
}

}  // namespace dualgraph::verification
