// The largest ball in a region. Floating point proposes one, and two proofs enclose the radius: a
// slightly smaller ball fits around its centre, and a slightly larger one fits nowhere.
#include <algorithm>
#include <cmath>

#include "region/measures/exact_ball.hpp"
#include "region/measures/measures.hpp"

namespace dualgraph {
namespace {

using Constraint = RegionPolyhedron::Constraint;

/// Whether floating point proves that no point is further than `radius` inside these constraints.
/// Along a free input such a proof needs terms that cancel exactly, so this works in the search's
/// chart, where no coordinate is free. Leaving out the half-spaces cannot make the proof false.
bool is_refuted_in_orthant(RegionPolyhedron& region, std::span<const Constraint> near,
                           double radius) {
  BoundingRows& orthant = region.in_orthant();
  lp::System system(orthant.chart.bounds(), nullptr);
  std::vector<Rounded> row(orthant.chart.columns());
  for (const Constraint& constraint : near) {
    if (constraint.number < orthant.neurons) {
      const RoundedRow entries = orthant.rounded(constraint.number);
      for (std::size_t column = 0; column < row.size(); ++column) {
        const int orientation = region.sign_of(orthant.chart.coordinates[column].neuron);
        row[column] = constraint.sign == orientation ? entries[column] : -entries[column];
      }
      row[0] += -(Rounded{radius} * region.gradient_norm(constraint.number));
      system.add(row);
    }
  }
  return system.is_refuted_in_doubles(ball_margin);
}

/// False only if these constraints and the box are proved to leave no room for a larger ball.
bool may_hold_ball(RegionPolyhedron& region, std::span<const Constraint> near, double radius) {
  std::vector<lp::Bounds> centres(region.box().begin(), region.box().end());
  for (auto& [lower, upper] : centres) {
    lower = std::nextafter(lower + radius, -lp::infinity);
    upper = std::nextafter(upper - radius, lp::infinity);
    if (lower >= upper) {
      return false;
    }
  }
  if (std::ranges::any_of(centres, &lp::Bounds::is_free) &&
      is_refuted_in_orthant(region, near, radius)) {
    return false;
  }
  ExactRows moved{{}, 1 + centres.size()};
  lp::System system(std::move(centres), [&] {
    for (const auto& [row, is_positive, is_tight] : region.exact(near)) {
      std::vector<Rational> entries(row.begin(), row.end());
      entries[0] -= (is_positive ? radius : -radius) * length_of(row.subspan(1));
      moved.append_multiple(entries);
      if (!is_positive) {
        negate(moved.row(moved.size() - 1));
      }
    }
    return lp::positive_rows(moved);
  });
  std::vector<Rounded> row;
  for (const Constraint& constraint : near) {
    row.assign(constraint.unit_row.begin(), constraint.unit_row.end());
    row[0] += Rounded{-radius};
    system.add(row);
  }
  return system.has_interior(ball_margin);
}

}  // namespace

Ball largest_ball(RegionPolyhedron& region) {
  if (region.box().empty()) {
    return {};
  }
  if (const std::optional<Ball> ball = region.propose_largest_ball()) {
    std::vector<Constraint> near;
    std::ranges::remove_copy_if(region.constraints(), std::back_inserter(near),
                                [&](const Constraint& constraint) {
                                  return constraint.distance(ball->centre).value > 2 * ball->radius;
                                });
    if (region.holds_ball(ball->centre, ball->radius * (1 - measure_accuracy)) &&
        !may_hold_ball(region, near, ball->radius * (1 + measure_accuracy))) {
      return *ball;
    }
  }
  return exact_largest_ball(region.box(), region.exact(region.constraints()));
}

}  // namespace dualgraph
