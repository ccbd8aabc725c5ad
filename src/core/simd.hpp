// Vector arithmetic that is compiled once per instruction set and chosen when the program loads,
// because a cluster's login and compute nodes differ.
#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

// Marks a kernel. What it calls is inlined into each version. It must not throw: GCC cannot unwind
// through the dispatcher. Without inlining there is one version, since a callee for another
// instruction set would expect its vectors elsewhere. The thread sanitizer crashes in a dispatcher.
#if !defined(__x86_64__) || defined(__clang__) || defined(__NO_INLINE__) || \
    defined(__SANITIZE_THREAD__)
#define DUALGRAPH_KERNEL
#elif __GNUC__ >= 12
#define DUALGRAPH_KERNEL \
  [[gnu::flatten, gnu::target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")]]
#else
#define DUALGRAPH_KERNEL [[gnu::flatten, gnu::target_clones("avx512f", "avx2", "default")]]
#endif

namespace dualgraph::simd {

inline constexpr std::size_t lanes = 4;

using Doubles [[gnu::vector_size(lanes * sizeof(double))]] = double;
inline constexpr std::size_t float_lanes = 2 * lanes;
using Floats [[gnu::vector_size(lanes * sizeof(double))]] = float;
using Integers [[gnu::vector_size(lanes * sizeof(double))]] = std::int64_t;

constexpr std::size_t padded(std::size_t count) {
  return (count + lanes - 1) / lanes * lanes;
}

/// A vector that straddles two cache lines takes twice as long to load or store.
template <class Number>
using Array = std::vector<Number, boost::alignment::aligned_allocator<Number, 64>>;

// These are always inlined: versions for different instruction sets pass vectors differently.

[[gnu::always_inline]] inline Doubles load(const double* from) {
  Doubles values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

[[gnu::always_inline]] inline Integers load(const std::uint64_t* from) {
  Integers values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

[[gnu::always_inline]] inline Floats load(const float* from) {
  Floats values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

// Unlike memcpy, these stores tell the compiler that no pointer or size has changed.
[[gnu::always_inline]] inline void store(double* to, Doubles values) {
  using Unaligned [[gnu::vector_size(sizeof values), gnu::aligned(alignof(double))]] = double;
  *reinterpret_cast<Unaligned*>(to) = values;
}

[[gnu::always_inline]] inline void store(float* to, Floats values) {
  using Unaligned [[gnu::vector_size(sizeof values), gnu::aligned(alignof(float))]] = float;
  *reinterpret_cast<Unaligned*>(to) = values;
}

[[gnu::always_inline]] inline Doubles broadcast(double value) {
  return Doubles{value, value, value, value};
}

[[gnu::always_inline]] inline Doubles abs(Doubles values) {
  return __builtin_bit_cast(Doubles, __builtin_bit_cast(Integers, values) & INT64_MAX);
}

[[gnu::always_inline]] inline Floats abs(Floats values) {
  return __builtin_bit_cast(Floats, __builtin_bit_cast(Integers, values) & 0x7FFFFFFF7FFFFFFF);
}

/// Adds a multiple of `row` to `sum`. Both have the same padded length.
[[gnu::always_inline]] inline void add_scaled(std::span<double> sum, double factor,
                                              std::span<const double> row) {
  for (std::size_t at = 0; at < sum.size(); at += lanes) {
    store(&sum[at], load(&sum[at]) + factor * load(&row[at]));
  }
}

/// With 0 in the lanes in which a comparison held.
[[gnu::always_inline]] inline Doubles without(Integers mask, Doubles values) {
  return __builtin_bit_cast(Doubles, __builtin_bit_cast(Integers, values) & ~mask);
}

template <class Vector>
[[gnu::always_inline]] inline Vector min(Vector left, Vector right) {
  return left < right ? left : right;
}

template <class Vector>
[[gnu::always_inline]] inline Vector max(Vector left, Vector right) {
  return left > right ? left : right;
}

[[gnu::always_inline]] inline double sum(Doubles values) {
  return (values[0] + values[2]) + (values[1] + values[3]);
}

[[gnu::always_inline]] inline float sum(Floats values) {
  values += Floats{values[4], values[5], values[6], values[7],
                   values[0], values[1], values[2], values[3]};
  return (values[0] + values[2]) + (values[1] + values[3]);
}

[[gnu::always_inline]] inline double smallest(Doubles values) {
  const Doubles pairs = min(values, Doubles{values[2], values[3], values[0], values[1]});
  return pairs[0] < pairs[1] ? pairs[0] : pairs[1];
}

[[gnu::always_inline]] inline double largest(Doubles values) {
  return -smallest(-values);
}

/// The bits that are set in any lane.
[[gnu::always_inline]] inline std::uint64_t joined(Integers bits) {
  const Integers pairs = bits | Integers{bits[2], bits[3], bits[0], bits[1]};
  return static_cast<std::uint64_t>(pairs[0] | pairs[1]);
}

/// Whether a comparison held in any lane.
[[gnu::always_inline]] inline bool any(Integers mask) {
  return joined(mask) != 0;
}

}  // namespace dualgraph::simd
