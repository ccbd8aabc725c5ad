#include "region/measures/metric.hpp"

#include <cmath>
#include <numeric>

#include "network/slice.hpp"

namespace dualgraph {
namespace {

using RationalVector = std::vector<Rational>;

Rational square_root_of(const Rational& value) {
  constexpr unsigned fraction_bits = 72;
  const Integer product = value.get_num() * value.get_den();
  return Rational(sqrt(product << 2 * fraction_bits)) / (value.get_den() << fraction_bits);
}

Rational scalar_product(const RationalVector& left, const RationalVector& right) {
  return std::inner_product(left.begin(), left.end(), right.begin(), Rational());
}

void subtract_multiple(RationalVector& from, const Rational& factor, const RationalVector& other) {
  for (std::size_t at = 0; at < from.size(); ++at) {
    from[at] -= factor * other[at];
  }
}

/// The scalar products of the slice's directions.
std::vector<RationalVector> gram_matrix(const Array& points, std::span<const std::size_t> axes) {
  const std::size_t inputs = points.shape[1];
  std::vector<RationalVector> directions;
  for (const std::size_t axis : axes) {
    RationalVector& direction = directions.emplace_back();
    for (std::size_t input = 0; input < inputs; ++input) {
      direction.emplace_back(Rational(points.values[(axis + 1) * inputs + input]) -
                             points.values[input]);
    }
  }
  std::vector gram(axes.size(), RationalVector(axes.size()));
  for (std::size_t row = 0; row < axes.size(); ++row) {
    for (std::size_t column = 0; column <= row; ++column) {
      gram[row][column] = gram[column][row] = scalar_product(directions[row], directions[column]);
    }
  }
  return gram;
}

}  // namespace

Rational length_of(std::span<const Integer> normal) {
  Integer squares;
  for (const Integer& coefficient : normal) {
    add_product(squares, coefficient, coefficient);
  }
  return square_root_of(squares);
}

// Gaussian elimination of the Gram matrix is the Gram-Schmidt process on the directions.
Metric::Metric(const Network& slice, std::span<const std::size_t> axes) : dimension_(axes.size()) {
  std::vector<RationalVector> gram = gram_matrix(slice_points(slice), axes);
  std::vector orthogonal(dimension_, RationalVector(dimension_));
  RationalVector entries;
  for (std::size_t axis = 0; axis < dimension_; ++axis) {
    orthogonal[axis][axis] = 1;
    for (std::size_t later = axis + 1; later < dimension_; ++later) {
      const Rational share = gram[later][axis] / gram[axis][axis];
      subtract_multiple(gram[later], share, gram[axis]);
      subtract_multiple(orthogonal[later], share, orthogonal[axis]);
    }
    const Rational length = square_root_of(gram[axis][axis]);
    exact_unit_volume_ *= length;
    for (const Rational& entry : orthogonal[axis]) {
      axes_.push_back(rounded_fraction(entries.emplace_back(entry / length)));
    }
  }
  exact_axes_ = Fractions::of(entries);
  unit_volume_ = rounded_fraction(exact_unit_volume_);
}

Rounded Metric::slope_along(std::size_t axis, RoundedRow row) const {
  Rounded sum;
  for (std::size_t column = 0; column <= axis; ++column) {
    sum += axes_[axis * dimension_ + column] * row[1 + column];
  }
  return sum;
}

void Metric::gradient(RoundedRow row, std::span<Rounded> slopes) const {
  for (std::size_t axis = 0; axis < slopes.size(); ++axis) {
    slopes[axis] = is_plain() ? row[1 + axis] : slope_along(axis, row);
  }
}

Fractions Metric::gradient(std::span<const Integer> row) const {
  if (is_plain()) {
    return {{row.begin() + 1, row.end()}};
  }
  Fractions slopes{std::vector<Integer>(dimension_), exact_axes_.denominator};
  for (std::size_t at = 0; at < exact_axes_.numerators.size(); ++at) {
    add_product(slopes.numerators[at / dimension_], exact_axes_.numerators[at],
                row[1 + at % dimension_]);
  }
  return slopes;
}

Rounded Metric::length(RoundedRow row) const {
  const std::size_t slopes = is_plain() ? row.values.size() - 1 : dimension_;
  double squares = 0;
  double squared_errors = 0;
  for (std::size_t axis = 0; axis < slopes; ++axis) {
    const Rounded slope = is_plain() ? row[1 + axis] : slope_along(axis, row);
    squares += slope.value * slope.value;
    squared_errors += slope.error * slope.error;
  }
  const double length = std::sqrt(squares);
  const double error = std::sqrt(squared_errors);
  return after_rounding(length, error + sum_error(slopes) * (length + error));
}

Rational Metric::length(std::span<const Integer> row) const {
  const Fractions slopes = gradient(row);
  return length_of(slopes.numerators) / slopes.denominator;
}

// A point is the sum of the axes times its new coordinates, which is a triangular system.
void Metric::to_orthonormal(std::span<double> point) const {
  for (std::size_t axis = dimension_; axis-- > 0;) {
    point[axis] /= axes_[axis * dimension_ + axis].value;
    for (std::size_t column = 0; column < axis; ++column) {
      point[column] -= point[axis] * axes_[axis * dimension_ + column].value;
    }
  }
}

}  // namespace dualgraph
