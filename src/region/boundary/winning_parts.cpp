#include "region/boundary/winning_parts.hpp"

#include <algorithm>

namespace dualgraph {

std::optional<std::size_t> WinningParts::enter(Region& region) {
  planes_ = &region.planes();
  RegionPolytope& polytope = region.polytope();
  const auto lead_at = [&](std::size_t vertex, std::size_t rival) {
    return polytope.value_at(planes_->tie(rival), polytope.meeting(vertex).point);
  };
  const std::size_t count = classes();
  planes_->choose_leader(likeliest_, winner_);
  for (std::size_t rival = 0; rival < count; ++rival) {
    likeliest_ = lead_at(0, rival).value < lead_at(0, likeliest_).value ? rival : likeliest_;
  }
  planes_->choose_leader(likeliest_, winner_);
  wins_all_over_ = true;
  for (std::size_t rival = 0; rival < count; ++rival) {
    for (std::size_t vertex = 0; rival != likeliest_ && vertex < polytope.size(); ++vertex) {
      wins_all_over_ = wins_all_over_ && lead_at(vertex, rival).is_positive() == true;
    }
  }
  whole_ = polytope;
  return wins_all_over_ ? std::optional(likeliest_) : std::nullopt;
}

RegionPolytope* WinningParts::part_of(std::size_t leader) {
  using Cut = RegionPolytope::Cut;
  whole_->add_contacts();
  if (wins_all_over_) {
    return leader == likeliest_ ? &*whole_ : nullptr;
  }
  planes_->choose_leader(leader, winner_);
  part_ = whole_;
  for (std::size_t rival = 0; rival < classes(); ++rival) {
    const Cut cut = rival == leader ? Cut::keeps_all : part_->cut(planes_->tie(rival));
    // A tie goes to the lower class.
    if (cut == Cut::leaves_no_interior || (cut == Cut::is_zero && rival < leader)) {
      return nullptr;
    }
  }
  return &*part_;
}

/// Nothing unless the facet lies within the faces that stand in for the box's open ends.
std::optional<double> WinningParts::bounded_measure(std::span<const PlaneId> planes, PlaneId facet,
                                                    RegionPolytope::Reach reach,
                                                    const Metric& metric) {
  RegionPolytope& part = part_.emplace(*planes_);
  if (!part.cut_out(planes, reach)) {
    return std::nullopt;
  }
  bool is_reached = false;
  for (std::size_t vertex = 0; vertex < part.size(); ++vertex) {
    if (std::ranges::binary_search(part.planes_at(vertex), facet)) {
      is_reached = true;
      if (part.is_stand_in(vertex)) {
        return std::nullopt;
      }
    }
  }
  lattice_.assign(part);
  return is_reached ? std::optional(volumes_.of_facet(part, lattice_, facet, metric))
                    : std::nullopt;
}

double WinningParts::measure_of(Region& region, const BoundaryPiece& piece, const Metric& metric) {
  using Reach = RegionPolytope::Reach;
  planes_ = &region.planes();
  planes_->choose_leader(piece.lower_class, winner_);
  std::vector planes(region.bounding_planes().begin(), region.bounding_planes().end());
  for (std::size_t rival = 0; rival < classes(); ++rival) {
    if (rival != planes_->leader()) {
      planes.push_back(planes_->tie(rival));
    }
  }
  for (const Reach reach : {Reach::near, Reach::beyond_all_vertices}) {
    if (const auto measure = bounded_measure(planes, plane_of(*planes_, piece), reach, metric)) {
      return *measure;
    }
  }
  return lp::infinity;
}

}  // namespace dualgraph
