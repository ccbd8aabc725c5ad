// The point in which some planes meet, by Cramer's rule. The minors grow a row at a time, by
// Laplace's expansion, which needs no division and so serves error bounds and integers alike.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "region/polytope/input_planes.hpp"

namespace dualgraph {

/// A polytope's faces are too many to go through in more dimensions.
inline constexpr std::size_t most_polytope_dimensions = 6;

using RoundedPoint = std::array<Rounded, most_polytope_dimensions>;

struct Meeting {
  RoundedPoint point;   ///< its errors are not finite if rounding leaves it unknown
  Rounded determinant;  ///< of the slopes of the first planes that are independent
};

/// The planes must have exactly one point in common.
Meeting meet(InputPlanes& all, std::span<const PlaneId> planes);
/// The same for several points, faster. `planes` has just one for each axis of each in turn.
void meet_each(InputPlanes& all, std::span<const PlaneId> planes, std::span<Meeting> meetings);
/// The determinant of their exact rows, and then the point times that.
std::vector<Integer> meet_exactly(InputPlanes& all, std::span<const PlaneId> planes);

/// Whether a plane's function is a sum of multiples of theirs. They must have a point in common.
bool is_combination_of(InputPlanes& all, PlaneId plane, std::span<const PlaneId> planes);

/// The sign of the determinant of the inward normals of independent planes, one for each axis.
int orientation_of(InputPlanes& all, std::span<const PlaneId> planes);

/// Appends that point, which must lie in the box, in all inputs. Each is off by at most 1e-9
/// of the box's side and of the largest coordinate, or is the nearest double.
void append_vertex(InputPlanes& all, std::span<const PlaneId> planes, std::vector<double>& points);

}  // namespace dualgraph
