#include "network/point_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/rounded.hpp"
#include "dualgraph/error.hpp"

namespace dualgraph {
namespace {

/// The end of a message about a point outside the box: a common mistake that would explain it.
std::string likely_cause(std::span<const double> point, double lower, double upper) {
  const auto [least, most] = std::ranges::minmax(point);
  if (least >= 0 && most > 2 * upper && most > 16 && most <= 255 && upper <= 16) {
    return "; pixels of 0..255 need `scale` 1/255";
  }
  return least < 0 && lower == 0 ? "; was the data normalised, and the box meant for raw values?"
                                 : "";
}

/// Beyond what rounding can explain.
bool is_outside(const HalfSpace& half_space, std::span<const double> point) {
  double sum = 0;
  double magnitude = 0;
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    sum += half_space.normal[axis] * point[axis];
    magnitude += std::abs(half_space.normal[axis] * point[axis]);
  }
  return sum - sum_error(point.size()) * magnitude > half_space.offset;
}

/// Nothing for a point of the closed domain.
std::optional<std::string> why_outside(const Domain& domain, std::span<const double> point) {
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    const double lower = domain.lower[axis];
    const double upper = domain.upper[axis];
    if (point[axis] < lower || point[axis] > upper) {
      return fmt::format("input {} is {}, not in {}:{}{}", axis, point[axis], lower, upper,
                         likely_cause(point, lower, upper));
    }
  }
  for (std::size_t side = 0; side < domain.half_spaces.size(); ++side) {
    if (is_outside(domain.half_spaces[side], point)) {
      return fmt::format("it breaks inequality {}", side);
    }
  }
  return std::nullopt;
}

}  // namespace

void require_inputs(const Points& points, std::size_t inputs) {
  if (points.inputs() != inputs) {
    throw InputError(fmt::format("{}: a point has {} values, but needs {}", points.origin().name,
                                 points.inputs(), inputs));
  }
}

std::span<const std::int64_t> labels_of(const Points& points) {
  if (!points.labels() && points.size() > 0) {
    throw InputError(points.origin().name + ": has no class labels; name them with `labels`");
  }
  return points.labels() ? *points.labels() : std::span<const std::int64_t>();
}

std::vector<std::int32_t> class_labels(const Points& points, std::size_t classes) {
  const std::span<const std::int64_t> labels = labels_of(points);
  if (labels.empty()) {
    return {};
  }
  const auto [least, most] = std::ranges::minmax(labels);
  const auto last = static_cast<std::int64_t>(classes) - 1;
  if (least < 0 || most > last) {
    std::string advice = "choose and renumber them with `classes`";
    if (least == 1 && most == last + 1) {
      advice = fmt::format("they seem to start at 1, which `classes` 1-{} mends", most);
    } else if (least == -1 && most == 1) {
      advice = "`classes`=-1,1 renumbers them";
    }
    throw InputError(
        fmt::format("{}: the labels run from {} to {}, but the network's classes from 0 to {}; {}",
                    points.origin().name, least, most, last, advice));
  }
  return {labels.begin(), labels.end()};
}

void require_inside(const Points& points, const Domain& domain, RowRange range) {
  std::vector<double> point(domain.inputs());
  for (std::size_t number = range.first; number < range.first + range.count; ++number) {
    points.copy_point(number, point);
    if (const auto why = why_outside(domain, point)) {
      throw InputError(fmt::format("{}: row {} lies outside the domain: {}", points.origin().name,
                                   points.rows()[number], *why));
    }
  }
}

Points points_inside(const Points& points, const Domain& domain) {
  std::vector<double> point(domain.inputs());
  std::vector<std::size_t> kept;
  for (std::size_t number = 0; number < points.size(); ++number) {
    points.copy_point(number, point);
    if (!why_outside(domain, point)) {
      kept.push_back(number);
    }
  }
  return points.subset(kept);
}

}  // namespace dualgraph
