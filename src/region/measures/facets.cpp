// The neurons' facets come from the cell. A constraint of the domain is a facet if some point
// beyond it is strictly inside those and the domain's other constraints.
#include "region/measures/facets.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "core/random.hpp"
#include "region/measures/affine_map.hpp"

namespace dualgraph {
namespace {

using Constraint = RegionPolyhedron::Constraint;

/// It affects speed alone: a thinner part beyond a constraint is left to exact arithmetic.
constexpr double facet_margin = 0x1p-34;

/// Where `sign` times a row is not negative. Each coefficient is rounded once, after a scaling by a
/// power of two if one would otherwise overflow or underflow.
HalfSpace rounded_half_space(std::span<const Integer> row, const Integer& denominator, int sign) {
  constexpr long reach = 1020;
  std::vector<long> exponents;
  for (const Integer& entry : row) {
    if (sgn(entry) != 0) {
      exponents.push_back(static_cast<long>(bit_length(entry) - bit_length(denominator)));
    }
  }
  const auto [least, most] = std::ranges::minmax(exponents);
  const long shift = std::min(std::max(0L, -reach - least), reach - most);
  const Rational scale =
      (shift > 0 ? Rational(Rational(sign) << shift) : Rational(Rational(sign) >> -shift)) /
      denominator;
  HalfSpace half{{}, nearest_double(scale * row[0])};
  for (const Integer& slope : row.subspan(1)) {
    half.normal.push_back(nearest_double(-scale * slope));
  }
  return half;
}

class FacetFinder {
 public:
  FacetFinder(InputPlanes& planes, const CountTests& count_tests)
      : planes_(planes),
        region_(planes.region()),
        box_(region_.box().begin(), region_.box().end()),
        count_tests_(count_tests) {}

  void add_neurons(std::span<const Wall> walls) {
    for (const auto [neuron, active] : walls) {
      const auto found = std::ranges::find(region_.constraints(), neuron, &Constraint::number);
      assert(found != region_.constraints().end() && (found->sign > 0) == active);
      kept_.push_back(*found);
      facets_.push_back(neuron);
    }
  }

  /// Of two equal half-spaces, the last stays.
  void add_half_spaces() {
    std::size_t next = kept_.size();
    std::ranges::copy_if(region_.constraints(), std::back_inserter(kept_),
                         [&](const Constraint& constraint) {
                           return constraint.number >= region_.network().bits();
                         });
    while (next < kept_.size()) {
      kept_[next].sign = -1;
      if (has_interior_in(box_)) {
        facets_.push_back(kept_[next].number);
        kept_[next++].sign = 1;
      } else {
        kept_.erase(kept_.begin() + static_cast<std::ptrdiff_t>(next));
      }
      count_test();
    }
  }

  std::vector<PlaneId> with_box_faces(IsBoxFacet is_box_facet) && {
    if (!is_box_facet) {
      is_box_facet = [is_touched = touched_faces()](std::size_t axis, bool is_upper) {
        return is_touched[axis][is_upper ? 1 : 0] ? std::optional(true) : std::nullopt;
      };
    }
    for (std::size_t axis = 0; axis < box_.size(); ++axis) {
      for (const bool is_upper : {false, true}) {
        if (has_box_facet(axis, is_upper, is_box_facet)) {
          facets_.push_back(planes_.face(axis, is_upper));
        }
        count_test();
      }
    }
    return std::move(facets_);
  }

 private:
  bool has_box_facet(std::size_t axis, bool is_upper, const IsBoxFacet& ask_first) {
    const double bound = is_upper ? box_[axis].upper : box_[axis].lower;
    if (const std::optional<bool> known =
            std::isfinite(bound) ? ask_first(axis, is_upper) : false) {
      return *known;
    }
    std::vector<lp::Bounds> beyond = box_;
    beyond[axis] = is_upper ? lp::Bounds{bound, lp::infinity} : lp::Bounds{-lp::infinity, bound};
    return has_interior_in(beyond);
  }

  void count_test() {
    if (count_tests_) {
      count_tests_(++tested_, region_.domain().half_spaces.size() + 2 * box_.size());
    }
  }

  bool has_interior_in(const std::vector<lp::Bounds>& box) {
    return region_.system(kept_, box).has_interior(facet_margin);
  }

