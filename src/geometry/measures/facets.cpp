// A limit of the domain is a facet if the pattern is still a region's with that limit reversed.
#include "geometry/measures/facets.hpp"

#include <cmath>
#include <limits>

#include "dualgraph/error.hpp"
#include "geometry/local_cell.hpp"
#include "geometry/witness/limits.hpp"
#include "geometry/witness/witness.hpp"

namespace dualgraph {
namespace {

bool is_region_in(const Network& network, const Domain& domain, SignView pattern) {
  try {
    return LocalCell(network, domain).enter(pattern, network.neurons());
  } catch (const InputError&) {
    return false;  // The domain has no interior.
  }
}

HalfSpace negated(HalfSpace half) {
  for (double& coefficient : half.normal) {
    coefficient = -coefficient;
  }
  half.offset = -half.offset;
  return half;
}

void add_neurons(const Network& network, const Domain& domain, SignView pattern,
                 std::vector<Facet>& facets) {
  LocalCell cell(network, domain);
  cell.enter_region(pattern, network.neurons());
  const Chart chart = make_input_chart(network, Domain::unbounded(domain.inputs()));
  Hyperplanes hyperplanes(network, chart);
  hyperplanes.follow(pattern);
  for (std::size_t wall = 0; wall < cell.walls().size(); ++wall) {
    if (cell.polyhedron().is_facet(wall)) {
      const auto [neuron, active] = cell.walls()[wall];
      const auto row = hyperplanes.rounded(neuron).values.first(chart.columns());
      const HalfSpace inactive{{row.begin() + 1, row.end()}, -row[0]};
      facets.push_back({active ? negated(inactive) : inactive, static_cast<std::int32_t>(neuron)});
    }
  }
}

/// Returns the domain without those that are no facets. Of two equal ones, the last stays.
Domain add_half_spaces(const Network& network, Domain domain, SignView pattern,
                       std::vector<Facet>& facets) {
  for (std::size_t index = 0; index < domain.half_spaces.size();) {
    Domain beyond = domain;
    beyond.half_spaces[index] = negated(domain.half_spaces[index]);
    if (is_region_in(network, beyond, pattern)) {
      facets.push_back({domain.half_spaces[index++]});
    } else {
      domain.half_spaces.erase(domain.half_spaces.begin() + index);
    }
  }
  return domain;
}

/// With many inputs most faces are facets, which a point inside shows when it is moved onto them.
void add_box_faces(const Network& network, const Domain& domain, SignView pattern,
                   std::vector<Facet>& facets) {
  std::vector<double> witness(domain.inputs());
  WitnessFinder(network, domain).find(pattern, witness);
  std::vector<std::size_t> varying = positions(domain.inputs());
  std::erase_if(varying, [&](std::size_t input) { return domain.is_fixed(input); });
  std::vector<double> inside;
  for (const std::size_t input : varying) {
    inside.push_back(witness[input]);
  }
  RegionLimits limits(network, domain);
  limits.follow(pattern);
  const auto add_if_facet = [&](std::size_t axis, double bound, double outward) {
    const std::size_t input = varying[axis];
    std::vector<double> on_face = inside;
    on_face[axis] = bound;
    Domain beyond = domain;
    const double far = outward * std::numeric_limits<double>::infinity();
    beyond.lower[input] = std::min(bound, far);
    beyond.upper[input] = std::max(bound, far);
    if (std::isfinite(bound) && ((!std::isnan(inside[axis]) && limits.satisfies_rows(on_face)) ||
                                 is_region_in(network, beyond, pattern))) {
      facets.push_back({{std::vector<double>(domain.inputs()), outward * bound}});
      facets.back().half_space.normal[input] = outward;
    }
  };
  for (std::size_t axis = 0; axis < varying.size(); ++axis) {
    add_if_facet(axis, domain.lower[varying[axis]], -1);
    add_if_facet(axis, domain.upper[varying[axis]], 1);
  }
}

}  // namespace

std::vector<Facet> facets_of(const Network& network, const Domain& domain, SignView pattern) {
  std::vector<Facet> facets;
  add_neurons(network, domain, pattern, facets);
  add_box_faces(network, add_half_spaces(network, domain, pattern, facets), pattern, facets);
  return facets;
}

}  // namespace dualgraph
