// The network's values at points, in double precision.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "core/row_range.hpp"
#include "network/network.hpp"

namespace dualgraph {

/// The factor that turns outputs into scores, of which the highest wins.
constexpr double sign_of(Winner winner) {
  return winner == Winner::highest ? 1 : -1;
}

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

/// One output stands for two classes.
std::size_t classes_of(const Network& network);

std::int32_t predicted_class(std::span<const double> outputs, Winner winner = Winner::highest);

/// How far the predicted class is ahead of the next; never negative.
double margin_of(std::span<const double> outputs, Winner winner);

}  // namespace dualgraph
