#include "cells/double_description.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstring>

#include "cells/facet_members.hpp"

namespace dualgraph {
namespace {

using simd::Integers;
using simd::lanes;

Integers in_all_lanes(std::uint64_t bits) {
  return Integers{} + static_cast<std::int64_t>(bits);
}

void pad(Polytope& polytope) {
  std::fill_n(&polytope.incidences[polytope.size], lanes, 0);
  std::fill_n(&polytope.signs[polytope.size], lanes, 0);
}

/// A vertex on the plane joins the new facet, and leaves those that only the other part inherits.
void put_zeros_on(FacetSet facet, std::size_t column, Polytope& part) {
  for (std::size_t vertex = 0; vertex < part.size; ++vertex) {
    if ((part.signs[vertex] & either_in(ColumnSet{1} << column)) == 0) {
      part.incidences[vertex] = (part.incidences[vertex] & part.facets) | facet;
    }
  }
}

}  // namespace

// Every vertex is on a facet, so the incidences are zero just in the padding.
DUALGRAPH_KERNEL Position Position::of(const Polytope& polytope) {
  const ColumnSet column = ColumnSet{1} << polytope.column;
  std::array<Integers, 2> facets{};
  Integers doubts{};
  Integers zeros{};
  for (std::size_t at = 0; at < polytope.size; at += lanes) {
    const Integers signs = simd::load(&polytope.signs[at]) & in_all_lanes(either_in(column));
    const Integers incidences = simd::load(&polytope.incidences[at]);
    facets[0] |= (signs == in_all_lanes(negative_in(column))) & incidences;
    facets[1] |= (signs == in_all_lanes(positive_in(column))) & incidences;
    zeros |= (signs == 0) & incidences;
    doubts |= signs == in_all_lanes(either_in(column));
  }
  return {{simd::joined(facets[0]), simd::joined(facets[1])}, simd::any(zeros), simd::any(doubts)};
}

// A plane that holds a facet is zero at two vertices or more, or on a line at one. Zeros are rare,
// so a quick pass first looks whether there are any.
DUALGRAPH_KERNEL void DoubleDescription::summarise(Polytope& polytope, ColumnSet columns) const {
  Integers all_signs{};
  Integers all_zeros{};
  for (std::size_t at = 0; at < polytope.size; at += lanes) {
    const Integers signs = simd::load(&polytope.signs[at]);
    all_signs |= signs;
    all_zeros |=
        ~(signs | signs << Batch::most_columns) & (simd::load(&polytope.incidences[at]) != 0);
  }
  ColumnSet once = dimension_ == 1 ? columns : 0;
  ColumnSet twice = 0;
  if ((simd::joined(all_zeros) & negative_in(columns)) != 0) {
    polytope.may_have_contacts = true;
    for (const Signs signs : std::span(polytope.signs).first(polytope.size)) {
      const auto zeros = static_cast<ColumnSet>(~(signs | signs >> Batch::most_columns));
      twice |= once & zeros;
      once |= zeros;
    }
  }
  const Signs any = simd::joined(all_signs);
  const auto positive = static_cast<ColumnSet>(any);
  polytope.open = ((positive & any >> Batch::most_columns) | twice) & columns;
  polytope.positive = (polytope.positive & ~columns) | (positive & columns);
}

/// Each part gets the vertices that are not on the other side.
DUALGRAPH_KERNEL void DoubleDescription::sort_vertices(const Polytope& polytope,
                                                       std::array<Polytope, 2>& parts) {
  auto& [low, high] = parts;
  const std::size_t size = polytope.size;
  const std::size_t column = polytope.column;
  std::size_t lows = 0;
  std::size_t highs = 0;
  for (std::size_t vertex = 0; vertex < size; ++vertex) {
    const Signs signs = polytope.signs[vertex];
    low.incidences[lows] = high.incidences[highs] = polytope.incidences[vertex];
    low.signs[lows] = high.signs[highs] = signs;
    low.places[lows] = high.places[highs] = polytope.places[vertex];
    lows += ~signs >> column & 1U;
    highs += ~signs >> column >> Batch::most_columns & 1U;
  }
  low.size = lows;
  high.size = highs;
}

// Two vertices share an edge if they share d - 1 facets, and no third vertex is on all of those.
// That needs no test if one of them is on just d facets, since those are independent.
[[gnu::noinline]] std::uint64_t DoubleDescription::neighbours_among(
    std::span<const FacetSet> others, FacetSet own, const Polytope& polytope) const {
  const auto count = [](FacetSet facets) {
    return static_cast<std::size_t>(std::popcount(facets));
  };
  std::uint64_t found = 0;
  for (std::size_t index = 0; index < others.size(); ++index) {
    const FacetSet shared = own & others[index];
    const bool is_edge =
        count(shared) + 1 >= dimension_ &&
        (count(others[index]) == dimension_ ||
         std::ranges::count_if(std::span(polytope.incidences).first(polytope.size),
                               [&](FacetSet third) { return (shared & ~third) == 0; }) == 2);
    found |= std::uint64_t{is_edge} << index;
  }
  return found;
}

DUALGRAPH_KERNEL void DoubleDescription::find_edges(const Polytope& polytope,
                                                    const std::array<Polytope, 2>& parts,
                                                    FacetSet facet) {
  const std::size_t few_side = parts[0].size < parts[1].size ? 0 : 1;
  const Polytope& few = parts[few_side];
  const Polytope& many = parts[1 - few_side];
  Place* const own_ends = ends_[few_side].data();
  Place* const other_ends = ends_[1 - few_side].data();
  FacetSet* const incidences = incidences_.data();
  std::size_t count = 0;
  for (std::size_t first = 0; first < many.size; first += FacetMembers::most_vertices) {
    const auto others =
        std::span(many.incidences)
            .subspan(first, std::min(FacetMembers::most_vertices, many.size - first));
    const Place* const places = &many.places[first];
    const FacetMembers members(others, polytope.facets);
    for (std::size_t at = 0; at < few.size; at += lanes) {
      const Integers found = members.lacking_at_most_one(simd::load(&few.incidences[at]));
      std::memcpy(&neighbours_[at], &found, sizeof found);
    }
    for (std::size_t vertex = 0, end = few.size; vertex < end; ++vertex) {
      const FacetSet own = few.incidences[vertex];
      const Place own_place = few.places[vertex];
      std::uint64_t found = neighbours_[vertex];
      if (static_cast<std::size_t>(std::popcount(own & ~facet)) != dimension_ ||
          (own & facet) != 0) {
        found = (own & facet) != 0 ? 0 : neighbours_among(others, own, polytope);
      }
      for (; found != 0; found &= found - 1) {
        const std::size_t other = std::countr_zero(found);
        own_ends[count] = own_place;
        other_ends[count] = places[other];
        incidences[count] = (own & others[other]) | facet;
        count += (others[other] & facet) == 0 ? 1 : 0;
      }
    }
  }
  crossings_ = count;
}

void DoubleDescription::cut(const Polytope& polytope, const Batch& batch, const Position& position,
                            FacetSet facet, std::array<Polytope, 2>& parts) {
  assert(position.reaches(false) && position.reaches(true) && (polytope.facets & facet) == 0);
  const ColumnSet wanted = polytope.open & ~ColumnSet{1} << polytope.column;
  const bool needs_vertices = wanted != 0 || batch.keeps_vertices;
  for (const std::size_t side : {0, 1}) {
    Polytope& part = parts[side];
    part.resize(needs_vertices ? polytope.size : 0);
    part.facets = position.facets[side] | facet;
    part.batch = polytope.batch;
    part.column = polytope.column + 1;
    part.open = 0;
    part.positive = polytope.positive;
    part.may_have_contacts = polytope.may_have_contacts;
  }
  if (!needs_vertices) {
    return;
  }
  sort_vertices(polytope, parts);
  if (position.has_zeros) {
    for (Polytope& part : parts) {
      put_zeros_on(facet, polytope.column, part);
    }
  }
  if (const std::size_t most = parts[0].size * parts[1].size + lanes; incidences_.size() < most) {
    ends_[0].resize(most);
    ends_[1].resize(most);
    incidences_.resize(most);
    neighbours_.resize(most);
  }
  find_edges(polytope, parts, facet);

  const std::array kept{parts[0].size, parts[1].size};
  for (const std::size_t side : {0, 1}) {
    parts[side].resize(kept[side] + crossings_);
    std::copy_n(incidences_.begin(), crossings_, &parts[side].incidences[kept[side]]);
  }
  table_.intersect({std::span(ends_[1]).first(crossings_), std::span(ends_[0]).first(crossings_)},
                   batch, polytope.column, wanted, &parts[0].places[kept[0]],
                   &parts[0].signs[kept[0]]);
  std::copy_n(&parts[0].places[kept[0]], crossings_, &parts[1].places[kept[1]]);
  std::copy_n(&parts[0].signs[kept[0]], crossings_, &parts[1].signs[kept[1]]);
  for (Polytope& part : parts) {
    pad(part);
    if (wanted != 0) {
      summarise(part, wanted);
    }
  }
}

}  // namespace dualgraph
