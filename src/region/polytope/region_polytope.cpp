#include "region/polytope/region_polytope.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "region/polytope/face_lattice.hpp"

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
  return std::ranges::all_of(planes, [&](PlaneId plane) { return cut(plane); });
}

void RegionPolytope::add_contacts() {
  if (std::exchange(has_all_contacts_, true)) {
    return;
  }
  std::vector<std::pair<std::uint32_t, PlaneId>> contacts;
  const Comparisons* comparisons = planes_->comparisons();
  for (PlaneId plane = 0; plane < planes_->tie(0); ++plane) {
    const bool is_implied = comparisons != nullptr && plane < planes_->first_half_space() &&
                            is_active(comparisons->implied(), plane);
    if (!is_implied && !value_at(plane, hull()).is_proved_nonzero()) {
      find_signs(plane);
      for (std::uint32_t vertex = 0; vertex < size(); ++vertex) {
        if (signs_[vertex] == 0) {
          contacts.emplace_back(vertex, plane);
        }
      }
    }
  }
  std::ranges::sort(contacts);
  lists_.clear();
  for (const auto& [vertex, plane] : contacts) {
    lists_.push_back(plane);
    starts_[vertex + 1] = lists_.size();
  }
}

RegionPolytope RegionPolytope::sharpened() const {
  RegionPolytope sharp(planes_->sharpened());
  sharp.starts_ = starts_;
  sharp.lists_ = lists_;
  return sharp;
}

bool RegionPolytope::is_stand_in(std::size_t vertex) const {
  return std::ranges::any_of(planes_at(vertex),
                             [&](PlaneId plane) { return planes_->is_open_end(plane); });
}

bool RegionPolytope::has_stand_ins() const {
  return std::ranges::any_of(lists_, [&](PlaneId plane) { return planes_->is_open_end(plane); });
}

/// Computes the coordinates of the vertices that have none yet, which come last in the list.
void RegionPolytope::find_points() {
  const std::size_t first = meetings_.size();
  meetings_.resize(size());
  const std::span<const PlaneId> lists = std::span(lists_).subspan(starts_[first]);
  if (lists.size() == (size() - first) * planes_->dimension()) {
    meet_each(*planes_, lists, std::span(meetings_).subspan(first));
    return;
  }
  for (std::size_t vertex = first; vertex < size(); ++vertex) {
    meetings_[vertex] = meet(*planes_, planes_at(vertex));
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

Integer RegionPolytope::exact_value_at(PlaneId plane, std::size_t vertex) {
  const std::vector<Integer>& point = exact_point(vertex);
  const std::span<const Integer> row = planes_->exact(plane);
  Integer value;
  for (std::size_t column = 0; column < row.size(); ++column) {
    add_product(value, row[column], point[column]);
  }
  return value;
}

/// If a plane is zero at several vertices, it mostly holds the smallest face that has them all, as
/// a copied neuron does. That takes one test in integers for them all.
bool RegionPolytope::holds_face_of(PlaneId plane, std::span<const std::uint32_t> vertices) {
  std::vector<PlaneId> shared(planes_at(vertices[0]).begin(), planes_at(vertices[0]).end());
  for (const std::uint32_t vertex : vertices) {
    std::erase_if(shared,
                  [&](PlaneId on) { return !std::ranges::binary_search(planes_at(vertex), on); });
  }
  return is_combination_of(*planes_, plane, shared);
}

void RegionPolytope::find_signs(PlaneId plane) {
  const int inside = planes_->sign(plane);
  signs_.assign(size(), 0);
  doubted_.clear();
  for (std::uint32_t vertex = 0; vertex < size(); ++vertex) {
    const Rounded value = value_at(plane, meeting(vertex).point);
    if (value.is_proved_nonzero()) {
      signs_[vertex] = value.value > 0 ? inside : -inside;
    } else if (!value.is_exact_zero() && !std::ranges::binary_search(planes_at(vertex), plane)) {
      doubted_.push_back(vertex);
    }
  }
  if (doubted_.size() < 2 || !holds_face_of(plane, doubted_)) {
    for (const std::uint32_t vertex : doubted_) {
      signs_[vertex] =
          inside * sgn(exact_value_at(plane, vertex)) * sgn(exact_point(vertex).front());
    }
  }
}

bool RegionPolytope::cut(PlaneId plane) {
  if (const Rounded all_over = value_at(plane, hull()); all_over.is_proved_nonzero()) {
    return planes_->sign(plane) * all_over.value > 0;
  }
  find_signs(plane);
  const auto [least, most] = std::ranges::minmax(signs_);
  if (least < 0 && most <= 0) {
    return false;
  }
  if (least <= 0) {
    keep_positive_side(plane);
  }
  return true;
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
  FaceLattice lattice;
  lattice.assign(*this);
  std::vector<std::uint32_t> near;
  std::vector<PlaneId> shared;
  for (std::size_t below = 0; below < size(); ++below) {
    if (signs_[below] >= 0) {
      continue;
    }
    lattice.list_possible_neighbours(below, near);
    for (const std::uint32_t above : near) {
      if (signs_[above] > 0 && is_edge(above, below, shared)) {
        add(shared, true);
      }
    }
  }
  kept.find_points();
  kept.signs_ = std::move(signs_);
  *this = std::move(kept);
}

}  // namespace dualgraph
