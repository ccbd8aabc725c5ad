#include "region/path_search.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <queue>
#include <tuple>

#include "arrangement/sketch.hpp"
#include "core/rounded_arithmetic.hpp"
#include "region/measures/witness.hpp"

namespace dualgraph {
namespace {

constexpr std::size_t most_known_words = std::size_t{1} << 22;

/// For a neuron of the first layer, from two columns of its source.
Sketch sketch_of_neuron(const Network& network, const RoundedRows& source, std::size_t neuron) {
  const Layer& layer = network.layers().front();
  if (!layer.is_extremum) {
    return {source.row(neuron)[0], source.row(neuron)[1]};
  }
  const auto [left, right] = network.choice(layer, network.unit_of(neuron)).operands(neuron, 0);
  return {source.row(left)[0] - source.row(right)[0], source.row(left)[1] - source.row(right)[1]};
}

/// A path must cross every hyperplane of the first layer that separates its ends, and a step
/// crosses only one. Two that rounding cannot tell apart count as one, which only weakens the
/// bound.
SignVector distinct_first_hyperplanes(const Network& network, const Domain& domain) {
  SignVector counted(words_for(network.bits()));
  if (network.layers().empty() || network.layers().front().is_many_way) {
    return counted;
  }
  // The values at one point and along one direction, both arbitrary, are a sketch.
  RoundedMaps maps(network, 2);
  RoundedRows& inputs = maps.rows(0) = RoundedRows(network.inputs(), 2);
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const bool is_fixed = domain.is_fixed(input);
    inputs.set(input, 0,
               {is_fixed ? domain.lower[input] : irregular_factor(2 * input), error_floor});
    inputs.set(input, 1, {is_fixed ? 0 : irregular_factor(2 * input + 1), error_floor});
  }
  const Layer& layer = network.layers().front();
  for (std::size_t node = 1; node < layer.node; ++node) {
    maps.evaluate(node, counted);
  }
  std::vector<Sketch> distinct;
  for (std::size_t neuron = 0; neuron < layer.width; ++neuron) {
    const Sketch sketch = sketch_of_neuron(network, maps.rows(layer.source), neuron);
    if (sketch[1].is_proved_nonzero() && std::ranges::all_of(distinct, [&](const Sketch& other) {
          return are_proved_independent(sketch, other);
        })) {
      distinct.push_back(sketch);
      set_active(counted, neuron, true);
    }
  }
  return counted;
}

/// Finding the facets takes time about neurons squared times dimensions.
std::size_t cost_of_region_in(const Network& network, const Domain& domain) {
  constexpr double work_per_unit = 0x1p21;
  const auto neurons = static_cast<double>(network.bits());
  return has_large_regions(network, domain)
             ? static_cast<std::size_t>(neurons * neurons *
                                        static_cast<double>(domain.dimension()) / work_per_unit)
             : 1;
}

std::size_t least_steps(SignView from, SignView to, SignView counted) {
  std::size_t differences = 0;
  for (std::size_t word = 0; word < counted.size(); ++word) {
    differences += std::popcount((from[word] ^ to[word]) & counted[word]);
  }
  return std::max<std::size_t>(differences, std::ranges::equal(from, to) ? 0 : 1);
}

bool is_shared_facet(SignView from, SignView to) {
  return hamming_distance(from, to) > 1;
}

struct Visit {
  std::size_t steps;
  const SignVector* before;
};

using Visits = std::map<SignVector, Visit>;

std::vector<SignVector> way_to(const SignVector& end, const Visits& visits) {
  std::vector<SignVector> regions;
  for (const SignVector* region = &end; region != nullptr; region = visits.at(*region).before) {
    regions.push_back(*region);
  }
  std::ranges::reverse(regions);
  return regions;
}

}  // namespace

PathFinder::PathFinder(const Network& network, const Domain& domain, PathEffort effort)
    : network_(network),
      domain_(domain),
      effort_(effort),
      can_search_(Region::can_find_facets(network, domain)),
      cost_of_region_(cost_of_region_in(network, domain)),
      centre_(domain_centre(domain)),
      locator_(network, domain, centre_),
      walk_(network, domain, centre_),
      first_hyperplanes_(distinct_first_hyperplanes(network, domain)),
      region_(network, domain) {}

std::vector<SignVector> PathFinder::follow_segment(std::span<const double> from,
                                                   std::span<const double> to) {
  SignVector start(words_for(network_.bits()));
  SignVector goal = start;
  locator_.locate(from, start);
  locator_.locate(to, goal);
  return walk_.regions_between({from, start}, {to, goal});
}

BoundedPath PathFinder::find(std::span<const double> from, std::span<const double> to) {
  return shorten(follow_segment(from, to));
}

