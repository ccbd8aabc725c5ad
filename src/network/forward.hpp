// The network's values at points, in double precision.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/row_range.hpp"
#include "network/classes.hpp"
#include "network/network.hpp"

namespace dualgraph {

/// One row per point.
struct Evaluation {
  std::vector<double> outputs;
  std::vector<std::uint8_t> patterns;  ///< packed as in a graph file; a pre-activation of 0 gives 0
  std::vector<std::int32_t> predicted;
};

/// Writes the point of that number.
using PointSource = std::function<void(std::uint64_t, std::span<double>)>;

/// A point's result does not depend on which other points are evaluated with it. Throws InputError
/// if an output overflows.
Evaluation evaluate(const Network& network, RowRange rows, const PointSource& source,
                    Winner winner = Winner::highest);
/// `points` is row-major.
Evaluation evaluate(const Network& network, std::span<const double> points);

/// Packed patterns with only the bits that `Network::neurons` counts.
std::vector<std::uint8_t> without_pooling(const Network& network,
                                          std::span<const std::uint8_t> patterns);

}  // namespace dualgraph
