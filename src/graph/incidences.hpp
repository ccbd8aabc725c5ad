// What a pass over the edges records at both ends of each: the region's facets, or a count.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/sign_vector.hpp"

namespace dualgraph {

/// Views with a row for each region of a store. Either may be empty.
struct Incidences {
  /// Stands for the neuron of an edge that flips several.
  static constexpr std::size_t jump = ~std::size_t{0};

  std::span<std::uint8_t> facets;  ///< packed bits, `row_bytes` to a region
  std::size_t row_bytes = 0;
  std::span<std::uint32_t> counts;  ///< of the edges that `facets` does not hold

  void add(std::size_t index, std::size_t neuron) const {
    if (neuron != jump && !facets.empty()) {
      facets[index * row_bytes + neuron / 8] |= 0x80U >> neuron % 8;
    } else if (!counts.empty()) {
      ++counts[index];
    }
  }
};

}  // namespace dualgraph
