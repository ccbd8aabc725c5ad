// How lengths are taken in some coordinates. The plain metric is Euclidean in the coordinates
// themselves. On a slice, the other choice is the Euclidean metric of the network's own input.
#pragma once

#include <span>
#include <vector>

#include "core/rounded_arithmetic.hpp"
#include "lp/rounded_rows.hpp"
#include "network/network.hpp"

namespace dualgraph {

/// A measure from floating point is taken if its relative error is proved to be below this, which
/// leaves six digits right. Otherwise integers decide.
inline constexpr double measure_accuracy = 4e-7;

/// The length of a normal, less at most 2^-64 of it.
Rational length_of(std::span<const Integer> normal);

/// Its rational results involve square roots, and so have a relative error of up to 2^-60.
class Metric {
 public:
  /// The plain metric.
  Metric() = default;
  /// The metric of the input, in some of the coordinates of a network that `sliced` made.
  Metric(const Network& slice, std::span<const std::size_t> axes);

  [[nodiscard]] bool is_plain() const { return dimension_ == 0; }

  /// The slopes of a function along orthonormal axes. A row starts with its constant.
  void gradient(RoundedRow row, std::span<Rounded> slopes) const;
  [[nodiscard]] Fractions gradient(std::span<const Integer> row) const;
  /// The length of that gradient.
  [[nodiscard]] Rounded length(RoundedRow row) const;
  [[nodiscard]] Rational length(std::span<const Integer> row) const;

  /// The volume of the coordinates' unit cube.
  [[nodiscard]] const Rational& exact_unit_volume() const { return exact_unit_volume_; }
  [[nodiscard]] Rounded unit_volume() const { return unit_volume_; }
  /// Gives a point's coordinates along the orthonormal axes, the first of which is the slice's.
  void to_orthonormal(std::span<double> point) const;

 private:
  [[nodiscard]] Rounded slope_along(std::size_t axis, RoundedRow row) const;

  std::size_t dimension_ = 0;
  Fractions exact_axes_;  ///< an orthonormal axis in each row, in the coordinates
  std::vector<Rounded> axes_;
  Rational exact_unit_volume_ = 1;
  Rounded unit_volume_{1};
};

}  // namespace dualgraph
