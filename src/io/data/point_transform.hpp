#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "io/data/data_options.hpp"
#include "network/network.hpp"

namespace dualgraph {

/// Turns a stored point into a network's input: transposes, shrinks, scales and normalises it, and
/// puts its channels where the network has them.
class PointTransform {
 public:
  /// Throws InputError, with the likely cause, if the result does not have the network's shape.
  PointTransform(const Shape& stored, const Shape& input, const DataOptions& options,
                 std::vector<std::string>& notes);

  void apply(std::span<const double> stored, std::span<double> input) const;

 private:
  struct Place {
    std::size_t first = 0;  ///< of the stored values that an input is the mean of
    std::size_t channel = 0;
  };

  void read_scaling(const DataOptions& options, std::size_t channels);

  std::vector<Place> places_;        ///< by input
  std::vector<std::size_t> window_;  ///< the offsets of those values from the first
  double factor_ = 1;
  double divisor_ = 1;
  std::vector<double> means_;  ///< by channel
  std::vector<double> deviations_;
};

}  // namespace dualgraph
