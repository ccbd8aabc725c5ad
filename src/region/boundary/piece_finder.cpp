#include "region/boundary/piece_finder.hpp"

#include <algorithm>
#include <bit>

#include "lp/exact_rows.hpp"

namespace dualgraph {
namespace {

/// Takes a multiple of `pivot` from a multiple of `row`, so that the result is zero in the first
/// column in which `pivot` is not.
std::vector<Integer> eliminated(std::span<const Integer> row, std::span<const Integer> pivot) {
  std::vector<Integer> rest(row.begin(), row.end());
  const std::size_t first = first_nonzero(pivot);
  for (std::size_t column = 0; first < pivot.size() && column < rest.size(); ++column) {
    rest[column] = row[column] * pivot[first] - pivot[column] * row[first];
  }
  return rest;
}

}  // namespace

PieceFinder::PieceFinder(const Classifier& classifier)
    : classifier_(classifier),
      decision_(classifier.decision()),
      part_bits_(classifier.network().bits()),
      wall_bits_(std::bit_width(part_bits_)),
      sketches_(part_bits_) {}

SignVector PieceFinder::key(SignView part, std::size_t wall) const {
  SignVector bits(words_for(key_bits()));
  std::ranges::copy(part, bits.begin());
  for (std::size_t digit = 0; digit < wall_bits_; ++digit) {
    set_active(bits, key_bits() - 1 - digit, (wall >> digit & 1U) != 0);
  }
  return bits;
}

bool PieceFinder::is_facet(std::size_t wall) {
  if (!facets_[wall]) {
    facets_[wall] = cell_->is_facet(wall);
  }
  return *facets_[wall];
}

// The class changes across a wall of the region only if a tie is zero there too.
std::span<const Piece> PieceFinder::enter(CellWithRidges& cell, SignView part) {
  cell_ = &cell;
  pattern_ = part;
  pieces_.clear();
  const std::span<const Wall> walls = cell_->walls();
  is_on_boundary_ = !walls.empty() && is_tie(walls.back().neuron);
  bool has_touching_tie = false;
  for (std::size_t tie = decision_.first_neuron; tie < part_bits_; ++tie) {
    has_touching_tie = has_touching_tie || cell_->crossing().may_touch(tie);
  }
  if (!is_on_boundary_ && !has_touching_tie) {
    return pieces_;
  }
  class_ = classifier_.class_of(pattern_);
  facets_.assign(walls.size(), std::nullopt);
  for (std::size_t wall = 0; wall < walls.size(); ++wall) {
    const auto [neuron, active] = walls[wall];
    if (has_touching_tie ? is_facet(wall) : is_tie(neuron) && !active && is_facet(wall)) {
      const SignView beyond = cell_->crossing().neighbour(neuron, pattern_);
      const std::size_t other = classifier_.class_of(beyond);
      is_on_boundary_ = is_on_boundary_ || other != class_;
      if (other > class_) {
        pieces_.push_back(
            {wall, static_cast<PlaneId>(neuron), other, {beyond.begin(), beyond.end()}});
      }
    }
  }
  candidates_.clear();
  ridges_of_ties_.clear();
  return pieces_;
}

/// An implied neuron of a hidden layer is zero only along with another, so it needs no test.
void PieceFinder::list_candidates() {
  Hyperplanes& hyperplanes = cell_->crossing().hyperplanes();
  if (!sketcher_) {
    sketcher_.emplace(cell_->crossing().chart());
  }
  const std::optional<VertexIncidences> incidences = cell_->incidences();
  const bool has_contacts = !incidences || incidences->may_have_contacts;
  for (std::size_t neuron = has_contacts ? 0 : decision_.first_neuron; neuron < part_bits_;
       ++neuron) {
    if (is_tie(neuron) || !hyperplanes.implied_sign(neuron).has_value()) {
      candidates_.push_back(neuron);
      sketches_[neuron] = sketcher_->of(hyperplanes.rounded(neuron));
    }
  }
  for (std::size_t wall = 0; !has_contacts && wall < facets_.size(); ++wall) {
    const std::size_t neuron = cell_->walls()[wall].neuron;
    if (!is_tie(neuron) && is_facet(wall)) {
      sketches_[neuron] = sketcher_->of(hyperplanes.rounded(neuron));
    }
  }
  ridges_of_ties_.resize(facets_.size() * facets_.size());
}

bool PieceFinder::is_zero_on_both(std::size_t neuron, std::size_t first, std::size_t second) {
  Hyperplanes& hyperplanes = cell_->crossing().hyperplanes();
  if (hyperplanes.rounded(neuron).is_exact_zero()) {
    return true;
  }
  const auto pivot = hyperplanes.exact(first);
  return is_zero(eliminated(eliminated(hyperplanes.exact(neuron), pivot),
                            eliminated(hyperplanes.exact(second), pivot)));
}

void PieceFinder::list_zeros(std::size_t first, std::size_t second) {
  zeros_.clear();
  const SketchedPair pair(sketches_[first], sketches_[second]);
  for (const std::size_t neuron : candidates_) {
    if (!pair.is_proved_independent_of(sketches_[neuron]) && neuron != first && neuron != second &&
        is_zero_on_both(neuron, first, second)) {
      zeros_.push_back(neuron);
    }
  }
}

/// Whether the piece is a tie that crosses one facet of its region, or meets two other ties.
bool PieceFinder::is_simple_ridge(const Piece& piece, Wall other) {
  Crossing& crossing = cell_->crossing();
  return is_tie(piece.plane) && std::ranges::all_of(zeros_, [&](std::size_t neuron) {
           return !is_tie(neuron) &&
                  (crossing.hyperplanes().rounded(neuron).is_exact_zero() ||
                   (!is_tie(other.neuron) &&
                    crossing.vanishes_on(neuron, other.neuron, crossing.outward_normal(other))));
         });
}

bool PieceFinder::meets_in_ridge(const Piece& piece, std::size_t wall) {
  if (zeros_.empty()) {
    return is_facet(wall) && cell_->meet_in_ridge(std::array{piece.wall, wall});
  }
  std::vector reversed{piece.wall, wall};
  for (std::size_t third = 0; third < facets_.size(); ++third) {
    if (std::ranges::binary_search(zeros_, cell_->walls()[third].neuron)) {
      reversed.push_back(third);
    }
  }
  return is_facet(wall) && cell_->meet_in_ridge(reversed);
}

void PieceFinder::add_if_later(SignView part, std::size_t wall) {
  if (const SignVector other = key(part, wall); own_key_ < other) {
    adjoining_.add(own_key_, other);
  }
}

/// The same tie goes on in the next region. Only the earlier of the two regions tests whether the
/// piece reaches their common facet.
void PieceFinder::adjoin_across_wall(const Piece& piece, std::size_t wall) {
  const SignView beyond = cell_->crossing().neighbour(cell_->walls()[wall].neuron, pattern_);
  if (std::ranges::lexicographical_compare(pattern_, beyond) && meets_in_ridge(piece, wall)) {
    add_if_later(beyond, piece.plane);
  }
}

/// Three classes meet, and so do the three pieces between them, of which the lowest class has two.
void PieceFinder::adjoin_across_tie(const Piece& piece, std::size_t wall) {
  const auto [neuron, is_lower] = cell_->walls()[wall];
  if (is_lower) {
    return;
  }
  const auto [first, second] = std::minmax(piece.wall, wall);
  std::optional<bool>& meet = ridges_of_ties_[first * facets_.size() + second];
  if (!meet) {
    meet = meets_in_ridge(piece, wall);
  }
  if (*meet) {
    add_if_later(pattern_, neuron);
    SignVector middle(pattern_.begin(), pattern_.end());
    decision_.set_winner(middle, decision_.rival(cell_->walls()[first].neuron, class_));
    add_if_later(middle, cell_->walls()[second].neuron);
  }
}

void PieceFinder::adjoin_around(const Piece& piece, std::size_t wall) {
  const Crossing& crossing = cell_->crossing();
  const std::array<std::size_t, 2> walls{piece.plane, cell_->walls()[wall].neuron};
  SignVector zero(pattern_.size());
  for (const std::span<const std::size_t> neurons :
       {std::span<const std::size_t>(walls), {zeros_}}) {
    std::ranges::for_each(neurons, [&](std::size_t neuron) { flip(zero, neuron); });
  }
  crossing.hyperplanes().all_comparisons()->add_implied_zeros(zero);
  if (!fan_) {
    fan_.emplace(classifier_.network(), crossing.chart());
  }
  const std::vector<RidgeFan::Sector> sectors = fan_->around(pattern_, zero, walls);
  for (const RidgeFan::Sector* before = &sectors.back(); const RidgeFan::Sector& after : sectors) {
    const std::size_t from = classifier_.class_of(before->pattern);
    const std::size_t to = classifier_.class_of(after.pattern);
    if (from < to) {
      add_if_later(before->pattern, before->walls[1]);
    } else if (to < from) {
      add_if_later(after.pattern, after.walls[0]);
    }
    before = &after;
  }
}

const Neighbours& PieceFinder::later_adjoining(const Piece& piece) {
  if (candidates_.empty()) {
    list_candidates();
  }
  own_key_ = key_of(piece);
  adjoining_.clear();
  // A cell that has its vertices can tell its facets without a linear program.
  const bool knows_facets = cell_->incidences().has_value();
  for (std::size_t wall = 0; wall < facets_.size(); ++wall) {
    if (wall == piece.wall || (knows_facets ? !is_facet(wall) : facets_[wall] == false)) {
      continue;
    }
    const Wall other = cell_->walls()[wall];
    list_zeros(piece.plane, other.neuron);
    if (!is_simple_ridge(piece, other)) {
      if (meets_in_ridge(piece, wall)) {
        adjoin_around(piece, wall);
      }
    } else if (is_tie(other.neuron)) {
      adjoin_across_tie(piece, wall);
    } else {
      adjoin_across_wall(piece, wall);
    }
  }
  std::ranges::sort(adjoining_.flips);
  return adjoining_;
}

}  // namespace dualgraph
