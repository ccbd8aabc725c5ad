#include "region/boundary/decisions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "dualgraph/error.hpp"
#include "lp/exact_rows.hpp"
#include "network/face_name.hpp"

namespace dualgraph {
namespace {

/// Adds the two layers to a network that ends in its scores.
Network with_leads(Network network) {
  const std::size_t classes = network.outputs();
  if (classes > DecisionFinder::most_classes) {
    throw InputError(fmt::format("the decision boundary of {} classes is above the limit of {}",
                                 classes, DecisionFinder::most_classes));
  }
  const std::size_t scores = network.nodes().size() - 1;
  const std::size_t chosen = network.add_rectifier("choice of the leader");
  const SparseMap sum{classes, {0, classes}, positions(classes), std::vector(classes, 1.0)};
  const std::size_t leader = network.add({"leader", {1}, Affine{{{chosen, sum}}, {0}, {}}});
  SparseMap each = SparseMap::diagonal(std::vector(classes, 1.0));
  each.row_starts.insert(each.row_starts.begin(), 0);
  const SparseMap less{1, each.row_starts, std::vector<std::size_t>(classes),
                       std::vector(classes, -1.0)};
  network.add({"leads",
               {classes + 1},
               Affine{{{scores, each}, {leader, less}}, std::vector<double>(classes + 1), {}}});
  network.add_rectifier("classes ahead of the leader");
  return network;
}

Chart checked_chart(const Network& network, const Domain& domain, std::size_t walls) {
  if (!LocalCell::fits_in_memory(walls, domain)) {
    throw InputError(fmt::format(
        "the decision boundary of {} neurons in {} dimensions is above the limit "
        "(neurons squared times dimensions: 2^28); take a `slice`, or fix inputs with `box`",
        walls, domain.dimension()));
  }
  return make_chart(network, domain);
}

/// Whether a function is proved to be negative all over the orthant of the chart that `signs`
/// picks.
bool is_negative_all_over(RoundedRow row, const Chart& chart, SignView signs) {
  double rise = row.errors[0];
  for (std::size_t column = 1; column < chart.columns(); ++column) {
    const Coordinate& coordinate = chart.coordinates[column];
    const bool is_reversed =
        coordinate.neuron != Coordinate::no_neuron && !is_active(signs, coordinate.neuron);
    const double slope = (is_reversed ? -1 : 1) * row.values[column] + row.errors[column];
    if (!std::isfinite(slope) || (slope > 0 && !coordinate.is_bounded())) {
      return false;
    }
    rise += std::max(slope, 0.0);
  }
  return std::isfinite(row.values[0]) && rise * (1 + sum_error(chart.columns())) < -row.values[0];
}

/// Takes a multiple of `pivot` from a multiple of `row`, so that it is zero where that starts.
std::vector<Integer> eliminated(std::span<const Integer> row, std::span<const Integer> pivot) {
  std::vector<Integer> rest(row.begin(), row.end());
  const std::size_t first =
      std::ranges::find_if(pivot, [](const Integer& entry) { return sgn(entry) != 0; }) -
      pivot.begin();
  for (std::size_t column = 0; first < pivot.size() && column < rest.size(); ++column) {
    rest[column] = row[column] * pivot[first] - pivot[column] * row[first];
  }
  return rest;
}

SignVector first_bits(SignView signs, std::size_t count) {
  SignVector kept(signs.begin(), signs.begin() + words_for(count));
  clear_from(kept, count);
  return kept;
}

}  // namespace

Network with_scores(Network network, Winner winner) {
  const std::size_t output = network.nodes().size() - 1;
  const std::size_t classes = classes_of(network);
  SparseMap scores = SparseMap::diagonal(std::vector(network.outputs(), sign_of(winner)));
  if (network.outputs() == 1) {
    scores.row_starts.insert(scores.row_starts.begin(), 0);
  }
  if (network.layers().empty()) {
    // The first layer's neurons may become coordinates, so the added layers must not be the first.
    network.add({"constant", {1}, Affine{{}, {-1}, {}}});
    network.add_rectifier("never active");
  }
  network.add({"scores", {classes}, Affine{{{output, scores}}, std::vector<double>(classes), {}}});
  return network;
}

bool DecisionFinder::can_handle(const Network& network, const Domain& domain) {
  return classes_of(network) <= most_classes &&
         LocalCell::fits_in_memory(network.bits() + classes_of(network), domain);
}

DecisionFinder::DecisionFinder(const Network& network, const Domain& domain, Winner winner)
    : hidden_(network.bits()),
      classes_(classes_of(network)),
      network_(with_leads(with_scores(network, winner))),
      first_choice_(network_.layers().back().first_neuron - classes_),
      blank_(first_choice_ + classes_),
      cell_(network_, checked_chart(network_, domain, hidden_ + classes_)) {}

// The cells of the winners tile a convex region, so crossing their walls reaches them all.
RegionDecisions DecisionFinder::analyse(SignView pattern, Detail detail) {
  enter_any_winner(pattern);
  RegionDecisions found{{static_cast<std::int32_t>(leader_)}, shares_region(), {}};
  cross_walls(detail, found);
  for (std::size_t next = 1; next < found.winners.size(); ++next) {
    leader_ = found.winners[next];
    if (enter_leader(pattern)) {
      throw Error("a class wins beyond a wall, but has no cell there");
    }
    cross_walls(detail, found);
  }
  std::ranges::sort(found.winners);
  return found;
}

bool DecisionFinder::is_on_boundary(SignView pattern) {
  if (leads_all_over_domain(pattern)) {
    return false;
  }
  enter_any_winner(pattern);
  return shares_region() ||
         std::ranges::any_of(positions(cell_.walls().size()), [&](std::size_t wall) {
           return other_winner_beyond(wall).has_value();
         });
}

/// Whether the leader leaves a part of the region to another class.
bool DecisionFinder::shares_region() const {
  return !cell_.walls().empty() && is_tie(cell_.walls().back());
}

SignVector DecisionFinder::with_leader(SignView pattern, std::size_t leader) const {
  SignVector signs(pattern.begin(), pattern.end());
  signs.resize(words_for(network_.bits()));
  set_active(signs, first_choice_ + leader, true);
  return signs;
}

/// Extends the region's affine map to the whole domain. Far from the boundary, that spares all
/// linear programs.
bool DecisionFinder::leads_all_over_domain(SignView pattern) {
  Hyperplanes& hyperplanes = cell_.polyhedron().hyperplanes();
  hyperplanes.follow(with_leader(pattern, leader_));
  return std::ranges::all_of(positions(classes_), [&](std::size_t rival) {
    return rival == leader_ || is_negative_all_over(hyperplanes.rounded(lead_of(rival)),
                                                    cell_.polyhedron().chart(), pattern);
  });
}

/// The class that leaves one leader no room is the next to try, so few are tried.
void DecisionFinder::enter_any_winner(SignView pattern) {
  cell_.enter_region(pattern, first_choice_);
  std::vector<bool> has_lost(classes_);
  while (const std::optional<std::size_t> rival = enter_leader(pattern)) {
    has_lost[leader_] = true;
    leader_ = has_lost[*rival] ? std::ranges::find(has_lost, false) - has_lost.begin() : *rival;
    if (leader_ == classes_) {
      throw Error("no class wins in a region");
    }
  }
}

/// Narrows the cell to where the leader wins, or returns the class that left nothing of that.
std::optional<std::size_t> DecisionFinder::enter_leader(SignView pattern) {
  Polyhedron& polyhedron = cell_.polyhedron();
  cell_.rewind(first_choice_);
  polyhedron.hyperplanes().follow(with_leader(pattern, leader_));
  // The polyhedron remembers the neuron that it tested last, whose meaning changes with the leader.
  polyhedron.test({blank_, true});
  for (std::size_t rival = 0; rival < classes_; ++rival) {
    const Wall behind{lead_of(rival), false};
    // `narrow` lets a tie pass, but a tie goes to the lower class.
    if ((rival < leader_ && polyhedron.test(behind) != lp::Proof::has_interior) ||
        (rival != leader_ && !cell_.narrow(behind))) {
      return rival;
    }
  }
  facets_.assign(cell_.walls().size(), std::nullopt);
  sketches_.clear();
  return std::nullopt;
}

bool DecisionFinder::is_facet(std::size_t wall) {
  if (!facets_[wall]) {
    facets_[wall] = cell_.is_facet(wall);
  }
  return *facets_[wall];
}

// Of the classes that tie all over a facet, the one that rises fastest wins beyond it.
std::optional<DecisionFinder::Beyond> DecisionFinder::other_winner_beyond(std::size_t wall) {
  Crossing& crossing = cell_.crossing();
  const Wall facet = cell_.walls()[wall];
  const Crossing::Normal outward = crossing.outward_normal(facet);
  std::vector<std::size_t> tied = positions(classes_);
  std::erase_if(tied, [&](std::size_t rival) {
    const std::size_t lead = lead_of(rival);
    return rival != leader_ && lead != facet.neuron &&
           !(crossing.may_touch(lead) && crossing.vanishes_on(lead, facet.neuron, outward));
  });
  if (tied.size() == 1 || !is_facet(wall)) {
    return std::nullopt;
  }
  Beyond beyond{tied.front(), first_bits(cell_.signs(), hidden_)};
  if (!is_tie(facet)) {
    beyond.region =
        first_bits(cell_.neighbour_across(wall, with_leader(beyond.region, leader_)), hidden_);
  }
  for (const std::size_t rival : std::span(tied).subspan(1)) {
    if (crossing.is_active_across(lead_of(rival), outward,
                                  with_leader(beyond.region, beyond.winner))) {
      beyond.winner = rival;
    }
  }
  return beyond.winner != leader_ ? std::optional(std::move(beyond)) : std::nullopt;
}

/// Adds the winners and the pieces that are found across the walls of the leader's cell.
void DecisionFinder::cross_walls(Detail detail, RegionDecisions& found) {
  for (std::size_t wall = 0; wall < cell_.walls().size(); ++wall) {
    const bool is_inside = is_tie(cell_.walls()[wall]);
    const bool matters = is_inside || detail == Detail::pieces || !found.is_on_boundary;
    if (std::optional<Beyond> beyond = matters ? other_winner_beyond(wall) : std::nullopt) {
      const auto winner = static_cast<std::int32_t>(beyond->winner);
      found.is_on_boundary = true;
      if (is_inside && std::ranges::count(found.winners, winner) == 0) {
        found.winners.push_back(winner);
      }
      if (beyond->winner > leader_ && detail == Detail::pieces) {
        const auto leader = static_cast<std::int32_t>(leader_);
        const std::size_t neuron = cell_.walls()[wall].neuron;
        found.pieces.insert(
            std::ranges::upper_bound(found.pieces, leader, {}, &BoundaryPiece::lower_class),
            {leader, winner, std::move(beyond->region), ridges_of(wall),
             is_inside ? hidden_ + neuron - lead_of(0) : neuron});
      }
    }
  }
}

// Two facets meet in a ridge if the cell still has an interior when they are reversed, along with
// every wall that is zero wherever both are.
std::vector<Word> DecisionFinder::ridges_of(std::size_t facet) {
  std::vector<Word> names;
  const std::vector walls(cell_.walls().begin(), cell_.walls().end());
  for (std::size_t other = 0; other < walls.size() && cell_.polyhedron().chart().dimension() > 1;
       ++other) {
    if (other == facet || !is_facet(other)) {
      continue;
    }
    const auto vanishes = [&](std::size_t neuron) {
      return vanishes_on_both(neuron, walls[facet].neuron, walls[other].neuron);
    };
    std::vector<std::size_t> reversed = positions(walls.size());
    std::erase_if(reversed, [&](std::size_t wall) { return !vanishes(walls[wall].neuron); });
    if (!cell_.polyhedron().has_interior_beyond(reversed)) {
      continue;
    }
    SignVector positive = first_bits(cell_.signs(), hidden_);
    SignVector zero(positive.size());
    for (std::size_t neuron = 0; neuron < hidden_; ++neuron) {
      set_active(zero, neuron, cell_.crossing().may_touch(neuron) && vanishes(neuron));
    }
    for (const std::size_t wall : reversed) {
      if (walls[wall].neuron < hidden_) {
        set_active(zero, walls[wall].neuron, true);
      }
    }
    SignVector tied(words_for(classes_));
    for (std::size_t rival = 0; rival < classes_; ++rival) {
      set_active(tied, rival, rival == leader_ || vanishes(lead_of(rival)));
    }
    name_face(network_, positive, zero);
    names.insert(names.end(), positive.begin(), positive.end());
    names.insert(names.end(), zero.begin(), zero.end());
    names.insert(names.end(), tied.begin(), tied.end());
  }
  return names;
}

bool DecisionFinder::vanishes_on_both(std::size_t neuron, std::size_t first, std::size_t second) {
  if (neuron == first || neuron == second) {
    return true;
  }
  if (are_proved_independent(sketch(first), sketch(second), sketch(neuron))) {
    return false;
  }
  Hyperplanes& hyperplanes = cell_.polyhedron().hyperplanes();
  if (hyperplanes.rounded(neuron).is_exact_zero()) {
    return true;
  }
  const auto pivot = hyperplanes.exact(first);
  return is_zero(eliminated(eliminated(hyperplanes.exact(neuron), pivot),
                            eliminated(hyperplanes.exact(second), pivot)));
}

const Sketch& DecisionFinder::sketch(std::size_t neuron) {
  sketches_.resize(network_.bits());
  if (!sketches_[neuron]) {
    sketches_[neuron] = sketch_of(cell_.polyhedron().hyperplanes().rounded(neuron));
  }
  return *sketches_[neuron];
}

}  // namespace dualgraph
