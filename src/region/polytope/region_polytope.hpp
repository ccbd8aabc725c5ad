// A bounded region as its vertices. A vertex is the list of the planes that it
// lies on, which is exact. Its numbers come from those planes alone, so errors do not pile up over
// cuts, and no digit depends on the search that found the region.
//
// Cuts use the combinatorial test for adjacency, which needs no general position: K. Fukuda and
// A. Prodon, "Double Description Method Revisited", Combinatorics and Computer Science, LNCS 1120,
// 1996. Unlike the search's `Polytope`, this has no limit on its facets or vertices.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "region/polytope/meet.hpp"

namespace dualgraph {

class RegionPolytope {
 public:
  /// Where faces stand in for the open ends of the box.
  enum class Reach : std::uint8_t {
    near,                 ///< at a distance that doubles can work with
    beyond_all_vertices,  ///< which takes integers
  };

  /// The planes must outlive this. The polytope is invalid once they move to another region.
  explicit RegionPolytope(InputPlanes& planes) : planes_(&planes) {}

  void assign(const VertexIncidences& incidences);
  /// Becomes the box, cut by these planes. Returns false if they leave no interior.
  bool cut_out(std::span<const PlaneId> planes, Reach reach);
  /// At first a vertex's list has at least its facets. This adds its contacts: all other neurons
  /// and bounds of the domain that pass through it, except the implied neurons of `Comparisons`.
  void add_contacts();
  [[nodiscard]] bool has_all_contacts() const { return has_all_contacts_; }

  /// The same lists on `InputPlanes::sharpened`.
  [[nodiscard]] RegionPolytope sharpened() const;

  [[nodiscard]] InputPlanes& planes() const { return *planes_; }
  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
  /// Ascending.
  [[nodiscard]] std::span<const PlaneId> planes_at(std::size_t vertex) const {
    return std::span(lists_).subspan(starts_[vertex], starts_[vertex + 1] - starts_[vertex]);
  }
  /// Whether each vertex lists just one plane for each axis.
  [[nodiscard]] bool is_simple() const { return lists_.size() == size() * planes_->dimension(); }
  /// Whether the vertex lies on a face that stands in for an open end.
  [[nodiscard]] bool is_stand_in(std::size_t vertex) const;
  [[nodiscard]] bool has_stand_ins() const;

  const Meeting& meeting(std::size_t vertex) {
    if (meetings_.empty()) {
      find_points();
    }
    return meetings_[vertex];
  }
  /// What `meet_exactly` gives.
  const std::vector<Integer>& exact_point(std::size_t vertex);
  /// A box that holds all the vertices.
  const RoundedPoint& hull();

  /// The value of `InputPlanes::rounded` at a point. It is an exact zero if each term has one.
  Rounded value_at(PlaneId plane, const RoundedPoint& point) {
    constexpr double rounding = sum_error(most_polytope_dimensions);
    const RoundedRow row = planes_->rounded(plane);
    double value = row.values[0];
    double error = row.errors[0] + rounding * std::abs(value);
    for (std::size_t axis = 0; axis < planes_->dimension(); ++axis) {
      const Rounded slope = row[1 + axis];
      const double size = std::abs(slope.value);
      value += slope.value * point[axis].value;
      error += (size + slope.error) * point[axis].error +
               (slope.error + rounding * size) * std::abs(point[axis].value);
    }
    return {value, error == 0 ? 0 : error * (1 + 4 * rounding) + error_floor};
  }
  /// The value of `InputPlanes::exact` at a vertex, times the vertex's determinant.
  Integer exact_value_at(PlaneId plane, std::size_t vertex);

 private:
  void clear();
  void start_from_box();
  /// Keeps the plane's positive side, unless that has no interior.
  bool cut(PlaneId plane);
  void find_points();
  void find_hull();
  bool holds_face_of(PlaneId plane, std::span<const std::uint32_t> vertices);
  void find_signs(PlaneId plane);
  [[nodiscard]] bool is_edge(std::size_t from, std::size_t to, std::vector<PlaneId>& shared) const;
  void keep_positive_side(PlaneId plane);

  InputPlanes* planes_;
  std::vector<std::uint32_t> starts_{0};
  std::vector<PlaneId> lists_;
  bool has_all_contacts_ = false;
  // These are empty until they are needed.
  std::vector<Meeting> meetings_;
  std::vector<std::vector<Integer>> exact_points_;
  std::optional<RoundedPoint> hull_;
  std::vector<int> signs_;  ///< by vertex, of the plane that is cutting; 1 inside
  std::vector<std::uint32_t> doubted_;
};

}  // namespace dualgraph
