#include "region/measures/exact_ball.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "dualgraph/error.hpp"

namespace dualgraph {
namespace {

/// The most that a row changes between the centre and a corner of a cube of radius 1.
Integer sum_of_sizes(std::span<const Integer> normal) {
  Integer sum;
  for (const Integer& coefficient : normal) {
    sum += abs(coefficient);
  }
  return sum;
}

/// The centre of a cube of that radius that fits with room to spare. It starts from no guess, so
/// the result depends on the rows alone.
std::optional<std::vector<Rational>> cube_centre(std::span<const lp::Bounds> box,
                                                 std::span<const lp::ExactConstraint> rows,
                                                 const Rational& radius) {
  if (std::ranges::any_of(box, [&](lp::Bounds bounds) {
        return bounds.is_finite() && bounds.lower + 2 * radius >= bounds.upper;
      })) {
    return std::nullopt;
  }
  const lp::StandardForm<Rational> form(box, radius);
  std::vector<Fractions> shifted;
  shifted.reserve(rows.size());
  std::vector<lp::ExactConstraint> constraints(rows.begin(), rows.end());
  for (lp::ExactConstraint& constraint : constraints) {
    std::vector<Rational> entries = form.substituted(constraint.row);
    entries[0] -=
        (constraint.is_positive ? 1 : -1) * sum_of_sizes(constraint.row.subspan(1)) * radius;
    constraint.row = shifted.emplace_back(Fractions::of(entries)).numerators;
  }
  lp::ExactSimplex simplex(form.bounds());
  return simplex.has_interior(constraints, std::vector<lp::ExactColumn>(form.columns()))
             ? std::optional(form.coordinates(simplex.vertex()))
             : std::nullopt;
}

}  // namespace

std::optional<std::vector<double>> exact_cube_centre(std::span<const lp::Bounds> box,
                                                     std::span<const lp::ExactConstraint> rows) {
  std::optional<std::vector<Rational>> best = cube_centre(box, rows, 0);
  if (!best) {
    return std::nullopt;
  }
  // The radius is a power of two: found in growing steps down from the size of the coordinates,
  // and then by bisection.
  double size = 1;
  for (const Rational& coordinate : *best) {
    size = std::max(size, std::abs(nearest_double(coordinate)));
  }
  constexpr int least =
      std::numeric_limits<double>::min_exponent - std::numeric_limits<double>::digits;
  int too_large = std::max(least, std::ilogb(std::min(2 * size, half_of_least_width(box))));
  std::optional<int> fits;
  for (int step = 16; too_large - fits.value_or(least - 1) > 1; step *= fits ? 1 : 4) {
    const int exponent = fits ? std::midpoint(*fits, too_large) : std::max(least, too_large - step);
    if (auto centre = cube_centre(box, rows, std::ldexp(1.0, exponent))) {
      best = std::move(centre);
      fits = exponent;
    } else {
      too_large = exponent;
    }
  }
  return nearest_doubles(*best);
}

// The variables are z and the radius r. The centre is z + r, or z - r along an axis with only an
// upper bound, so that the bounds on z keep the ball off one face of the box without a row.
Ball exact_largest_ball(std::span<const lp::Bounds> box, std::span<const lp::ExactConstraint> rows,
                        const Metric& metric) {
  const auto inward = [&](std::size_t axis) { return std::isinf(box[axis].lower) ? -1 : 1; };
  ExactRows program{{}, box.size() + 2};
  std::vector<lp::Bounds> variables(box.begin(), box.end());
  variables.emplace_back();
  for (const auto& [row, is_positive, is_tight] : rows) {
    const int sign = is_positive ? 1 : -1;
    std::vector<Rational> entries{Rational(sign * row[0])};
    Rational per_radius = -metric.length(row);
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
      per_radius += inward(axis) * entries.emplace_back(sign * row[1 + axis]);
    }
    entries.push_back(per_radius);
    program.append_multiple(entries);
  }
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    if (box[axis].is_finite()) {
      std::vector<Rational> entries(program.columns);
      entries.front() = box[axis].upper;
      entries[1 + axis] = -1;
      entries.back() = -2;
      program.append_multiple(entries);
    }
  }
  std::vector<Rational> radius(program.columns);
  radius.back() = 1;
  lp::Optimum optimum = lp::System(std::move(variables), program).maximise(radius, 0);
  if (!optimum.exact || *optimum.exact == 0) {
    throw Error("a pattern to be measured is no region");
  }
  optimum.point.pop_back();
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    optimum.point[axis] += inward(axis) * *optimum.exact;
  }
  return {nearest_doubles(optimum.point), nearest_double(*optimum.exact)};
}

}  // namespace dualgraph
