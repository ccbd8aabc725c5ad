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

/// For each facet, a bit for each of up to 64 vertices that lies on it.
class FacetMembers {
 public:
  static constexpr std::size_t most_vertices = 64;

  // A matrix of bits is transposed by swapping blocks, which halve in size from step to step.
  explicit FacetMembers(std::span<const FacetSet> incidences)
      : all_(~std::uint64_t{0} >> (most_vertices - incidences.size())) {
    for (std::size_t at = 0; at < incidences.size(); at += lanes) {
      const Integers rows = simd::load(&incidences[at]);
      const Words pairs = swapped_within<1>(__builtin_bit_cast(Words, rows));
      rows_[at / lanes] = swapped_within<2>(pairs);
    }
    swap_between<4>();
    swap_between<8>();
    swap_between<16>();
    swap_between<32>();
  }

  /// The vertices that lack at most one of these facets.
  [[nodiscard]] std::uint64_t lacking_at_most_one(FacetSet facets) const {
    std::uint64_t none = all_;
    std::uint64_t one = all_;
    for (; facets != 0; facets &= facets - 1) {
      const std::size_t facet = std::countr_zero(facets);
      const std::uint64_t members = rows_[facet / lanes][facet % lanes];
      one = (one & members) | none;
      none &= members;
    }
    return one;
  }

 private:
  using Words [[gnu::vector_size(sizeof(Integers))]] = std::uint64_t;

  /// The lower half of every run of 2 `width` bits.
  static constexpr std::uint64_t lower_halves(std::size_t width) {
    return ~std::uint64_t{0} / ((std::uint64_t{1} << width) + 1);
  }

  template <std::size_t Width>
  [[gnu::always_inline]] static Words swapped_within(Words rows) {
    const Words others{rows[Width], rows[1 ^ Width], rows[2 ^ Width], rows[3 ^ Width]};
    constexpr std::uint64_t low = lower_halves(Width);
    const Words is_second = Width == 1 ? Words{0, ~0UL, 0, ~0UL} : Words{0, 0, ~0UL, ~0UL};
    return (rows & (is_second ^ low)) | ((others << Width) & (~is_second & ~low)) |
           ((others >> Width) & (is_second & low));
  }

  template <std::size_t Width>
  void swap_between() {
    for (std::size_t first = 0; first < rows_.size(); ++first) {
      if (const std::size_t second = first | Width / lanes; second != first) {
        const Words change = ((rows_[first] >> Width) ^ rows_[second]) & lower_halves(Width);
        rows_[first] ^= change << Width;
        rows_[second] ^= change;
      }
    }
  }

  std::array<Words, most_vertices / lanes> rows_{};
  std::uint64_t all_;
};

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
    // Local copies show the compiler that no store changes them.
    const std::span incidences(polytope.incidences.data(), polytope.size);
    const Signs* const all_signs = polytope.signs.data();
    const Place* const places = polytope.places.data();
    std::size_t size = 0;
    for (std::size_t vertex = 0; vertex < incidences.size(); ++vertex) {
      const Signs signs = all_signs[vertex];
      part.incidences[size] = (incidences[vertex] & facets) | ((signs & own) == 0 ? facet : 0);
      part.signs[size] = signs;
      part.places[size] = places[vertex];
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
  VertexTable::Edge* const edges = edges_.data();
  FacetSet* const incidences = incidences_.data();
  std::size_t count = 0;
  for (std::size_t first = 0; first < many.size; first += FacetMembers::most_vertices) {
    const auto others = std::span(many.incidences)
                            .subspan(first, std::min(FacetMembers::most_vertices, many.size - first));
    const FacetMembers members(others);
    const Place* const places = &many.places[first];
    for (std::size_t vertex = 0; vertex < few.size; ++vertex) {
      const FacetSet own = few.incidences[vertex];
      const Place own_place = few.places[vertex];
      if ((own & facet) != 0) {
        continue;
      }
      const bool is_simple = static_cast<std::size_t>(std::popcount(own)) == dimension_;
      std::uint64_t found = is_simple ? members.lacking_at_most_one(own) : 0;
      for (std::size_t index = 0; !is_simple && index < others.size(); ++index) {
        found |= std::uint64_t{are_adjacent(polytope, own, others[index])} << index;
      }
      for (; found != 0; found &= found - 1) {
        const std::size_t other = std::countr_zero(found);
        edges[count][1 - few_side] = own_place;
        edges[count][few_side] = places[other];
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
