#include "region/measures/witness.hpp"

#include <cmath>
#include <numeric>

#include "region/measures/exact_ball.hpp"

namespace dualgraph {

std::vector<double> interior_point(RegionPolyhedron& region) {
  std::optional<std::vector<double>> point = region.propose_centre();
  const auto is_inside = [&] { return point && region.holds_ball(*point, 0); };
  if (is_inside()) {
    return region.to_inputs(*point);
  }
  point = exact_cube_centre(region.box(), region.exact(region.constraints()));
  return is_inside() ? region.to_inputs(*point)
                     : std::vector(region.domain().inputs(), std::nan(""));
}

bool has_interior(const Domain& domain) {
  if (domain.half_spaces.empty()) {
    return true;
  }
  const Network no_neurons({domain.inputs()});
  RegionPolyhedron whole(no_neurons, domain);
  return lp::System({whole.box().begin(), whole.box().end()},
                    whole.in_varying_inputs().chart.half_spaces)
      .has_interior(lp::usual_margin);
}

std::vector<double> domain_centre(const Domain& domain) {
  if (!domain.half_spaces.empty()) {
    const Network no_neurons({domain.inputs()});
    RegionPolyhedron whole(no_neurons, domain);
    return interior_point(whole);
  }
  std::vector<double> centre(domain.inputs());
  for (std::size_t input = 0; input < centre.size(); ++input) {
    const double lower = domain.lower[input];
    const double upper = domain.upper[input];
    if (std::isfinite(lower)) {
      centre[input] =
          std::isfinite(upper) ? std::midpoint(lower, upper) : lower + 1 + std::abs(lower);
    } else if (std::isfinite(upper)) {
      centre[input] = upper - 1 - std::abs(upper);
    }
  }
  return centre;
}

}  // namespace dualgraph
