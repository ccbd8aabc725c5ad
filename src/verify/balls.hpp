// Midpoint-radius interval arithmetic on vectors, after S. M. Rump, "Fast and parallel interval
// arithmetic", BIT Numerical Mathematics 39, 1999.
//
// A ball is exactly zero or has a radius of at least 2^-500, so no radius underflows. An overflow
// leaves a radius that is infinite or NaN, and such a ball has no sign.
#pragma once

#include <cstddef>
#include <span>

#include "core/exact.hpp"
#include "core/simd.hpp"

namespace dualgraph::verification {

struct Ball {
  double midpoint = 0;
  double radius = 0;

  /// The number is a double, and so is known exactly.
  static Ball of(double value);
  static Ball of(const Integer& numerator, const Integer& denominator);

  [[nodiscard]] bool is_zero() const { return radius == 0; }
  [[nodiscard]] bool is_positive() const { return midpoint > radius; }
  [[nodiscard]] bool is_negative() const { return -midpoint > radius; }
  /// Exact if `sign` is 1 or -1.
  [[nodiscard]] Ball times(double sign) const { return {sign * midpoint, radius}; }
};

/// A row of some `Balls`, and its weight in a sum. The weight is not 0. It may be the rounded value
/// of the one that is meant.
struct Summand {
  const double* row = nullptr;
  double weight = 0;
};

/// Appends unless the row is null or the weight is 0, which are too hard to foresee for a branch.
inline Summand* append(Summand* end, const double* row, double weight) {
  *end = {row, weight};
  return end + (static_cast<int>(row != nullptr) & static_cast<int>(weight != 0));
}

/// A matrix. Each row has its midpoints and then its radii, both padded with zeros.
class Balls {
 public:
  Balls() = default;
  Balls(std::size_t rows, std::size_t columns) { reset(rows, columns); }

  /// Fills it with zeros.
  void reset(std::size_t rows, std::size_t columns);

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }
  [[nodiscard]] const double* row(std::size_t row) const {
    return numbers_.data() + 2 * row * stride_;
  }

  /// Reads a row of any matrix with as many columns as this one.
  [[nodiscard]] Ball at(const double* row, std::size_t column) const {
    return {row[column], row[stride_ + column]};
  }
  [[nodiscard]] Ball operator()(std::size_t index, std::size_t column) const {
    return at(row(index), column);
  }
  void set(std::size_t row, std::size_t column, Ball ball) {
    numbers_[2 * row * stride_ + column] = ball.midpoint;
    numbers_[(2 * row + 1) * stride_ + column] = ball.radius;
  }

  /// Makes a row enclose a weighted sum of rows of its length, of which it may be one.
  void set_to_sum(std::size_t row, std::span<const Summand> summands);

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t stride_ = 0;
  simd::Array<double> numbers_;
};

/// Whether `limit` is above the sum of `count` terms that are not negative, where floating point
/// gave `sum` and each term was rounded at most twice.
inline bool exceeds_sum(double limit, double sum, std::size_t count) {
  return limit > sum * (1 + static_cast<double>(count + 4) * 0x1p-52);
}

}  // namespace dualgraph::verification
