#include "cells/preimage_search.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>
#include <cmath>

namespace dualgraph {
namespace {

using simd::float_lanes;
using simd::Floats;
using FloatRows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// The lengths of the generators in the norm of G D G^T, where D divides each by its length. These
/// are the Lewis weights for the 1-norm, and two rounds come close enough. See Cohen and Peng, "Lp
/// row sampling by Lewis weights", STOC 2015.
Eigen::VectorXd lewis_weights(const Eigen::MatrixXd& generators) {
  Eigen::VectorXd lengths = Eigen::VectorXd::Ones(generators.cols());
  for (int round = 0; round < 2; ++round) {
    const Eigen::MatrixXd weighted = generators * lengths.cwiseInverse().asDiagonal();
    const Eigen::MatrixXd normals = (weighted * generators.transpose()).ldlt().solve(generators);
    lengths = normals.cwiseProduct(generators).colwise().sum().array().abs().sqrt() + 0x1p-30;
  }
  return lengths;
}

/// How far the inputs after a step can be from an exact preimage. `inverse` is P transposed, as it
/// is stored.
///
/// Targets and images are within 1, so a residual is within 2, and a step leaves the share `defect`
/// of it. A margin below 1 implies that defect < 1/2, and then (G P)^-1 at most doubles what is
/// left. The unit of rounding is doubled, which covers underflow and the rounding of these bounds.
float preimage_margin(const Eigen::MatrixXd& generators, const Eigen::MatrixXd& inverse) {
  constexpr double unit = 0x1p-23;
  const Eigen::Index rows = generators.rows();
  const Eigen::MatrixXd product = generators * inverse.transpose();
  const double defect = (product - Eigen::MatrixXd::Identity(rows, rows))
                            .cwiseAbs()
                            .rowwise()
                            .sum()
                            .maxCoeff<Eigen::PropagateNaN>();
  const double size = 1 + inverse.cwiseAbs().colwise().sum().maxCoeff<Eigen::PropagateNaN>();
  const std::size_t longest_sum = generators.cols() / Zonotope::input_block + 10;
  const double residual_error = static_cast<double>(longest_sum) * unit;
  const double step_error = static_cast<double>(rows + 4) * unit * 2 * size;
  return static_cast<float>(2 * size * (2 * defect + residual_error) + step_error);
}

}  // namespace

// P is D G^T (G D G^T)^-1, so that a step moves long and short generators alike.
PreimageSearch::PreimageSearch(const Zonotope& zonotope)
    : dimension_(zonotope.dimension()),
      stride_(zonotope.input_stride()),
      generators_(dimension_ * stride_),
      inverse_(generators_.size()),
      target_(dimension_),
      image_(dimension_),
      inputs_(stride_),
      unclipped_(stride_),
      step_(stride_),
      last_move_(stride_) {
  const auto rows = static_cast<Eigen::Index>(dimension_);
  const auto columns = static_cast<Eigen::Index>(stride_);
  Eigen::MatrixXd generators(rows, columns);
  for (Eigen::Index input = 0; input < columns; ++input) {
    std::ranges::copy(zonotope.generator(input).subspan(1, dimension_), &generators(0, input));
  }
  const Eigen::VectorXd lengths = lewis_weights(generators);
  const Eigen::MatrixXd weighted = generators * lengths.cwiseInverse().asDiagonal();
  Eigen::MatrixXd shape = weighted * generators.transpose();
  const Eigen::MatrixXd solved = shape.ldlt().solve(weighted);
  Eigen::Map<FloatRows> inverse(inverse_.data(), rows, columns);
  inverse = solved.cast<float>();
  Eigen::Map<FloatRows>(generators_.data(), rows, columns) = generators.cast<float>();
  margin_ = preimage_margin(generators, inverse.cast<double>());
  lengths_.assign(lengths.begin(), lengths.end());
  shape /= shape.diagonal().mean();
  shape_.assign(shape.data(), shape.data() + shape.size());
}

/// Sets `step_` to P times the residual.
PreimageSearch::Location PreimageSearch::find_step() {
  std::array<float, Zonotope::most_dimensions> residuals;
  for (std::size_t index = 0; index < dimension_; ++index) {
    residuals[index] = target_[index] - image_[index];
  }
  Floats furthest{};
  // The moves so far define a direction. These are the target's and the zonotope's reach along it.
  Floats reached{};
  Floats support{};
  for (std::size_t at = 0; at < stride_;) {
    Zonotope::Slopes steps{};
    const float* column = &inverse_[at];
#pragma GCC unroll 2
    for (std::size_t index = 0; index < dimension_; ++index, column += stride_) {
      for (std::size_t vector = 0; vector < steps.size(); ++vector) {
        steps[vector] += residuals[index] * simd::load(column + vector * float_lanes);
      }
    }
    for (const Floats step : steps) {
      const Floats stepped = simd::load(&inputs_[at]) + step;
      const Floats slopes = (simd::load(&unclipped_[at]) + step) * simd::load(&lengths_[at]);
      reached += slopes * stepped;
      support += simd::abs(slopes);
      furthest = simd::max(furthest, simd::abs(stepped));
      simd::store(&step_[at], step);
      at += float_lanes;
    }
  }
  if (!simd::any(~__builtin_bit_cast(simd::Integers, furthest < 1 - margin_))) {
    return Location::inside;
  }
  const float gauge = simd::sum(reached) / simd::sum(support);
  gauge_ = gauge > 0 ? std::min(gauge, 1.0F) : 0;
  return gauge > 1.02F ? Location::outside : Location::near_border;
}

/// Takes a multiple of the step, and clips to the box with some room for the next. The constants
/// affect speed alone: nearer the border more inputs are clipped, so a step is made longer.
void PreimageSearch::advance(int step) {
  const float clipped = gauge_ * gauge_ * gauge_ * gauge_;
  const float length = step == 0 ? 1.2F + 1.4F * clipped : 1.3F + 2.5F * clipped;
  const float momentum = step < 2 ? 0 : 0.5F;
  const Floats reach = Floats{} + std::min(0.99F, 0.4F + 0.6F * gauge_);
  for (std::size_t at = 0; at < stride_; at += float_lanes) {
    const Floats move = length * simd::load(&step_[at]) + momentum * simd::load(&last_move_[at]);
    const Floats moved = simd::load(&unclipped_[at]) + move;
    simd::store(&last_move_[at], move);
    simd::store(&unclipped_[at], moved);
    simd::store(&inputs_[at], simd::min(simd::max(moved, -reach), reach));
  }
}

void PreimageSearch::find_image() {
  const float* row = generators_.data();
  for (float& image : image_) {
    Zonotope::Slopes sums{};
    for (std::size_t at = 0; at < stride_;) {
      for (Floats& sum : sums) {
        sum += simd::load(row + at) * simd::load(&inputs_[at]);
        at += float_lanes;
      }
    }
    image = simd::sum((sums[0] + sums[1]) + (sums[2] + sums[3]));
    row += stride_;
  }
}

// One point tends to be near the last, so the search goes on from there.
DUALGRAPH_KERNEL PreimageSearch::Location PreimageSearch::search(std::span<const double> point) {
  constexpr int most_steps = 20;
  for (std::size_t index = 0; index < dimension_; ++index) {
    if (!(std::abs(point[1 + index]) < 1)) {
      return Location::outside;
    }
    target_[index] = static_cast<float>(point[1 + index]);
  }
  if (must_restart_) {
    std::ranges::fill(inputs_, 0);
    std::ranges::fill(unclipped_, 0);
    std::ranges::fill(image_, 0);
  }
  for (int step = 0;; ++step) {
    const Location location = find_step();
    if (location != Location::near_border || step == most_steps) {
      must_restart_ = location != Location::inside && step > 0;
      return location;
    }
    advance(step);
    find_image();
  }
}

}  // namespace dualgraph
