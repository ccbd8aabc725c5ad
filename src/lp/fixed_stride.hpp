// Most rows are a few vectors long, and a loop over so few costs as much as its body. A kernel is
// therefore compiled once for each short stride, which keeps whole rows in registers.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include "core/simd.hpp"

namespace dualgraph::lp {

template <std::size_t Vectors>
using FixedStride = std::integral_constant<std::size_t, Vectors * simd::lanes>;

template <class Stride>
inline constexpr bool is_fixed_stride = !std::is_same_v<Stride, std::size_t>;

/// Calls `kernel` with the stride: as a `FixedStride` if it is short, or else as it is.
template <class Kernel>
auto with_stride(std::size_t stride, const Kernel& kernel) {
  switch (stride) {
    case FixedStride<1>::value:
      return kernel(FixedStride<1>{});
    case FixedStride<2>::value:
      return kernel(FixedStride<2>{});
    case FixedStride<3>::value:
      return kernel(FixedStride<3>{});
    case FixedStride<4>::value:
      return kernel(FixedStride<4>{});
    case FixedStride<5>::value:
      return kernel(FixedStride<5>{});
    case FixedStride<6>::value:
      return kernel(FixedStride<6>{});
    case FixedStride<7>::value:
      return kernel(FixedStride<7>{});
    case FixedStride<8>::value:
      return kernel(FixedStride<8>{});
    default:
      return kernel(stride);
  }
}

template <class Stride>
auto doubled(Stride stride) {
  if constexpr (is_fixed_stride<Stride>) {
    return FixedStride<2 * Stride::value / simd::lanes>{};
  } else {
    return 2 * stride;
  }
}

/// Adds to `sum` each of `count` consecutive rows, times `factor_of(index)`.
template <class Stride, class FactorOf>
void add_rows(Stride stride, const double* rows, std::size_t count, const FactorOf& factor_of,
              double* sum) {
  if constexpr (is_fixed_stride<Stride>) {
    // To skip the factors that are 0 would take a branch that cannot be predicted.
    std::array<simd::Doubles, Stride::value / simd::lanes> sums;
    for (std::size_t at = 0; at < stride; at += simd::lanes) {
      sums[at / simd::lanes] = simd::load(sum + at);
    }
    for (std::size_t index = 0; index < count; ++index, rows += stride) {
      const double factor = factor_of(index);
      for (std::size_t at = 0; at < stride; at += simd::lanes) {
        sums[at / simd::lanes] += factor * simd::load(rows + at);
      }
    }
    for (std::size_t at = 0; at < stride; at += simd::lanes) {
      simd::store(sum + at, sums[at / simd::lanes]);
    }
  } else {
    for (std::size_t index = 0; index < count; ++index, rows += stride) {
      const double factor = factor_of(index);
      for (std::size_t at = 0; factor != 0 && at < stride; at += simd::lanes) {
        simd::store(sum + at, simd::load(sum + at) + factor * simd::load(rows + at));
      }
    }
  }
}

}  // namespace dualgraph::lp
