#include "jobs/boundary/boundary_complex.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <map>

#include "complex/homology.hpp"
#include "core/wording.hpp"
#include "jobs/boundary/boundary_size.hpp"
#include "jobs/build/size_guess.hpp"
#include "jobs/faces/whole_complex.hpp"
#include "parallel/delivery.hpp"
#include "parallel/letters.hpp"

namespace dualgraph {
namespace {

/// Enough to tell the number of parts within a small factor.
constexpr std::size_t sampled_parts = 256;

/// The size of a boundary is estimated only once it has this many faces.
constexpr std::size_t few_faces = 1 << 17;

/// In general position, a complex has about 2^k faces for each cell of k dimensions.
double faces_for(double cells, std::size_t dimension) {
  return std::ldexp(cells, static_cast<int>(dimension));
}

[[noreturn]] void refuse_size(double faces) {
  throw InputError(
      fmt::format("`betti` takes at most {} faces, and this boundary has about {:.1e} or more; try "
                  "a smaller `box` or a `slice`",
                  with_commas(BoundaryComplex::most_faces), faces));
}

/// How many faces of each dimension some cells have.
std::vector<std::uint64_t> count_faces(const CellComplex& complex,
                                       std::vector<std::uint32_t> faces) {
  std::vector<std::uint64_t> counts(complex.levels.size());
  for (std::size_t dimension = counts.size() - 1; dimension > 0; --dimension) {
    counts[dimension] = faces.size();
    std::vector<bool> is_listed(complex.levels[dimension - 1].size());
    for (const std::uint32_t face : std::exchange(faces, {})) {
      for (const std::uint32_t facet : complex.levels[dimension][face]) {
        if (!is_listed[facet]) {
          is_listed[facet] = true;
          faces.push_back(facet);
        }
      }
    }
  }
  counts.front() = faces.size();
  return counts;
}

/// Collective. Gives all ranks what rank 0 has.
void broadcast_topology(const Team& ranks, BoundaryTopology& topology) {
  Letters letters;
  if (ranks.is_root()) {
    letters.put(topology.faces, topology.betti, topology.classes, topology.pairs.size());
    for (const auto& [lower, higher, betti] : topology.pairs) {
      letters.put(lower, higher, betti);
    }
  }
  letters.deliver(ranks);
  std::size_t pairs = 0;
  letters.take(topology.faces, topology.betti, topology.classes, pairs);
  topology.pairs.resize(pairs);
  for (auto& [lower, higher, betti] : topology.pairs) {
    letters.take(lower, higher, betti);
  }
}

}  // namespace

bool may_meet_border(CellView& cell) {
  const std::optional<VertexIncidences> incidences = cell.searched_cell().incidences();
  if (!incidences || incidences->dimension != cell.dimension()) {
    return true;
  }
  for (FacetSet rest = incidences->facets; rest != 0; rest &= rest - 1) {
    if (incidences->plane_of_bit[std::countr_zero(rest)] >= cell.network().bits()) {
      return true;
    }
  }
  return false;
}

BoundaryComplex::BoundaryComplex(const Job& job, const Classifier& classifier,
                                 ClassBetti class_betti, bool force, MemoryBudget* budget)
    : job_(job),
      classifier_(classifier),
      dimension_(classifier.domain().dimension()),
      wants_classes_(class_betti == ClassBetti::wanted),
      needs_border_(wants_classes_ && dimension_ == 3 && has_vertices(classifier.domain())),
      budget_(budget),
      next_estimate_(force ? 0 : few_faces >> (dimension_ - 1)),
      sample_size_(sampled_parts) {
  faces_.emplace(classifier.problem(), SharedFaces::Contents{dimension_ - 1, true}, budget);
}

void BoundaryComplex::add_cell(Outline& outline, PlaneId facet, std::size_t inside,
                               std::size_t outside) {
  faces_->add(outline, facet);
  sides_.push_back({static_cast<std::uint8_t>(inside), static_cast<std::uint8_t>(outside)});
  if (needs_border_) {
    corners_.clear();
    for (const std::uint32_t vertex : outline.lattice().vertices_on(facet)) {
      const RoundedPoint& point = outline.polytope().meeting(vertex).point;
      corners_.push_back({point[0], point[1], point[2]});
    }
    prisms_.push_back(Prism::under(corners_));
  }
  check_size();
}

/// A sample that has hardly met the boundary tells little, so a larger one follows it soon.
void BoundaryComplex::check_size() {
  constexpr double least_sampled_pieces = 8;
  constexpr std::size_t largest_sample = 1 << 16;
  if (faces_->size() > most_faces) {
    refuse_size(static_cast<double>(faces_->size()));
  }
  if (sides_.size() != next_estimate_) {
    return;
  }
  const BoundarySize size =
      guess_boundary(classifier_, {.size = sample_size_, .on_cell = [&] { job_.check_stop(); }});
  const auto is_too_many = [&](double pieces) {
    return faces_for(pieces, dimension_ - 1) > 2 * most_faces;
  };
  const double least_reliable = least_sampled_pieces * size.sample_weight;
  if (size.pieces >= least_reliable && is_too_many(size.pieces)) {
    refuse_size(faces_for(size.pieces, dimension_ - 1));
  }
  sample_size_ *= 4;
  const bool is_undecided =
      is_too_many(size.pieces + least_reliable) && sample_size_ <= largest_sample;
  next_estimate_ = is_undecided ? 2 * next_estimate_ : 0;
}

void BoundaryComplex::add(Region& part, Outline& outline, std::span<const Piece> pieces) {
  const std::size_t inside = classifier_.class_of(part.pattern());
  for (const Piece& piece : pieces) {
    add_cell(outline, piece.plane, inside, piece.higher_class);
  }
  if (needs_border_ && may_meet_border(part)) {
    for (const PlaneId facet : part.facet_planes()) {
      if (facet >= part.planes().first_half_space()) {
        add_cell(outline, facet, inside, inside);
      }
    }
  }
}

BoundaryTopology BoundaryComplex::of_pieces(const CellComplex& complex,
                                            std::span<const Sides> sides) const {
  std::vector<std::vector<std::uint32_t>> sets(1);
  std::map<Sides, std::vector<std::uint32_t>> by_pair;
  for (std::uint32_t cell = 0; cell < sides.size(); ++cell) {
    if (sides[cell][0] != sides[cell][1]) {
      sets.front().push_back(cell);
      by_pair[sides[cell]].push_back(cell);
    }
  }
  for (auto& [pair, cells] : by_pair) {
    if (by_pair.size() > 1) {
      sets.push_back(std::move(cells));
    }
  }
  const std::vector<BettiNumbers> betti = betti_numbers(complex, sets, [&] { job_.check_stop(); });
  BoundaryTopology topology{count_faces(complex, std::move(sets.front())), betti.front(), {}, {}};
  for (auto next = betti.end() - std::ssize(by_pair); const auto& [pair, cells] : by_pair) {
    topology.pairs.push_back({pair[0], pair[1], *next++});
  }
  return topology;
}

/// The classes' Betti numbers from their surfaces. Empty if any surface does not determine them.
std::vector<BettiNumbers> BoundaryComplex::of_surfaces(const CellComplex& complex,
                                                       std::span<const Sides> sides,
                                                       std::span<const Prism> prisms) const {
  std::vector<std::vector<SurfaceCell>> surfaces(classifier_.classes());
  for (std::uint32_t cell = 0; cell < sides.size(); ++cell) {
    const auto [inside, outside] = sides[cell];
    surfaces[inside].push_back({cell, false});
    if (outside != inside) {
      surfaces[outside].push_back({cell, true});
    }
  }
  std::vector<BettiNumbers> classes;
  for (const std::vector<SurfaceCell>& surface : surfaces) {
    job_.check_stop();
    std::optional<BettiNumbers> betti = betti_numbers_within(complex, prisms, surface);
    if (!betti) {
      return {};
    }
    classes.push_back(std::move(*betti));
  }
  return classes;
}

/// Collective. The classes' Betti numbers from the faces of all parts. Only rank 0 gets them, and
/// they are empty if there are too many parts.
std::vector<BettiNumbers> BoundaryComplex::of_parts() const {
  const Team& ranks = job_.ranks();
  const Problem& parts = classifier_.problem();
  const double guess = ranks.together([&] {
    return guess_regions(parts, {.size = sampled_parts,
                                 .enough = most_faces_of_parts,
                                 .on_cell = [&] { job_.check_stop(); }});
  });
  if (faces_for(guess, dimension_) > most_faces_of_parts) {
    job_.note(fmt::format(
        "the classes' Betti numbers are left out: here they need the faces of all regions, which "
        "are estimated at over {}",
        with_commas(most_faces_of_parts)));
    return {};
  }
  SharedFaces faces(parts, {dimension_, true}, budget_);
  RegionStore store(parts.network.bits(), budget_);
  collect_faces(job_, parts, faces, store);
  faces.number(ranks);
  const CellComplex complex = faces.gather(ranks);
  std::vector<std::uint8_t> winners;
  ranks.together([&] {
    for (std::size_t part = 0; part < store.size(); ++part) {
      winners.push_back(classifier_.class_of(store.patterns()[part]));
    }
  });
  winners = gather_on_root(ranks, std::move(winners));
  job_.announce("finding the classes' Betti numbers");
  return ranks.together([&] {
    std::vector<std::vector<std::uint32_t>> sets(classifier_.classes());
    for (std::uint32_t part = 0; part < winners.size(); ++part) {
      sets[winners[part]].push_back(part);
    }
    std::vector<BettiNumbers> classes;
    if (ranks.is_root()) {
      classes = betti_numbers(complex, sets, [&] { job_.check_stop(); });
    }
    // The Betti number d of a set in d dimensions is always 0.
    for (BettiNumbers& betti : classes) {
      betti.pop_back();
    }
    return classes;
  });
}

BoundaryTopology BoundaryComplex::topology() {
  const Team& ranks = job_.ranks();
  job_.announce("numbering the faces");
  faces_->number(ranks);
  if (const std::uint64_t faces = std::reduce(faces_->counts().begin(), faces_->counts().end());
      faces > most_faces) {
    refuse_size(static_cast<double>(faces));
  }
  BoundaryTopology topology;
  {
    const CellComplex complex = faces_->gather(ranks);
    faces_.reset();
    const std::vector<Sides> sides = gather_on_root(ranks, std::move(sides_));
    const std::vector<Prism> prisms = gather_on_root(ranks, std::move(prisms_));
    job_.announce("finding the Betti numbers");
    ranks.together([&] {
      if (ranks.is_root()) {
        topology = of_pieces(complex, sides);
      }
      if (ranks.is_root() && needs_border_) {
        topology.classes = of_surfaces(complex, sides, prisms);
      }
    });
  }
  if (wants_classes_ && ranks.max(topology.classes.size()) == 0) {
    topology.classes = of_parts();
  }
  broadcast_topology(ranks, topology);
  return topology;
}

}  // namespace dualgraph
