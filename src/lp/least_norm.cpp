#include "lp/least_norm.hpp"

#include <cmath>
#include <limits>
#include <utility>

namespace dualgraph::lp {

LeastNorm::LeastNorm(Eigen::Index dimension)
    : normals_(dimension, dimension), factor_(dimension, dimension), multipliers_(dimension + 1) {}

bool LeastNorm::require(std::size_t name, const Eigen::VectorXd& normal, double bound) {
  // A normal that is nearer than the root of this to the span of the tight ones counts as in it.
  constexpr double least_squared_sine = 1e-11;
  constexpr double never = std::numeric_limits<double>::infinity();
  // At first the products with the tight normals, and then the coordinates in an orthonormal basis.
  Eigen::VectorXd coordinates = normals_.leftCols(size()).transpose() * normal;
  double shortfall = bound - coordinates.dot(multipliers_.head(size()));
  if (!(shortfall > 0)) {
    return true;
  }
  factor_.topLeftCorner(size(), size())
      .triangularView<Eigen::Upper>()
      .transpose()
      .solveInPlace(coordinates);
  for (double own = 0;;) {
    const Eigen::Index count = size();
    const Eigen::VectorXd shares =
        factor_.topLeftCorner(count, count).triangularView<Eigen::Upper>().solve(coordinates);
    const double squared_sine = count < normal.size() ? 1 - coordinates.squaredNorm() : 0;
    double step = squared_sine > least_squared_sine ? shortfall / squared_sine : never;
    Eigen::Index blocking = count;
    for (Eigen::Index place = 0; place < count; ++place) {
      if (shares[place] > least_squared_sine && multipliers_[place] < step * shares[place]) {
        step = multipliers_[place] / shares[place];
        blocking = place;
      }
    }
    if (step == never) {
      multipliers_.head(count) = -shares;
      multipliers_[count] = 1;
      tight_.push_back(name);
      return false;
    }
    multipliers_.head(count) -= step * shares;
    own += step;
    shortfall -= step * squared_sine;
    if (blocking == count) {
      normals_.col(count) = normal;
      factor_.col(count).head(count) = coordinates;
      factor_(count, count) = std::sqrt(squared_sine);
      multipliers_[count] = own;
      tight_.push_back(name);
      return true;
    }
    drop(blocking, coordinates);
  }
}

// The later columns move left, and Givens rotations make the factor a triangle again.
void LeastNorm::drop(Eigen::Index place, Eigen::VectorXd& coordinates) {
  tight_.erase(tight_.begin() + place);
  std::vector<std::pair<double, double>> rotations;
  const auto rotate = [&](double* entries) {
    for (Eigen::Index row = place; const auto& [cosine, sine] : rotations) {
      const double upper = entries[row];
      entries[row] = cosine * upper + sine * entries[row + 1];
      entries[row + 1] = cosine * entries[row + 1] - sine * upper;
      ++row;
    }
  };
  rotations.reserve(size() - place);
  for (Eigen::Index column = place; column < size(); ++column) {
    normals_.col(column) = normals_.col(column + 1);
    multipliers_[column] = multipliers_[column + 1];
    factor_.col(column).head(column + 2) = factor_.col(column + 1).head(column + 2);
    rotate(&factor_(0, column));
    const double length = std::hypot(factor_(column, column), factor_(column + 1, column));
    rotations.emplace_back(factor_(column, column) / length, factor_(column + 1, column) / length);
    factor_(column, column) = length;
  }
  rotate(coordinates.data());
  coordinates.conservativeResize(size());
}

Eigen::VectorXd LeastNorm::solution() const {
  return normals_.leftCols(size()) * multipliers_.head(size());
}

Eigen::VectorXd LeastNorm::shift(const Eigen::VectorXd& rise) const {
  const auto factor = factor_.topLeftCorner(size(), size()).triangularView<Eigen::Upper>();
  return normals_.leftCols(size()) * factor.solve(factor.transpose().solve(rise));
}

}  // namespace dualgraph::lp
