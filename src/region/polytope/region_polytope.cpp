#include "region/polytope/region_polytope.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace dualgraph {
namespace {

Integer near_reach(std::span<const lp::Bounds> box) {
  double size = 1;
  for (const auto [lower, upper] : box) {
    size = std::max({size, std::isfinite(lower) ? std::abs(lower) : 0,
                     std::isfinite(upper) ? std::abs(upper) : 0});
  }
  return Integer(size) << 24U;
}

/// By Cramer's rule, a coordinate of a vertex is at most a determinant of whole numbers.
Integer reach_beyond_vertices(InputPlanes& all, std::span<const PlaneId> planes) {
  std::size_t bits = 1;
  for (const auto [lower, upper] : all.region().box()) {
    for (const double bound : {lower, upper}) {
      const Rational exact = std::isfinite(bound) ? bound : 0;
      bits = std::max({bits, bit_length(exact.get_num()), bit_length(exact.get_den())});
    }
  }
  for (const PlaneId plane : planes) {
    bits = std::max(bits, longest_entry(all.exact(plane)));
  }
  return Integer(1) << all.dimension() * (bits + 3);
}

}  // namespace

void RegionPolytope::clear() {
  starts_.resize(1);
  lists_.clear();
  meetings_.clear();
  exact_points_.clear();
  hull_.reset();
}

void RegionPolytope::assign(const VertexIncidences& incidences) {
  clear();
  has_all_contacts_ = !incidences.may_have_contacts;
  // Each facet's plane, and below that its bit. Sorting these puts every list in order.
  constexpr unsigned bit_width = 6;
  std::array<std::uint64_t, std::size_t{1} << bit_width> facets;
  std::size_t count = 0;
  for (FacetSet rest = incidences.facets; rest != 0; rest &= rest - 1) {
    const unsigned bit = std::countr_zero(rest);
    facets[count++] = std::uint64_t{incidences.plane_of_bit[bit]} << bit_width | bit;
  }
  std::sort(facets.begin(), facets.begin() + count);
  lists_.resize(incidences.vertices.size() * count + 1);
  starts_.resize(incidences.vertices.size() + 1);
  std::uint32_t end = 0;
  for (std::size_t vertex = 0; const FacetSet on : incidences.vertices) {
    for (const std::uint64_t facet : std::span(facets).first(count)) {
      lists_[end] = static_cast<PlaneId>(facet >> bit_width);
      end += on >> facet % facets.size() & 1U;
    }
    starts_[++vertex] = end;
  }
  lists_.resize(end);
}

void RegionPolytope::start_from_box() {
  clear();
  has_all_contacts_ = false;
  for (std::size_t corner = 0; corner < std::size_t{1} << planes_->dimension(); ++corner) {
    for (std::size_t axis = 0; axis < planes_->dimension(); ++axis) {
      lists_.push_back(planes_->face(axis, (corner >> axis & 1U) != 0));
    }
    starts_.push_back(lists_.size());
  }
}

bool RegionPolytope::cut_out(std::span<const PlaneId> planes, Reach reach) {
  const std::span<const lp::Bounds> box = planes_->region().box();
  if (!std::ranges::all_of(box, &lp::Bounds::is_finite)) {
    planes_->close_box(reach == Reach::near ? near_reach(box)
                                            : reach_beyond_vertices(*planes_, planes));
  }
  start_from_box();
  return std::ranges::none_of(planes,
                              [&](PlaneId plane) { return cut(plane) == Cut::leaves_no_interior; });
}

void RegionPolytope::add_contacts() {
  for (PlaneId plane = 0; !has_all_contacts_ && plane < planes_->tie(0); ++plane) {
    cut(plane);
  }
  has_all_contacts_ = true;
}

bool RegionPolytope::is_stand_in(std::size_t vertex) const {
  return std::ranges::any_of(planes_at(vertex), [&](PlaneId plane) {
    const auto face = planes_->as_face(plane);
    return face && std::isinf(face->bound);
  });
}

void RegionPolytope::find_points() {
  for (std::size_t vertex = 0; vertex < size(); ++vertex) {
    meetings_.push_back(meet(*planes_, planes_at(vertex)));
  }
}

const std::vector<Integer>& RegionPolytope::exact_point(std::size_t vertex) {
  exact_points_.resize(size());
  if (exact_points_[vertex].empty()) {
    exact_points_[vertex] = meet_exactly(*planes_, planes_at(vertex));
  }
  return exact_points_[vertex];
}

const RoundedPoint& RegionPolytope::hull() {
  if (!hull_) {
    find_hull();
  }
  return *hull_;
}

