#include "region/region_cell.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "arrangement/sketch.hpp"
#include "arrangement/stable_neurons.hpp"
#include "core/rounded_arithmetic.hpp"
#include "dualgraph/error.hpp"

namespace dualgraph {
namespace {

/// Encloses a number that is the same for all multiples of a function.
lp::Bounds ratio_in(const Sketch& sketch) {
  const Rounded ratio = sketch[0] * inverse_of(sketch[1]);
  return std::isfinite(ratio.value + ratio.error)
             ? lp::Bounds{ratio.value - 2 * ratio.error, ratio.value + 2 * ratio.error}
             : lp::Bounds{-lp::infinity, lp::infinity};
}

}  // namespace

RegionCell::RegionCell(const Network& network, Chart chart)
    : network_(network),
      polyhedron_(network, std::move(chart)),
      crossing_(network, polyhedron_.chart(), hyperplanes_) {}

void RegionCell::enter_region(SignView pattern) {
  if (std::ranges::equal(signs_, pattern)) {
    return;
  }
  signs_.clear();
  walls_.clear();
  redundancy_.reset();
  if (const std::optional<std::size_t> stray = stray_bit(network_, pattern)) {
    refuse_pattern(*stray);
  }
  hyperplanes_.follow(pattern);
  crossing_.clear_from(0);
  for (std::size_t neuron = 0; neuron < network_.bits(); ++neuron) {
    const bool active = is_active(pattern, neuron);
    if (const Side side = side_of(neuron); side == Side::both) {
      walls_.push_back({neuron, active});
    } else if ((side == Side::active) != active) {
      refuse_pattern(neuron);
    }
  }
  drop_repeated_walls();
  signs_.assign(pattern.begin(), pattern.end());
}

Side RegionCell::side_of(std::size_t neuron) {
  if (const std::optional<Side> implied = crossing_.implied_side(neuron)) {
    return *implied;
  }
  const RoundedRow row = hyperplanes_.rounded(neuron);
  if (const Side side = side_on_box(polyhedron_.chart(), row); side != Side::both) {
    return side;
  }
  if (row.slopes().is_proved_nonzero()) {
    return Side::both;
  }
  if (row.is_exact_zero() || is_zero(hyperplanes_.exact(neuron))) {
    crossing_.note_vanishing(neuron, Crossing::every_facet);
    return Side::inactive;
  }
  const std::span<const Integer> exact = hyperplanes_.exact(neuron);
  if (!is_zero(exact.subspan(1))) {
    return Side::both;
  }
  return sgn(exact[0]) > 0 ? Side::active : Side::inactive;
}

// Sorting by a ratio leaves few pairs to test.
void RegionCell::drop_repeated_walls() {
  std::vector<std::pair<lp::Bounds, std::size_t>> ratios;
  ratios.reserve(walls_.size());
  for (const Wall wall : walls_) {
    ratios.emplace_back(ratio_in(sketch_of(hyperplanes_.rounded(wall.neuron))), ratios.size());
  }
  std::ranges::sort(ratios, {}, [](const auto& entry) { return entry.first.lower; });
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  for (auto one = ratios.begin(); one != ratios.end(); ++one) {
    for (auto other = one + 1; other != ratios.end() && other->first.lower <= one->first.upper;
         ++other) {
      pairs.emplace_back(std::minmax(one->second, other->second));
    }
  }
  std::ranges::sort(pairs);
  for (const auto& [earlier, later] : pairs) {
    if (!crossing_.may_touch(walls_[earlier].neuron) &&
        !crossing_.may_touch(walls_[later].neuron) && repeats(walls_[later], walls_[earlier])) {
      crossing_.note_vanishing(walls_[later].neuron, walls_[earlier].neuron);
    }
  }
  std::erase_if(walls_, [&](Wall wall) { return crossing_.may_touch(wall.neuron); });
}

bool RegionCell::repeats(Wall later, Wall earlier) {
  const Crossing::Normal outward = crossing_.outward_normal(earlier);
  if (!crossing_.vanishes_on(later.neuron, earlier.neuron, outward)) {
    return false;
  }
  if ((sgn(hyperplanes_.exact(later.neuron)[outward.column]) == outward.sign) == later.active) {
    refuse_pattern(later.neuron);
  }
  return true;
}

lp::Redundancy& RegionCell::redundancy() {
  if (!redundancy_) {
    polyhedron_.assign(walls_);
    if (!redundancy_.emplace(polyhedron_.constraints()).has_interior() &&
        !polyhedron_.has_interior_beyond({})) {
      redundancy_.reset();
      throw Error("a pattern is no region; 'verify' tells whether a graph is damaged");
    }
  }
  return *redundancy_;
}

bool RegionCell::is_facet(std::size_t wall) {
  lp::Redundancy& search = redundancy();
  const std::size_t column = polyhedron_.chart().column_of[walls_[wall].neuron];
  const auto [proof, blamed] = column != 0 ? search.beyond_bound(column, false)
                                           : search.beyond_row(polyhedron_.row_of(wall));
  if (proof != lp::Proof::none) {
    return proof == lp::Proof::has_interior;
  }
  return (blamed.empty() || !is_ruled_out(wall, blamed)) && polyhedron_.is_facet(wall);
}

/// A wall that only touches the region has a proof in which terms cancel exactly: the winner of a
/// window is positive if a loser is. `blamed` has the rows that floating point used for it.
/// Rounding them again from integers shows their exact zeros, and exact arithmetic is quick if they
/// are few.
bool RegionCell::is_ruled_out(std::size_t wall, std::span<const std::size_t> blamed) {
  constexpr std::size_t few_rows = 16;
  constexpr double margin = 0x1p-30;
  const Chart& chart = polyhedron_.chart();
  ExactRows rows{{{chart.half_spaces.numerators}}, chart.columns()};
  std::vector<std::size_t> negated_columns;
  for (std::size_t index = 0; index < walls_.size(); ++index) {
    const auto [neuron, active] = walls_[index];
    const std::size_t column = chart.column_of[neuron];
    if (column != 0 && active == (index == wall)) {
      negated_columns.push_back(column);
    } else if (column == 0 && std::ranges::count(blamed, polyhedron_.row_of(index)) > 0) {
      std::ranges::copy(hyperplanes_.exact(neuron), std::back_inserter(rows.numerators));
      if (active == (index == wall)) {
        negate(rows.row(rows.size() - 1));
      }
    }
  }
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const std::size_t column : negated_columns) {
      rows.row(row)[column] *= -1;
    }
  }
  lp::System system(chart.bounds(), rows);
  return blamed.size() <= few_rows ? !system.has_interior(margin)
                                   : system.is_refuted_in_doubles(margin);
}

std::optional<bool> RegionCell::is_box_facet(std::size_t axis, bool is_upper) {
  const std::vector<Coordinate>& coordinates = polyhedron_.chart().coordinates;
  const auto found = std::ranges::find(coordinates, std::optional(axis), &Coordinate::axis);
  if (found == coordinates.end()) {
    return true;  // No wall depends on that input.
  }
  // A coordinate with one bound starts there, whichever it is.
  const lp::Proof proof =
      redundancy().beyond_bound(found - coordinates.begin(), is_upper && found->is_bounded()).proof;
  return proof != lp::Proof::none ? std::optional(proof == lp::Proof::has_interior) : std::nullopt;
}

}  // namespace dualgraph
