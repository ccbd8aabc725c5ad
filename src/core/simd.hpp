// Vector arithmetic that is compiled once per instruction set and chosen when the program loads,
// because a cluster's login and compute nodes differ.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

// Marks a kernel. What it calls is inlined into each version. It must not throw: GCC cannot unwind
// through the dispatcher.
#if !defined(__x86_64__) || defined(__clang__)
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
using Integers [[gnu::vector_size(lanes * sizeof(double))]] = std::int64_t;

constexpr std::size_t padded(std::size_t count) {
  return (count + lanes - 1) / lanes * lanes;
}

// These are always inlined: versions for different instruction sets pass vectors differently.

[[gnu::always_inline]] inline Doubles load(const double* from) {
  Doubles values;
  std::memcpy(&values, from, sizeof values);
  return values;
}

[[gnu::always_inline]] inline void store(double* to, Doubles values) {
  std::memcpy(to, &values, sizeof values);
}

[[gnu::always_inline]] inline Doubles broadcast(double value) {
  return Doubles{value, value, value, value};
}

[[gnu::always_inline]] inline Doubles abs(Doubles values) {
  return __builtin_bit_cast(Doubles, __builtin_bit_cast(Integers, values) & INT64_MAX);
}

[[gnu::always_inline]] inline Doubles min(Doubles left, Doubles right) {
  return left < right ? left : right;
}

[[gnu::always_inline]] inline Doubles max(Doubles left, Doubles right) {
  return left > right ? left : right;
}

[[gnu::always_inline]] inline double sum(Doubles values) {
  return (values[0] + values[2]) + (values[1] + values[3]);
}

[[gnu::always_inline]] inline double smallest(Doubles values) {
  const Doubles pairs = min(values, Doubles{values[2], values[3], values[0], values[1]});
  return pairs[0] < pairs[1] ? pairs[0] : pairs[1];
}

[[gnu::always_inline]] inline double largest(Doubles values) {
  return -smallest(-values);
}

/// Whether a comparison held in any lane.
[[gnu::always_inline]] inline bool any(Integers mask) {
  return ((mask[0] | mask[2]) | (mask[1] | mask[3])) != 0;
}

}  // namespace dualgraph::simd
