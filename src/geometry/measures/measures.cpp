#include "geometry/measures/measures.hpp"

#include <cmath>
#include <limits>

#include "geometry/measures/recession.hpp"
#include "geometry/measures/volume.hpp"
#include "network/affine_piece.hpp"

namespace dualgraph {

struct RegionMeter::Parts {
  Parts(const Network& its_network, const Domain& its_domain)
      : network(its_network),
        domain(its_domain),
        limits(network, domain),
        recession(network, domain) {}

  Ball largest_ball() {
    if (limits.box().empty()) {
      return {};
    }
    std::optional<Ball> ball = balls.largest(limits.unit_rows());
    if (!ball) {
      return exact_largest_ball(limits.box(), limits.exact());
    }
    ball->centre = limits.lifted(std::move(ball->centre));
    return *ball;
  }

  const Network& network;
  const Domain& domain;
  RegionLimits limits;
  BallFinder balls{limits.reduced_box()};
  Recession recession;
};

bool has_volumes(const Domain& domain) {
  return domain.dimension() <= most_volume_dimensions;
}

RegionMeter::RegionMeter(const Network& network, const Domain& domain)
    : parts_(std::make_unique<Parts>(network, domain)) {}

RegionMeter::~RegionMeter() = default;

Measures RegionMeter::measure(SignView pattern) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const Extent extent = parts_->recession.extent_of(pattern);
  Measures measures{
      .is_bounded = extent == Extent::bounded,
      .inradius = infinity,
      .centre = std::vector(parts_->domain.inputs(), std::numeric_limits<double>::quiet_NaN()),
      .jacobian_norm = affine_piece(parts_->network, pattern).jacobian_norm(),
      .volume = has_volumes(parts_->domain) ? std::optional(infinity) : std::nullopt};
  if (extent == Extent::wide) {
    return measures;
  }
  parts_->limits.follow(pattern);
  const Ball ball = parts_->largest_ball();
  measures.inradius = ball.radius;
  parts_->limits.to_inputs(ball.centre, measures.centre);
  if (measures.volume && measures.is_bounded) {
    measures.volume = volume_of(parts_->limits, ball);
  }
  return measures;
}

}  // namespace dualgraph
