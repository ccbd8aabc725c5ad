// A box around the ball's centre is cut by the limits, nearest first, and grown until the region
// lies well inside it. A region of fewer dimensions becomes a prism of height 1.
#include "geometry/measures/volume.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "geometry/measures/solid.hpp"

namespace dualgraph {
namespace {

/// A region that is thinner than this, beside its length or its place, needs rationals.
constexpr double least_thickness = 1e-8;

double as_double(double value) {
  return value;
}

double as_double(const Rational& value) {
  return nearest_double(value);
}

/// In coordinates from the ball's centre.
template <class Number>
struct CentredLimit {
  template <class Entry>
  CentredLimit(std::span<const Entry> row, int sign, const Ball& ball) : constant(sign * row[0]) {
    Number steepness = 0;
    for (std::size_t axis = 0; axis < ball.centre.size(); ++axis) {
      normal[axis] = sign * row[1 + axis];
      constant += normal[axis] * Number(ball.centre[axis]);
      steepness = std::max<Number>({steepness, normal[axis], -normal[axis]});
    }
    distance = as_double(Number(constant / steepness));
  }

  Number constant;
  std::array<Number, most_volume_dimensions> normal{};
  double distance = 0;  ///< in the 1-norm
};

template <class Number>
Solid<Number> box_around(std::span<const Bounds> box, const Ball& ball, double reach) {
  typename Solid<Number>::Point lower{0, 0, 0};
  typename Solid<Number>::Point upper{1, 1, 1};
  for (std::size_t axis = 0; axis < box.size(); ++axis) {
    const double centre = ball.centre[axis];
    lower[axis] = centre - box[axis].lower < reach ? Number(Number(box[axis].lower) - centre)
                                                   : Number(-reach);
    upper[axis] =
        box[axis].upper - centre < reach ? Number(Number(box[axis].upper) - centre) : Number(reach);
  }
  return {lower, upper};
}

/// A little more than the 1-norm of the farthest corner.
template <class Number>
double farthest(const Solid<Number>& solid, std::size_t dimension) {
  double most = 0;
  for (const auto& face : solid.faces()) {
    for (const auto& corner : face) {
      double norm = 0;
      for (std::size_t axis = 0; axis < dimension; ++axis) {
        norm += std::abs(as_double(corner[axis]));
      }
      most = std::max(most, norm);
    }
  }
  return 1.001 * most;
}

/// Nothing if the region reaches further than that.
template <class Number>
std::optional<double> volume_within(double longest_reach, std::span<const Bounds> box,
                                    const Ball& ball, std::vector<CentredLimit<Number>> limits) {
  constexpr double growth = 64;
  // A limit that repeats a face must not cut it along its rounding noise.
  constexpr double noise = std::is_same_v<Number, double> ? 1e-14 : 0;
  std::ranges::sort(limits, {}, &CentredLimit<Number>::distance);
  double reach = std::max(ball.radius, std::numeric_limits<double>::min());
  while ((reach *= growth) <= longest_reach) {
    Solid<Number> solid = box_around<Number>(box, ball, reach);
    double radius = farthest(solid, box.size());
    const Number tolerance = noise * radius;
    for (auto limit = limits.begin(); limit != limits.end() && limit->distance <= radius; ++limit) {
      if (solid.cut(limit->constant, limit->normal, tolerance)) {
        radius = farthest(solid, box.size());
      }
    }
    if (radius < reach) {
      return as_double(solid.volume());
    }
  }
  return std::nullopt;
}

}  // namespace

double volume_of(RegionLimits& limits, const Ball& ball) {
  const std::size_t width = 1 + ball.centre.size();
  const auto is_near = [&](double place) {
    return least_thickness * std::abs(place) < ball.radius;
  };
  if (ball.is_rounded && std::ranges::all_of(ball.centre, is_near)) {
    std::vector<CentredLimit<double>> rounded;
    for (auto rows = limits.unit_rows(); !rows.empty(); rows = rows.subspan(width)) {
      rounded.emplace_back(rows.first(width), 1, ball);
    }
    if (const auto volume =
            volume_within(ball.radius / least_thickness, limits.box(), ball, std::move(rounded))) {
      return *volume;
    }
  }
  std::vector<CentredLimit<Rational>> exact;
  for (const ExactConstraint& constraint : limits.exact()) {
    exact.emplace_back(constraint.row, constraint.is_positive ? 1 : -1, ball);
  }
  return volume_within(std::numeric_limits<double>::max() / 8, limits.box(), ball, std::move(exact))
      .value_or(std::numeric_limits<double>::infinity());
}

}  // namespace dualgraph
