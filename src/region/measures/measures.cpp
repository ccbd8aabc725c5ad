#include "region/measures/measures.hpp"

#include <algorithm>
#include <cmath>

#include "dualgraph/error.hpp"
#include "network/slice.hpp"
#include "region/measures/exact_ball.hpp"
#include "region/measures/witness.hpp"

namespace dualgraph {

bool has_volumes(const Domain& domain) {
  return domain.dimension() <= most_polytope_dimensions;
}

Metric metric_of(const Network& network, const Domain& domain, SliceMetric choice) {
  if (choice == SliceMetric::slice) {
    return {};
  }
  if (!is_slice(network)) {
    throw InputError(
        "`metric` input needs a `slice`; without one, lengths are the input's already");
  }
  return {network, domain.varying_inputs()};
}

/// The planes that bound the region, including the finite faces of the box.
std::span<const PlaneId> Measurer::with_box_faces() {
  const std::span<const PlaneId> bounding = region_.bounding_planes();
  listed_.assign(bounding.begin(), bounding.end());
  for (PlaneId plane = planes_.face(0, false); plane < planes_.tie(0); ++plane) {
    if (!planes_.is_open_end(plane)) {
      listed_.push_back(plane);
    }
  }
  return listed_;
}

// The box around a polytope's vertices serves where the domain has none, and loses fewer digits
// than a huge one.
bool Measurer::propose_ball(RegionPolytope* polytope, const Metric& metric) {
  hull_.assign(region_.box().begin(), region_.box().end());
  for (std::size_t axis = 0; polytope != nullptr && axis < hull_.size(); ++axis) {
    const auto [middle, half] = polytope->hull()[axis];
    const double reach = half + 0x1p-50 * (half + std::abs(middle));
    hull_[axis] = {std::fmax(hull_[axis].lower, middle - reach),
                   std::fmin(hull_[axis].upper, middle + reach)};
  }
  if (hull_.empty() || !std::ranges::all_of(hull_, &lp::Bounds::is_finite)) {
    return false;
  }
  if (polytope == nullptr && metric.is_plain()) {
    return box_ball_.propose(planes_, region_.bounding_planes(), hull_, BoxBall::Fit::ball, metric);
  }
  return box_ball_.propose(planes_, polytope != nullptr ? lattice_.facets() : with_box_faces(),
                           hull_, BoxBall::Fit::centre, metric);
}

Ball Measurer::find_ball(RegionPolytope* polytope) {
  if (propose_ball(polytope, metric_) && box_ball_.is_largest()) {
    return box_ball_.ball();
  }
  if (hull_.empty() || (polytope == nullptr && metric_.is_plain())) {
    return largest_ball(region_);
  }
  return exact_largest_ball(
      std::vector(hull_.size(), lp::Bounds{-lp::infinity, lp::infinity}),
      planes_.exact(polytope != nullptr ? lattice_.facets() : with_box_faces()), metric_);
}

Measures Measurer::measure(RegionPolytope* polytope, Extent extent, SliceMetric choice) {
  const Domain& domain = region_.domain();
  if (choice != choice_) {
    metric_ = metric_of(region_.network(), domain, choice);
    norms_.emplace(region_,
                   metric_of(region_.network(), Domain::unbounded(domain.inputs()), choice));
    choice_ = choice;
  }
  std::optional<double> volume;
  if (polytope != nullptr) {
    lattice_.assign(*polytope);
    volume = volumes_.of(*polytope, lattice_, metric_);
  } else if (region_.box().size() <= most_polytope_dimensions) {
    volume = lp::infinity;
  }
  const Ball ball = extent == Extent::wide ? Ball{{}, lp::infinity} : find_ball(polytope);
  const Norms norms = norms_->find();
  return {extent == Extent::bounded,
          ball.radius,
          std::isfinite(ball.radius) ? region_.to_inputs(ball.centre)
                                     : std::vector(domain.inputs(), std::nan("")),
          norms.frobenius,
          norms.spectral,
          volume};
}

std::vector<double> Measurer::interior_point(RegionPolytope* polytope) {
  if (polytope != nullptr) {
    lattice_.assign(*polytope);
  }
  return propose_ball(polytope, {}) && box_ball_.is_inside()
             ? region_.to_inputs(box_ball_.ball().centre)
             : dualgraph::interior_point(region_);
}

}  // namespace dualgraph