void RegionPolytope::find_hull() {
  hull_.emplace();
  for (std::size_t axis = 0; axis < planes_->dimension(); ++axis) {
    double lowest = lp::infinity;
    double highest = -lp::infinity;
    double errors = 0;  // A sum keeps a NaN, which a maximum could lose.
    for (std::size_t vertex = 0; vertex < size(); ++vertex) {
      const Rounded coordinate = meeting(vertex).point[axis];
      lowest = std::min(lowest, coordinate.value);
      highest = std::max(highest, coordinate.value);
      errors += coordinate.error;
    }
    (*hull_)[axis] = after_rounding(lowest / 2 + highest / 2, highest / 2 - lowest / 2 + errors);
  }
}

// As in `meet`, the bound is 0 only if each term has an exact zero in it.
Rounded RegionPolytope::value_at(PlaneId plane, const RoundedPoint& point) {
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

Integer RegionPolytope::exact_value_at(PlaneId plane, std::size_t vertex) {
  const std::vector<Integer>& point = exact_point(vertex);
  const std::span<const Integer> row = planes_->exact(plane);
  Integer value;
  for (std::size_t column = 0; column < row.size(); ++column) {
    add_product(value, row[column], point[column]);
  }
  return value;
}

int RegionPolytope::sign_at(PlaneId plane, std::size_t vertex) {
  const Rounded value = value_at(plane, meeting(vertex).point);
  if (value.is_proved_nonzero()) {
    return value.value > 0 ? 1 : -1;
  }
  if (value.is_exact_zero() || std::ranges::binary_search(planes_at(vertex), plane)) {
    return 0;
  }
  return sgn(exact_value_at(plane, vertex)) * sgn(exact_point(vertex).front());
}

RegionPolytope::Cut RegionPolytope::cut(PlaneId plane) {
  const int inside = planes_->sign(plane);
  if (const Rounded all_over = value_at(plane, hull()); all_over.is_proved_nonzero()) {
    return inside * all_over.value > 0 ? Cut::keeps_all : Cut::leaves_no_interior;
  }
  signs_.resize(size());
  bool has_new_zero = false;
  for (std::size_t vertex = 0; vertex < size(); ++vertex) {
    signs_[vertex] = inside * sign_at(plane, vertex);
    has_new_zero |= signs_[vertex] == 0 && !std::ranges::binary_search(planes_at(vertex), plane);
  }
  const auto [least, most] = std::ranges::minmax(signs_);
  if (least < 0 && most <= 0) {
    return Cut::leaves_no_interior;
  }
  if (least < 0 || has_new_zero) {
    keep_positive_side(plane);
  }
  if (least < 0) {
    return Cut::splits;
  }
  return most == 0 ? Cut::is_zero : Cut::keeps_all;
}

// Two vertices share an edge if no third lies on all the planes that they share. That needs no test
// if one of them lies on just one plane for each axis, since those are independent.
bool RegionPolytope::is_edge(std::size_t from, std::size_t to, std::vector<PlaneId>& shared) const {
  const std::size_t dimension = planes_->dimension();
  shared.clear();
  std::ranges::set_intersection(planes_at(from), planes_at(to), std::back_inserter(shared));
  if (shared.size() + 1 < dimension) {
    return false;
  }
  if (planes_at(from).size() == dimension || planes_at(to).size() == dimension) {
    return true;
  }
  for (std::size_t third = 0; third < size(); ++third) {
    if (third != from && third != to && std::ranges::includes(planes_at(third), shared)) {
      return false;
    }
  }
  return true;
}

void RegionPolytope::keep_positive_side(PlaneId plane) {
  RegionPolytope kept(*planes_);
  kept.starts_.reserve(2 * starts_.size());
  kept.lists_.reserve(2 * lists_.size());
  kept.meetings_.reserve(2 * size());
  const auto add = [&](std::span<const PlaneId> planes, bool is_on_plane) {
    std::ranges::set_union(planes, std::span(&plane, is_on_plane ? 1 : 0),
                           std::back_inserter(kept.lists_));
    kept.starts_.push_back(kept.lists_.size());
  };
  for (std::size_t vertex = 0; vertex < size(); ++vertex) {
    if (signs_[vertex] >= 0) {
      add(planes_at(vertex), signs_[vertex] == 0);
      kept.meetings_.push_back(meetings_[vertex]);
      if (vertex < exact_points_.size()) {
        kept.exact_points_.push_back(std::move(exact_points_[vertex]));
      }
    }
  }
  std::vector<PlaneId> shared;
  for (std::size_t below = 0; below < size(); ++below) {
    for (std::size_t above = 0; signs_[below] < 0 && above < size(); ++above) {
      if (signs_[above] > 0 && is_edge(above, below, shared)) {
        add(shared, true);
        kept.meetings_.push_back(meet(*planes_, kept.planes_at(kept.size() - 1)));
      }
    }
  }
  kept.has_all_contacts_ = has_all_contacts_;
  kept.signs_ = std::move(signs_);
  *this = std::move(kept);
}

}  // namespace dualgraph
