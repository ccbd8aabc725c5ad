// The incidences of a few vertices, transposed: for each facet, the set of those that lie on it.
#pragma once

#include <array>
#include <bit>
#include <span>

#include "cells/polytope.hpp"

namespace dualgraph {

class FacetMembers {
 public:
  static constexpr std::size_t most_vertices = 64;

  // A matrix of bits is transposed by swapping blocks, which halve in size from step to step.
  [[gnu::always_inline]] FacetMembers(std::span<const FacetSet> incidences, FacetSet facets)
      : all_(~std::uint64_t{0} >> (most_vertices - incidences.size())), facets_(facets) {
    for (std::size_t at = 0; at < most_vertices; at += simd::lanes) {
      const std::size_t from = at < incidences.size() ? at : 0;
      rows_[at / simd::lanes] = __builtin_bit_cast(Words, simd::load(&incidences[from]));
    }
    // Each step on the way to the lowest facets leaves out the rows that only higher ones need.
    swap_between<32>(most_vertices);
    const std::size_t wanted = (facets >> 32) == 0 ? 32 : most_vertices;
    swap_between<16>(wanted);
    swap_between<8>(wanted);
    swap_between<4>(wanted);
    for (std::size_t at = 0; at < wanted / simd::lanes; ++at) {
      rows_[at] = swapped_within<1>(swapped_within<2>(rows_[at]));
    }
  }

  /// For each of four sets of facets, the vertices that lack at most one of them.
  [[gnu::always_inline]] [[nodiscard]] simd::Integers lacking_at_most_one(
      simd::Integers sets) const {
    Words none = Words{} + all_;
    Words one = none;
    for (FacetSet rest = facets_; rest != 0; rest &= rest - 1) {
      const std::size_t facet = std::countr_zero(rest);
      const Words is_absent = (__builtin_bit_cast(Words, sets) >> facet & 1) - 1;
      const Words members = is_absent | rows_[facet / simd::lanes][facet % simd::lanes];
      one = (one & members) | none;
      none &= members;
    }
    return __builtin_bit_cast(simd::Integers, one);
  }

 private:
  using Words [[gnu::vector_size(sizeof(simd::Integers))]] = std::uint64_t;

  /// The lower half of every run of 2 `width` bits.
  static constexpr std::uint64_t lower_halves(std::size_t width) {
    return ~std::uint64_t{0} / ((std::uint64_t{1} << width) + 1);
  }

  template <std::size_t Width>
  [[gnu::always_inline]] static Words swapped_within(Words rows) {
    const Words others{rows[Width], rows[1 ^ Width], rows[2 ^ Width], rows[3 ^ Width]};
    constexpr std::uint64_t low = lower_halves(Width);
    const Words is_second = -(Words{0, 1, 2, 3} / Width & 1);
    return (rows & (is_second ^ low)) | ((others << Width) & (~is_second & ~low)) |
           ((others >> Width) & (is_second & low));
  }

  template <std::size_t Width>
  [[gnu::always_inline]] void swap_between(std::size_t rows) {
    constexpr std::size_t distance = Width / simd::lanes;
    for (std::size_t block = 0; block < rows / simd::lanes; block += 2 * distance) {
      for (std::size_t first = block; first < block + distance; ++first) {
        const Words change =
            ((rows_[first] >> Width) ^ rows_[first + distance]) & lower_halves(Width);
        rows_[first] ^= change << Width;
        rows_[first + distance] ^= change;
      }
    }
  }

  std::array<Words, most_vertices / simd::lanes> rows_;
  std::uint64_t all_;
  FacetSet facets_;
};

}  // namespace dualgraph
