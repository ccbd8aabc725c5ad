#include "cells/double_description.hpp"

#include <algorithm>
#include <bit>
#include <cassert>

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

/// A bit for each of up to 64 vertices that lacks at most one of these facets.
std::uint64_t lack_at_most_one(std::span<const FacetSet> vertices, FacetSet facets) {
  Integers found{};
  Integers bits{1, 2, 4, 8};
  for (std::size_t at = 0; at < vertices.size(); at += lanes, bits <<= lanes) {
    found |= simd::has_at_most_one_bit(in_all_lanes(facets) & ~simd::load(&vertices[at])) & bits;
  }
  return simd::joined(found) & ~std::uint64_t{0} >> (64 - vertices.size());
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

// A plane that holds a facet is zero at two vertices or more, or on a line at one.
void DoubleDescription::summarise(Polytope& polytope, ColumnSet columns) const {
  Signs any = 0;
  ColumnSet once = dimension_ == 1 ? columns : 0;
  ColumnSet twice = 0;
  for (const Signs signs : std::span(polytope.signs).first(polytope.size)) {
    const auto zeros = static_cast<ColumnSet>(~(signs | signs >> Batch::most_columns));
    any |= signs;
    twice |= once & zeros;
    once |= zeros;
  }
  const auto positive = static_cast<ColumnSet>(any);
  polytope.open = ((positive & any >> Batch::most_columns) | twice) & columns;
  polytope.positive = (polytope.positive & ~columns) | (positive & columns);
}

void DoubleDescription::sort_vertices(const Polytope& polytope, FacetSet facet,
                                      std::array<Polytope, 2>& parts) {
  for (const std::size_t side : {0, 1}) {
    Polytope& part = parts[side];
    const ColumnSet column = ColumnSet{1} << polytope.column;
    const Signs own = side == 1 ? positive_in(column) : negative_in(column);
    const Signs other = either_in(column) ^ own;
    const FacetSet facets = part.facets;
    std::size_t size = 0;
    for (std::size_t vertex = 0; vertex < polytope.size; ++vertex) {
      const Signs signs = polytope.signs[vertex];
      part.incidences[size] = (polytope.incidences[vertex] & facets) | ((signs & own) == 0 ? facet : 0);
      part.signs[size] = signs;
      part.places[size] = polytope.places[vertex];
      size += (signs & other) == 0 ? 1 : 0;
    }
    part.size = size;
  }
}

// Two vertices share an edge if they share d - 1 facets, and no third vertex is on all of those.
// That needs no test if one of them is on just d facets, since those are independent.
bool DoubleDescription::are_adjacent(const Polytope& polytope, FacetSet first,
                                     FacetSet second) const {
  const auto count = [](FacetSet facets) { return static_cast<std::size_t>(std::popcount(facets)); };
  const FacetSet shared = first & second;
  return count(shared) + 1 >= dimension_ &&
         (count(second) == dimension_ ||
          std::ranges::count_if(std::span(polytope.incidences).first(polytope.size),
                                [&](FacetSet third) { return (shared & ~third) == 0; }) == 2);
}

DUALGRAPH_KERNEL void DoubleDescription::find_edges(const Polytope& polytope,
                                                    const std::array<Polytope, 2>& parts,
                                                    FacetSet facet) {
  const std::size_t few_side = parts[0].size < parts[1].size ? 0 : 1;
  const Polytope& few = parts[few_side];
  const Polytope& many = parts[1 - few_side];
  std::size_t count = 0;
  for (std::size_t vertex = 0; vertex < few.size; ++vertex) {
    const FacetSet own = few.incidences[vertex];
    if ((own & facet) != 0) {
      continue;
    }
    const bool is_simple = static_cast<std::size_t>(std::popcount(own)) == dimension_;
    for (std::size_t first = 0; first < many.size; first += 64) {
      const auto others = std::span(many.incidences).subspan(first, std::min<std::size_t>(64, many.size - first));
      std::uint64_t found = is_simple ? lack_at_most_one(others, own) : 0;
      for (std::size_t index = 0; !is_simple && index < others.size(); ++index) {
        found |= std::uint64_t{(others[index] & facet) == 0 && are_adjacent(polytope, own, others[index])} << index;
      }
      for (; found != 0; found &= found - 1) {
        const std::size_t other = first + std::countr_zero(found);
        edges_[count][1 - few_side] = few.places[vertex];
        edges_[count][few_side] = many.places[other];
        incidences_[count] = (own & many.incidences[other]) | facet;
        count += (many.incidences[other] & facet) == 0 ? 1 : 0;
      }
    }
  }
  crossings_ = count;
}

void DoubleDescription::cut(const Polytope& polytope, const Batch& batch, const Position& position,
                            FacetSet facet, std::array<Polytope, 2>& parts) {
  assert(position.reaches(false) && position.reaches(true) && (polytope.facets & facet) == 0);
  const ColumnSet wanted = polytope.open & ~ColumnSet{1} << polytope.column;
  const bool needs_vertices = wanted != 0 || batch.keeps_coordinates;
  for (const std::size_t side : {0, 1}) {
    Polytope& part = parts[side];
    part.resize(needs_vertices ? polytope.size : 0);
    part.facets = position.facets[side] | facet;
    part.batch = polytope.batch;
    part.column = polytope.column + 1;
    part.open = 0;
    part.positive = polytope.positive;
  }
  if (!needs_vertices) {
    return;
  }
  sort_vertices(polytope, facet, parts);
  if (edges_.size() <= parts[0].size * parts[1].size) {
    edges_.resize(parts[0].size * parts[1].size + 1);
    incidences_.resize(edges_.size());
  }
  find_edges(polytope, parts, facet);

  const std::array kept{parts[0].size, parts[1].size};
  for (const std::size_t side : {0, 1}) {
    parts[side].resize(kept[side] + crossings_);
    std::copy_n(incidences_.begin(), crossings_, &parts[side].incidences[kept[side]]);
  }
  table_.intersect(std::span(edges_).first(crossings_), batch, polytope.column, wanted,
                   &parts[0].places[kept[0]], &parts[0].signs[kept[0]]);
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
