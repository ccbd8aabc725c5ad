#include "geometry/walls.hpp"

#include "dualgraph/error.hpp"

namespace dualgraph {
namespace {

void load_half_spaces(const Chart& chart, std::vector<ExactConstraint>& constraints) {
  constraints.clear();
  for (std::size_t index = 0; index < chart.half_spaces.size(); ++index) {
    constraints.push_back({chart.half_spaces.row(index)});
  }
}

}  // namespace

ExactPolyhedron::ExactPolyhedron(const Network& network, const Chart& chart,
                                 Hyperplanes& hyperplanes)
    : chart_(chart), hyperplanes_(hyperplanes), column_of_(network.neurons()), lp_(chart) {
  for (std::size_t column = 1; column < chart.columns(); ++column) {
    if (chart.coordinates[column].neuron != Coordinate::no_neuron) {
      column_of_[chart.coordinates[column].neuron] = column;
    }
  }
}

void ExactPolyhedron::load(std::span<const Wall> walls) {
  load_half_spaces(chart_, constraints);
  columns.assign(chart_.columns(), {});
  for (const auto [neuron, active] : walls) {
    if (column_of_[neuron] != 0) {
      columns[column_of_[neuron]].is_positive = active;
    } else {
      constraints.push_back({hyperplanes_.exact(neuron), active});
    }
  }
}

void check_interior(const Chart& chart) {
  std::vector<ExactConstraint> constraints;
  load_half_spaces(chart, constraints);
  if (!ExactLp(chart).has_interior(constraints, std::vector<ExactColumn>(chart.columns()))) {
    throw InputError(
        "the domain is empty or flat: no point is strictly inside all its half-spaces (to fix an "
        "input, give it equal bounds)");
  }
}

}  // namespace dualgraph
