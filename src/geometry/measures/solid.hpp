// A convex solid in space as its faces. `Number` is double or Rational.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>
#include <vector>

namespace dualgraph {

template <class Number>
class Solid {
 public:
  using Point = std::array<Number, 3>;
  using Face = std::vector<Point>;

  /// A box.
  Solid(const Point& lower, const Point& upper) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      for (Point corner : {lower, upper}) {
        Face& face = faces_.emplace_back();
        for (const std::size_t turn : {1, 2, 1, 2}) {
          const std::size_t moved = (axis + turn) % 3;
          corner[moved] = corner[moved] == lower[moved] ? upper[moved] : lower[moved];
          face.push_back(corner);
        }
      }
    }
  }

  [[nodiscard]] const std::vector<Face>& faces() const { return faces_; }

  /// Keeps the part where constant + normal . x >= 0, unless no corner is below -`tolerance`.
  /// Returns whether it cut.
  bool cut(const Number& constant, const Point& normal, const Number& tolerance) {
    const auto value_at = [&](const Point& point) -> Number {
      return constant + normal[0] * point[0] + normal[1] * point[1] + normal[2] * point[2];
    };
    const auto reaches_out = [&](const Face& face) {
      return std::ranges::any_of(face,
                                 [&](const Point& point) { return value_at(point) < -tolerance; });
    };
    if (std::ranges::none_of(faces_, reaches_out)) {
      return false;
    }
    Face rim;
    for (Face& face : faces_) {
      face = clipped(face, value_at, rim);
    }
    faces_.push_back(hull(std::move(rim), normal));
    std::erase_if(faces_, [](const Face& face) { return face.size() < 3; });
    return true;
  }

  /// As pyramids from one corner.
  [[nodiscard]] Number volume() const {
    Number sum = 0;
    for (const Face& face : faces_) {
      const Point height = difference(face[0], faces_[0][0]);
      Number pyramid = 0;
      for (std::size_t corner = 2; corner < face.size(); ++corner) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
          pyramid += height[axis] * turn_about(axis, face[0], face[corner - 1], face[corner]);
        }
      }
      sum += magnitude(pyramid);
    }
    return sum / 6;
  }

 private:
  static Number magnitude(const Number& value) { return value < 0 ? Number(-value) : value; }

  static Point difference(const Point& to, const Point& from) {
    return {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
  }

  /// Twice the signed area of a triangle, seen along an axis.
  static Number turn_about(std::size_t axis, const Point& a, const Point& b, const Point& c) {
    const std::size_t x = (axis + 1) % 3;
    const std::size_t y = (axis + 2) % 3;
    return (b[x] - a[x]) * (c[y] - a[y]) - (b[y] - a[y]) * (c[x] - a[x]);
  }

  /// Adds the new corners to `rim` too. An edge gives the same one in both its faces.
  template <class ValueAt>
  static Face clipped(const Face& face, const ValueAt& value_at, Face& rim) {
    Face kept;
    const Point* last = &face.back();
    Number last_value = value_at(*last);
    for (const Point& next : face) {
      const Number value = value_at(next);
      if ((value > 0) != (last_value > 0)) {
        kept.push_back(value > 0 ? zero_between(next, value, *last, last_value)
                                 : zero_between(*last, last_value, next, value));
        rim.push_back(kept.back());
      }
      if (value > 0) {
        kept.push_back(next);
      }
      last = &next;
      last_value = value;
    }
    return kept;
  }

  static Point zero_between(Point inside, const Number& high, const Point& outside,
                            const Number& low) {
    const Number share = high / (high - low);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      inside[axis] += share * (outside[axis] - inside[axis]);
    }
    return inside;
  }

  /// Of points in a plane, by Andrew's monotone chain.
  static Face hull(Face points, const Point& normal) {
    const std::size_t axis = std::ranges::max_element(normal, {}, magnitude) - normal.begin();
    std::ranges::sort(
        points, [x = (axis + 1) % 3, y = (axis + 2) % 3](const Point& one, const Point& other) {
          return one[x] != other[x] ? one[x] < other[x] : one[y] < other[y];
        });
    Face outline;
    for (int half = 0; half < 2 && !points.empty(); ++half) {
      const std::size_t start = outline.size();
      for (const Point& point : points) {
        while (outline.size() >= start + 2 &&
               turn_about(axis, outline[outline.size() - 2], outline.back(), point) <= 0) {
          outline.pop_back();
        }
        outline.push_back(point);
      }
      outline.pop_back();
      std::ranges::reverse(points);
    }
    return outline;
  }

  std::vector<Face> faces_;
};

}  // namespace dualgraph
