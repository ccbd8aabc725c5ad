#include "region/boundary/boundary_probe.hpp"

#include <algorithm>
#include <cmath>

#include "dualgraph/error.hpp"

namespace dualgraph {
namespace {

/// Whether a function is proved to have that sign all over the orthant of the chart that `signs`
/// picks.
bool has_sign_all_over(RoundedRow row, double sign, const Chart& chart, SignView signs) {
  double fall = row.errors[0];
  for (std::size_t column = 1; column < chart.columns(); ++column) {
    const Coordinate& coordinate = chart.coordinates[column];
    const bool is_reversed =
        coordinate.neuron != Coordinate::no_neuron && !is_active(signs, coordinate.neuron);
    const double slope = (is_reversed ? sign : -sign) * row.values[column] + row.errors[column];
    if (!std::isfinite(slope) || (slope > 0 && !coordinate.is_bounded())) {
      return false;
    }
    fall += std::max(slope, 0.0);
  }
  return std::isfinite(row.values[0]) &&
         fall * (1 + sum_error(chart.columns())) < sign * row.values[0];
}

}  // namespace

bool BoundaryProbe::can_handle(const Network& network, const Domain& domain) {
  return classes_of(network) <= Classifier::most_classes &&
         LocalCell::fits_in_memory(network.bits() + classes_of(network), domain);
}

BoundaryProbe::BoundaryProbe(const Network& network, const Domain& domain, Winner winner)
    : classifier_(network, domain, winner),
      cell_(classifier_.network(), make_chart(classifier_.network(), domain)) {}

bool BoundaryProbe::is_on_boundary(SignView region) {
  SignVector part(region.begin(), region.end());
  part.resize(cell_.signs().size());
  classifier_.decision().set_winner(part, leader_);
  if (leads_all_over_domain(part)) {
    return false;
  }
  cell_.enter_region(part, classifier_.region_bits());
  enter_any_winner();
  finder_.enter(cell_, cell_.signs());
  return finder_.is_on_boundary();
}

/// Extends the region's affine map to the whole domain. Far from the boundary, that spares all
/// linear programs.
bool BoundaryProbe::leads_all_over_domain(SignView part) {
  Hyperplanes& hyperplanes = cell_.polyhedron().hyperplanes();
  hyperplanes.follow(part);
  const std::vector ties = positions(classifier_.classes() - 1, classifier_.region_bits());
  return std::ranges::all_of(ties, [&](std::size_t tie) {
    return has_sign_all_over(hyperplanes.rounded(tie), is_active(part, tie) ? 1 : -1,
                             cell_.polyhedron().chart(), part);
  });
}

/// If a class wins nowhere in the region, the rival that beat it is tried next, so few are tried.
void BoundaryProbe::enter_any_winner() {
  std::vector<bool> has_lost(classifier_.classes());
  while (const auto rival = cell_.enter_winner(classifier_.decision(), leader_)) {
    has_lost[leader_] = true;
    leader_ = has_lost[*rival] ? std::ranges::find(has_lost, false) - has_lost.begin() : *rival;
    if (leader_ == has_lost.size()) {
      throw Error("no class wins in a region");
    }
  }
}

}  // namespace dualgraph