  /// With many inputs, a corner of the region lies on hundreds of the box's faces. If it is
  /// strictly inside the other constraints, all of those are facets.
  [[nodiscard]] std::vector<std::array<bool, 2>> touched_faces() const {
    constexpr std::ptrdiff_t most_corners = 40;
    const auto corners = std::min(
        most_corners, std::ranges::count_if(box_, [](lp::Bounds side) { return !side.is_free(); }));
    std::vector<std::array<bool, 2>> is_touched(box_.size());
    std::vector<double> rows;
    for (const Constraint& constraint : kept_) {
      std::ranges::transform(constraint.unit_row, std::back_inserter(rows), &Rounded::value);
    }
    Random random(0);
    for (std::ptrdiff_t trial = 0; trial < corners; ++trial) {
      std::vector<bool> is_from_upper;
      is_from_upper.reserve(box_.size());
      for (const auto [lower, upper] : is_touched) {
        is_from_upper.push_back(lower == upper ? random.below(2) == 0 : lower);
      }
      const auto corner = corner_near(box_, is_from_upper, rows);
      if (corner && std::ranges::all_of(kept_, [&](const Constraint& constraint) {
            return constraint.distance(*corner).is_positive() == true;
          })) {
        for (std::size_t axis = 0; axis < box_.size(); ++axis) {
          is_touched[axis][0] |= (*corner)[axis] == box_[axis].lower;
          is_touched[axis][1] |= (*corner)[axis] == box_[axis].upper;
        }
      }
    }
    return is_touched;
  }

  static std::optional<std::vector<double>> corner_near(const std::vector<lp::Bounds>& box,
                                                        const std::vector<bool>& is_from_upper,
                                                        std::vector<double> rows) {
    std::vector<lp::Bounds> mirrored = box;
    for (std::size_t axis = 0; axis < box.size(); ++axis) {
      if (is_from_upper[axis]) {
        mirrored[axis] = {-box[axis].upper, -box[axis].lower};
        for (std::size_t at = 1 + axis; at < rows.size(); at += 1 + box.size()) {
          rows[at] = -rows[at];
        }
      }
    }
    auto corner = BallFinder(mirrored).low_corner(rows);
    for (std::size_t axis = 0; corner && axis < box.size(); ++axis) {
      double& place = (*corner)[axis];
      place = std::clamp(is_from_upper[axis] ? -place : place, box[axis].lower, box[axis].upper);
    }
    return corner;
  }

  InputPlanes& planes_;
  RegionPolyhedron& region_;
  std::vector<lp::Bounds> box_;
  const CountTests& count_tests_;
  std::size_t tested_ = 0;
  std::vector<Constraint> kept_;  ///< the facets so far, and the half-spaces still to be tested
  std::vector<PlaneId> facets_;
};

HalfSpace half_space_of_neuron(RegionPolyhedron& region, PlaneId neuron, Rounding rounding) {
  BoundingRows& rows = region.in_all_inputs();
  const int sign = region.sign_of(neuron);
  if (const auto row = rounding == Rounding::bounded ? accurate_row(rows, neuron) : std::nullopt) {
    HalfSpace half{{row->begin() + 1, row->end()}, sign * row->front()};
    for (double& slope : half.normal) {
      slope *= -sign;
    }
    return half;
  }
  const auto row = rows.exact(neuron);
  return rounded_half_space(row, rows.hyperplanes.denominator(neuron), sign);
}

/// A half-space that involves only fixed inputs is constant, and so has no plane.
const HalfSpace& half_space_of_domain(const Domain& domain, std::size_t number) {
  const std::vector<std::size_t> varying = domain.varying_inputs();
  return *std::ranges::find_if(domain.half_spaces, [&](const HalfSpace& half) {
    return std::ranges::any_of(varying, [&](std::size_t at) { return half.normal[at] != 0; }) &&
           number-- == 0;
  });
}

}  // namespace

std::vector<PlaneId> facet_planes_of(InputPlanes& planes, std::span<const Wall> neuron_facets,
                                     const CountTests& count_tests,
                                     const IsBoxFacet& is_box_facet) {
  FacetFinder finder(planes, count_tests);
  finder.add_neurons(neuron_facets);
  finder.add_half_spaces();
  return std::move(finder).with_box_faces(is_box_facet);
}

Facet facet_on(InputPlanes& planes, PlaneId plane, Rounding rounding) {
  if (plane < planes.first_half_space()) {
    return {half_space_of_neuron(planes.region(), plane, rounding),
            static_cast<std::int32_t>(plane)};
  }
  const Domain& domain = planes.region().domain();
  const auto face = planes.as_face(plane);
  if (!face) {
    return {half_space_of_domain(domain, plane - planes.first_half_space())};
  }
  HalfSpace half{std::vector<double>(domain.inputs()), face->is_upper ? face->bound : -face->bound};
  half.normal[domain.varying_inputs()[face->axis]] = face->is_upper ? 1 : -1;
  return {std::move(half)};
}

}  // namespace dualgraph
