// Rectifier layers that all later neurons depend on, and on nothing else. Where such a layer puts
// out zeros, the later neurons see only their biases, and at infinity not even those. Deep and
// narrow networks have many such points, each of which lies on every later neuron.
#pragma once

#include <vector>

#include "arrangement/chart.hpp"

namespace dualgraph {

struct Bottleneck {
  bool exists = false;
  bool has_later_biases = false;
};

/// By layer.
std::vector<Bottleneck> find_bottlenecks(const Network& network);

/// Whether every neuron is zero at the origin of the chart.
bool vanishes_at_origin(const Network& network, const Chart& chart);

}  // namespace dualgraph