// A step from the point towards the middle of the region mostly ends inside it. Otherwise the way
// goes on from region to region.
std::optional<BoundedPath> PathFinder::find_to_region(std::span<const double> from,
                                                      std::span<const double> near,
                                                      const SignVector& goal) {
  constexpr double step = 0x1p-20;
  std::vector<SignVector> regions = follow_segment(from, from);
  if (regions.back() != goal) {
    std::vector<double> end = interior_point(region_.move_to(goal).planes().region());
    std::ranges::transform(near, end, end.begin(),
                           [](double own, double middle) { return std::lerp(own, middle, step); });
    if (is_well_inside(end, domain_)) {
      regions = follow_segment(from, end);
    }
  }
  if (regions.back() != goal) {
    if (!can_search_) {
      return std::nullopt;
    }
    const std::vector<SignVector> rest = any_way(regions.back(), goal);
    regions.insert(regions.end(), rest.begin() + 1, rest.end());
  }
  return shorten(std::move(regions));
}

/// Finds some path by greedy search, which always expands the region that differs from the goal in
/// the fewest bits.
std::vector<SignVector> PathFinder::any_way(const SignVector& start, const SignVector& goal) {
  Visits visits{{start, {0, nullptr}}};
  std::multimap<std::size_t, const SignVector*> open{{0, &visits.begin()->first}};
  while (!visits.contains(goal)) {
    assert(!open.empty());
    const SignVector* region = open.extract(open.begin()).mapped();
    for (const SignVector& neighbour : neighbours_of(*region)) {
      if (const auto [place, is_new] = visits.emplace(neighbour, Visit{0, region}); is_new) {
        open.emplace(hamming_distance(neighbour, goal), &place->first);
      }
    }
  }
  return way_to(goal, visits);
}

BoundedPath PathFinder::shorten(std::vector<SignVector> regions) {
  const SignVector start = regions.front();
  const SignVector goal = regions.back();
  BoundedPath path{std::move(regions), least_steps(start, goal, first_hyperplanes_),
                   hamming_distance(start, goal)};
  budget_left_ = can_search_ ? effort_.budget / cost_of_region_ : 0;
  // A shorter path has about that many regions, and large ones are too slow to search in vain.
  if (cost_of_region_ > 1 && budget_left_ < path.hamming) {
    budget_left_ = 0;
  }
  // In a window of three or more, a change of the winner often changes two bits.
  has_met_shared_facet_ =
      has_many_way_layer(network_) ||
      std::ranges::adjacent_find(path.regions, is_shared_facet) != path.regions.end();
  const std::size_t likely_lower = search(path, SignVector(start.size(), ~Word{0}));
  if (effort_.proves || has_met_shared_facet_) {
    path.lower = search(path, first_hyperplanes_);
  }
  if (path.lower == path.upper()) {
    path.proven = Proven::yes;
  } else if (likely_lower == path.upper() && !has_met_shared_facet_) {
    path.proven = Proven::unless_facets_are_shared;
  }
  return path;
}

std::size_t PathFinder::search(BoundedPath& path, SignView counted) {
  const SignVector goal = path.regions.back();
  Visits visits;
  // By the least length of a path through the region, then by what is left, then by arrival.
  using Entry = std::tuple<std::size_t, std::size_t, std::size_t, const SignVector*>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
  std::size_t arrivals = 0;
  const auto reach = [&](const SignVector& region, Visit visit) {
    const auto [place, is_new] = visits.emplace(region, visit);
    if (is_new || visit.steps < place->second.steps) {
      place->second = visit;
      const std::size_t left = least_steps(region, goal, counted);
      open.emplace(visit.steps + left, left, arrivals++, &place->first);
    }
  };
  reach(path.regions.front(), {0, nullptr});
  while (!open.empty() && std::get<0>(open.top()) < path.upper()) {
    const auto [bound, left, arrival, region] = open.top();
    open.pop();
    if (left == 0) {
      path.regions = way_to(*region, visits);
    } else if (visits.at(*region).steps == bound - left) {
      if (budget_left_ == 0) {
        return bound;
      }
      --budget_left_;
      for (const SignVector& neighbour : neighbours_of(*region)) {
        has_met_shared_facet_ = has_met_shared_facet_ || is_shared_facet(*region, neighbour);
        reach(neighbour, {bound - left + 1, region});
      }
    }
  }
  return path.upper();
}

const std::vector<SignVector>& PathFinder::neighbours_of(const SignVector& region) {
  if (const auto found = known_.find(region); found != known_.end()) {
    return found->second;
  }
  if (known_words_ > most_known_words) {
    known_.clear();
    known_words_ = 0;
  }
  const std::vector<SignVector>& neighbours = known_[region] = region_.move_to(region).neighbours();
  known_words_ += neighbours.size() * (region.size() + 4);
  return neighbours;
}

}  // namespace dualgraph
