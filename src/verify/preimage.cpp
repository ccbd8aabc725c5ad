#include "verify/preimage.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <functional>

namespace dualgraph::verification {
namespace {

constexpr int most_projections = 20;
/// A coordinate that has left the box is mirrored back, and this much further, so that the search
/// ends.
constexpr double inset = 0.02;
/// Sums run in this many vectors at once.
constexpr std::size_t chains = 4;
constexpr std::size_t block = chains * simd::lanes;

/// Returns whether the projected point is in the box, and otherwise moves it back.
DUALGRAPH_KERNEL bool project(std::span<const double> targets, const double* gradients,
                              const double* inverse, const double* tops, std::span<double> steps,
                              std::span<double> point) {
  const std::size_t stride = point.size();
  for (std::size_t row = 0; row < targets.size(); ++row) {
    std::array<simd::Doubles, chains> sums{};
    for (std::size_t first = 0; first < stride; first += block) {
      for (std::size_t chain = 0; chain < chains; ++chain) {
        const std::size_t at = first + chain * simd::lanes;
        sums[chain] += simd::load(gradients + row * stride + at) * simd::load(&point[at]);
      }
    }
    steps[row] = targets[row] - simd::sum(sums[0] + sums[1] + sums[2] + sums[3]);
  }
  simd::Integers is_outside{};
  for (std::size_t at = 0; at < stride; at += simd::lanes) {
    simd::Doubles values = simd::load(&point[at]);
    for (std::size_t row = 0; row < steps.size(); ++row) {
      values += steps[row] * simd::load(inverse + row * stride + at);
    }
    const simd::Doubles top = simd::load(tops + at);
    is_outside |= (values < 0) | (values > top);
    const simd::Doubles above = values < 0 ? inset - values : values;
    simd::store(&point[at], values > top ? 2 * top - inset - values : above);
  }
  return !simd::any(is_outside);
}

}  // namespace

Preimage::Preimage(std::span<const double* const> functions, std::span<const double> tops)
    : dimension_(tops.size()),
      latest_((dimension_ + block - 1) / block * block, 0.5),
      tops_(latest_.size(), 1),
      gradients_(functions.size() * latest_.size()),
      inverse_(gradients_.size()),
      targets_(functions.size()),
      steps_(functions.size()) {
  std::ranges::copy(tops, tops_.begin());
  for (std::size_t row = 0; row < functions.size(); ++row) {
    constants_.push_back(functions[row][0]);
    std::copy_n(functions[row] + 1, dimension_, &gradients_[row * latest_.size()]);
  }
  const auto length = static_cast<Eigen::Index>(latest_.size());
  const auto count = static_cast<Eigen::Index>(functions.size());
  const Eigen::Map<const Eigen::MatrixXd> gradients(gradients_.data(), length, count);
  const Eigen::MatrixXd gram = gradients.transpose() * gradients;
  Eigen::Map<Eigen::MatrixXd>(inverse_.data(), length, count) =
      gram.ldlt().solve(gradients.transpose()).transpose();
}

std::span<const double> Preimage::find(std::span<const double> values) {
  std::ranges::transform(values, constants_, targets_.begin(), std::minus());
  point_ = latest_;
  for (int round = 0; round < most_projections; ++round) {
    if (project(targets_, gradients_.data(), inverse_.data(), tops_.data(), steps_, point_)) {
      latest_ = point_;
      return std::span(point_).first(dimension_);
    }
  }
  return {};
}

}  // namespace dualgraph::verification
