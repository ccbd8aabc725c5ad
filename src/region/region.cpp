#include "region/region.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cassert>
#include <cmath>

#include "dualgraph/error.hpp"

namespace dualgraph {

bool has_vertices(const Domain& domain) {
  if (!has_volumes(domain)) {
    return false;
  }
  if (domain.half_spaces.empty()) {
    return has_finite_box(domain);
  }
  const Network no_neurons({domain.inputs()});
  RegionPolyhedron whole(no_neurons, domain);
  return extent_of(whole) == Extent::bounded;
}

namespace {

/// Whether the inputs reach the network only through a few rectifiers, which can replace them.
bool has_narrow_entry(const Network& network, const Domain& domain) {
  constexpr std::size_t most_rows = 128;
  const Layer& first = network.layers().front();
  return !first.is_extremum && first.width + domain.half_spaces.size() <= most_rows &&
         make_input_chart(network, domain).roots.size() == 1;
}

}  // namespace

bool has_large_regions(const Network& network, const Domain& domain) {
  return !LocalCell::fits_in_memory(network.bits(), domain);
}

bool Region::can_find_facets(const Network& network, const Domain& domain) {
  return !has_large_regions(network, domain) ||
         (fits_in_chart(network, domain.dimension()) &&
          (!needs_elimination(network, domain) || has_narrow_entry(network, domain)));
}

InputPlanes& CellView::planes() {
  if (!planes_) {
    polytope_.emplace(planes_.emplace(polyhedron_.emplace(network_, domain_)));
  }
  if (!std::exchange(known_.planes, true)) {
    polyhedron_->follow(pattern(), decided());
  }
  return *planes_;
}

void CellView::drop_redundant_neurons() {
  if (has_few_dimensions_ && !known_.constraints) {
    planes().region().keep_only(bounding_planes());
    known_.constraints = true;
  }
}

const Chart& CellView::chart() {
  // If the chart does not fit in memory, `make_chart` throws with a message of its own.
  if (!chart_ && fits_in_chart(network_, domain_.dimension()) &&
      !Region::can_find_facets(network_, domain_)) {
    throw InputError(
        fmt::format("a network of {} neurons with such a first layer is too large for {} inputs "
                    "without bounds; give a `box`, or take a `slice`",
                    network_.bits(), domain_.dimension()));
  }
  return chart_ ? *chart_ : chart_.emplace(make_chart(network_, domain_));
}

LocalCell& CellView::local_cell() {
  return local_cell_ ? *local_cell_ : local_cell_.emplace(network_, chart());
}

RegionCell& CellView::region_cell() {
  return region_cell_ ? *region_cell_ : region_cell_.emplace(network_, chart());
}

ReplayedCell* CellView::replayed_cell() {
  if (!has_few_dimensions_ || decided() < network_.bits()) {
    return nullptr;
  }
  if (!replayed_cell_) {
    replayed_cell_ = VertexCell::can_handle(chart())
                         ? std::make_unique<ReplayedCell>(network_, domain_, chart())
                         : nullptr;
  }
  return replayed_cell_->get();
}

WalledCell& CellView::cell() {
  if (live_ != nullptr) {
    return *live_;
  }
  if (ReplayedCell* replayed = replayed_cell()) {
    replayed->enter_region(pattern());
    return *replayed;
  }
  if (is_large_region()) {
    region_cell().enter_region(pattern());
    return region_cell();
  }
  local_cell().enter_region(pattern(), decided());
  return local_cell();
}

std::span<const PlaneId> CellView::bounding_planes() {
  if (!known_.bounding_planes) {
    bounding_planes_.clear();
    std::ranges::transform(cell().walls(), std::back_inserter(bounding_planes_), &Wall::neuron);
    for (PlaneId half = planes().first_half_space(); half < planes().face(0, false); ++half) {
      bounding_planes_.push_back(half);
    }
    known_.bounding_planes = true;
  }
  return bounding_planes_;
}

RegionPolytope* CellView::polytope_at_hand() {
  if (!has_vertices_) {
    return nullptr;
  }
  // The search's chart leaves out the inputs that no neuron depends on.
  const std::optional<VertexIncidences> incidences = cell().incidences();
  if (!incidences || incidences->dimension != planes().dimension()) {
    return nullptr;
  }
  if (!std::exchange(known_.polytope, true)) {
    polytope_->assign(*incidences);
  }
  return &*polytope_;
}

RegionPolytope& CellView::polytope() {
  assert(has_few_dimensions_);
  if (!known_.polytope && polytope_at_hand() == nullptr) {
    using Reach = RegionPolytope::Reach;
    const std::span<const PlaneId> cuts = bounding_planes();
    if ((!polytope_->cut_out(cuts, Reach::near) || polytope_->has_stand_ins()) &&
        !polytope_->cut_out(cuts, Reach::beyond_all_vertices)) {
      throw Error("a pattern to be measured is no region");
    }
    known_.polytope = true;
  }
  return *polytope_;
}

Region& Region::move_to(SignView pattern) {
  assert(pattern.size() == words_for(network_.bits()));
  own_pattern_.assign(pattern.begin(), pattern.end());
  move_to({own_pattern_, network_.bits()}, nullptr);
  return *this;
}

std::vector<SignVector> Region::neighbours() {
  WalledCell& walled = cell();
  std::vector<SignVector> found;
  for (std::size_t wall = 0; wall < walled.walls().size(); ++wall) {
    if (walled.is_facet(wall)) {
      found.push_back(walled.neighbour_across(wall, pattern()));
    }
  }
  return found;
}

std::vector<SignVector> Region::neighbours(
    const std::function<bool(const SignVector&)>& is_wanted) {
  std::vector<SignVector> found;
  if (live_ == nullptr && replayed_cell() == nullptr) {
    RegionCell& screen = region_cell();
    screen.enter_region(pattern());
    for (std::size_t wall = 0; wall < screen.walls().size(); ++wall) {
      SignVector beyond = screen.neighbour_across(wall, pattern());
      if (is_wanted(beyond) && (!is_large_ || screen.is_facet(wall))) {
        found.push_back(std::move(beyond));
      }
    }
    if (is_large_ || found.empty()) {
      return found;
    }
  }
  found = neighbours();
  std::erase_if(found, std::not_fn(is_wanted));
  return found;
}

const Neighbours& Region::find_later_neighbours() {
  own_neighbours_.clear();
  for (const SignVector& neighbour : neighbours()) {
    if (std::ranges::lexicographical_compare(pattern(), neighbour)) {
      own_neighbours_.add(pattern(), neighbour);
    }
  }
  node_.neighbours = &own_neighbours_;
  return own_neighbours_;
}

std::vector<PlaneId> Region::facet_planes(const CountTests& count_tests) {
  if (has_vertices_) {
    lattice_.assign(polytope());
    const std::span<const PlaneId> found = lattice_.facets();
    return {found.begin(), found.end()};
  }
  // Each neuron is tested for being a wall, each wall for being a facet, and then the domain. A
  // large region's walls take no tests.
  const std::size_t first = is_large_region() ? 0 : decided();
  std::size_t tests = first + decided() + domain_.half_spaces.size() + 2 * domain_.dimension();
  const auto count = [&](std::size_t tested) {
    if (count_tests) {
      count_tests(tested, tests);
    }
  };
  const bool is_slow = count_tests && live_ == nullptr && !is_large_ && replayed_cell() == nullptr;
  for (std::size_t neurons = 1; is_slow && neurons < decided(); ++neurons) {
    local_cell().enter_region(pattern(), neurons);
    count(neurons);
  }
  WalledCell& walled = cell();
  const std::size_t walls = walled.walls().size();
  tests -= decided() - walls;
  std::vector<Wall> found;
  for (std::size_t wall = 0; wall < walls; ++wall) {
    if (walled.is_facet(wall)) {
      found.push_back(walled.walls()[wall]);
    }
    count(first + wall + 1);
  }
  drop_redundant_neurons();
  return facet_planes_of(
      planes(), found,
      [&](std::size_t tested, std::size_t /*tests*/) { count(first + walls + tested); },
      is_large_region() ? std::bind_front(&RegionCell::is_box_facet, &region_cell())
                        : IsBoxFacet());
}

std::vector<Facet> Region::facets(const CountTests& count_tests) {
  std::vector<Facet> all;
  for (const PlaneId plane : facet_planes(count_tests)) {
    all.push_back(facet_on(planes(), plane, Rounding::once));
  }
  return all;
}

AffinePiece Region::affine_map() {
  return (pieces_ ? *pieces_ : pieces_.emplace(network_)).of(pattern());
}

Measurer& Region::measurer() {
  drop_redundant_neurons();
  InputPlanes& moved = planes();
  return measurer_ ? *measurer_ : measurer_.emplace(moved);
}

std::vector<double> Region::interior_point() {
  return measurer().interior_point(polytope_at_hand());
}

Measures Region::measures(SliceMetric metric) {
  const Extent extent = has_vertices_ ? Extent::bounded : extent_of(polyhedron());
  const bool has_polytope = has_few_dimensions_ && extent == Extent::bounded;
  return measurer().measure(has_polytope ? &polytope() : nullptr, extent, metric);
}

}  // namespace dualgraph
