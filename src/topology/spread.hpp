// Willerton's spread of a finite metric space at the scale t: the sum over its points x of
// 1 / (the sum over y of exp(-t d(x, y))). It runs from 1 to the number of distinct points.
//
// Equal points are one kind with a count, so thousands of empty diagrams cost one row.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace dualgraph {

/// Five to a decade, from 0.01 to 10,000.
std::vector<double> spread_scales();

/// By scale. The interval holds about 95 %, judging by random halves of the points.
struct SpreadCurve {
  std::vector<double> value;
  std::vector<double> low;
  std::vector<double> high;
};

/// The spread of several sets of points, as a sum over the kinds that can be split between ranks.
class Spread {
 public:
  /// A set has a flag for each point. The halves are those of all points, so that the interval of a
  /// set also allows for the chance of belonging to it.
  Spread(std::span<const std::size_t> kind_of, std::span<const std::vector<bool>> sets,
         std::uint64_t seed);

  [[nodiscard]] std::size_t sum_size() const;
  /// Adds the terms of one kind, given its distances to all kinds.
  void add_kind(std::size_t kind, std::span<const double> distances, std::span<double> sums) const;
  /// From the sums over all kinds. An empty set has the spread 0.
  [[nodiscard]] SpreadCurve curve(std::size_t set, std::span<const double> sums) const;

 private:
  std::vector<double> scales_ = spread_scales();
  std::size_t points_;
  std::size_t sets_;
  /// For each set and then each of its halves: how often it holds each kind.
  std::vector<double> counts_;
};

}  // namespace dualgraph
