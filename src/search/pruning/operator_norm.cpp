#include "search/pruning/operator_norm.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "arrangement/rounded_term.hpp"

namespace dualgraph {
namespace {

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

}  // namespace dualgraph
