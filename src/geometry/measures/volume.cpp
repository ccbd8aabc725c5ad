// A box around the region is cut into simplices, and a simplex that a limit cuts is split at that
// point of an edge. All volumes are positive, and repeated or touching limits do no harm.
#include "geometry/measures/volume.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace dualgraph {
namespace {

constexpr std::size_t axes = most_volume_dimensions;
/// A region that is thinner than this, beside its length or its place, needs rationals.
constexpr double least_thickness = 1e-8;

double as_double(double value) {
  return value;
}

double as_double(const Rational& value) {
  return nearest_double(value);
}

/// Coordinates are measured from the ball's centre.
template <class Number>
class SimplexCutter {
 public:
  using Point = std::array<Number, axes>;

  struct Limit {
    Number constant;
    Point normal;
    double distance;  ///< at most the true one
  };

  SimplexCutter(std::span<const Bounds> box, const Ball& ball, std::vector<Limit> limits)
      : box_(box), ball_(ball), limits_(std::move(limits)) {
    std::ranges::sort(limits_, {}, &Limit::distance);
  }

  /// Nothing if the region reaches further than that.
  std::optional<double> volume(double longest_reach) {
    constexpr double growth = 64;
    double reach = std::max(ball_.radius, std::numeric_limits<double>::min());
    while ((reach *= growth) <= longest_reach) {
      start(reach);
      cut_by_limits();
      if (farthest() < reach) {
        return total();
      }
    }
    return std::nullopt;
  }

 private:
  using Simplex = std::array<Point, axes + 1>;
  using Values = std::array<Number, axes + 1>;

  /// One simplex for each order in which a corner can move along the axes. The box is a little
  /// larger than the reach.
  void start(double reach) {
    const auto end = [&](std::size_t axis, double bound, double sign) -> Number {
      Number offset = Number(reach) * Number(2 * sign);
      if (std::isfinite(bound) && sign * (bound - ball_.centre[axis]) < 2 * reach) {
        offset = Number(bound) - Number(ball_.centre[axis]);
      }
      return offset;
    };
    simplices_.clear();
    std::vector<std::size_t> order = positions(box_.size());
    do {
      Simplex& simplex = simplices_.emplace_back();
      for (std::size_t corner = 0; corner <= box_.size(); ++corner) {
        for (std::size_t moved = 0; const std::size_t axis : order) {
          simplex[corner][axis] =
              moved++ < corner ? end(axis, box_[axis].upper, 1) : end(axis, box_[axis].lower, -1);
        }
      }
    } while (std::ranges::next_permutation(order).found);
  }

  void cut_by_limits() {
    double radius = farthest();
    for (const Limit& limit : limits_) {
      if (limit.distance > radius) {
        break;
      }
      has_changed_ = false;
      for (const Simplex& simplex : std::exchange(simplices_, {})) {
        Values values{};
        for (std::size_t corner = 0; corner <= box_.size(); ++corner) {
          values[corner] = std::inner_product(limit.normal.begin(), limit.normal.end(),
                                              simplex[corner].begin(), limit.constant);
        }
        keep_positive_part(simplex, values);
      }
      radius = has_changed_ ? farthest() : radius;
    }
  }

  void keep_positive_part(const Simplex& simplex, const Values& values) {
    const std::size_t in = std::ranges::max_element(values) - values.begin();
    const std::size_t out = std::ranges::min_element(values) - values.begin();
    if (!(values[out] < 0)) {
      simplices_.push_back(simplex);
      return;
    }
    has_changed_ = true;
    if (!(values[in] > 0)) {
      return;
    }
    const Number share = values[in] / (values[in] - values[out]);
    for (const std::size_t replaced : {in, out}) {
      Simplex part = simplex;
      for (std::size_t axis = 0; axis < axes; ++axis) {
        part[replaced][axis] = simplex[in][axis] + share * (simplex[out][axis] - simplex[in][axis]);
      }
      Values rest = values;
      rest[replaced] = 0;
      keep_positive_part(part, rest);
    }
  }

  /// A little more than the distance of the farthest corner.
  [[nodiscard]] double farthest() const {
    double distance = 0;
    for (const Simplex& simplex : simplices_) {
      for (const auto& [x, y, z] : simplex) {
        distance = std::max(
            distance, std::abs(as_double(x)) + std::abs(as_double(y)) + std::abs(as_double(z)));
      }
    }
    return 1.001 * distance;
  }

  [[nodiscard]] double total() const {
    double sum = 0;
    for (const Simplex& simplex : simplices_) {
      // Axes that the region does not have get unit edges.
      std::array<Point, axes> edges{Point{1, 0, 0}, Point{0, 1, 0}, Point{0, 0, 1}};
      for (std::size_t edge = 0; edge < box_.size(); ++edge) {
        for (std::size_t axis = 0; axis < axes; ++axis) {
          edges[edge][axis] = simplex[edge + 1][axis] - simplex[0][axis];
        }
      }
      const auto& [a, b, c] = edges;
      const Number determinant = a[0] * (b[1] * c[2] - b[2] * c[1]) -
                                 a[1] * (b[0] * c[2] - b[2] * c[0]) +
                                 a[2] * (b[0] * c[1] - b[1] * c[0]);
      sum += std::abs(as_double(determinant));
    }
    return sum / std::tgamma(static_cast<double>(box_.size() + 1));
  }

  std::span<const Bounds> box_;
  const Ball& ball_;
  std::vector<Limit> limits_;
  std::vector<Simplex> simplices_;
  bool has_changed_ = false;
};

template <class Number, class Entry>
typename SimplexCutter<Number>::Limit centred(std::span<const Entry> row, int sign,
                                              const Ball& ball) {
  typename SimplexCutter<Number>::Limit limit{sign * row[0], {}, 0};
  Number steepness = 0;
  for (std::size_t axis = 0; axis < ball.centre.size(); ++axis) {
    limit.normal[axis] = sign * row[1 + axis];
    limit.constant += limit.normal[axis] * Number(ball.centre[axis]);
    steepness = std::max<Number>({steepness, limit.normal[axis], -limit.normal[axis]});
  }
  // In the 1-norm, as `farthest` is.
  limit.distance = as_double(Number(limit.constant / steepness));
  return limit;
}

}  // namespace

double volume_of(RegionLimits& limits, const Ball& ball) {
  const std::size_t width = 1 + ball.centre.size();
  const auto is_near = [&](double place) {
    return least_thickness * std::abs(place) < ball.radius;
  };
  if (std::ranges::all_of(ball.centre, is_near) && ball.is_rounded) {
    std::vector<SimplexCutter<double>::Limit> rounded;
    for (auto rows = limits.unit_rows(); !rows.empty(); rows = rows.subspan(width)) {
      rounded.push_back(centred<double>(rows.first(width), 1, ball));
    }
    if (const auto volume = SimplexCutter<double>(limits.box(), ball, std::move(rounded))
                                .volume(ball.radius / least_thickness)) {
      return *volume;
    }
  }
  std::vector<SimplexCutter<Rational>::Limit> exact;
  for (const ExactConstraint& constraint : limits.exact()) {
    exact.push_back(centred<Rational>(constraint.row, constraint.is_positive ? 1 : -1, ball));
  }
  return SimplexCutter<Rational>(limits.box(), ball, std::move(exact))
      .volume(std::numeric_limits<double>::max() / 4)
      .value_or(std::numeric_limits<double>::infinity());
}

}  // namespace dualgraph
