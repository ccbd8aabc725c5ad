// Plain computations on small graphs, to check the distributed ones against.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "support/graphs.hpp"

namespace dualgraph::testing {

/// The neurons whose bits differ, ascending.
inline std::vector<int> differences(const std::string& left, const std::string& right) {
  std::vector<int> neurons;
  for (std::size_t neuron = 0; neuron < left.size(); ++neuron) {
    if (left[neuron] != right[neuron]) {
      neurons.push_back(static_cast<int>(neuron));
    }
  }
  return neurons;
}

/// What /edges/neuron holds.
inline std::vector<int> edge_neurons(const SmallGraph& graph) {
  std::vector<int> neurons;
  neurons.reserve(graph.edges.size());
  for (const auto& [from, to] : graph.edges) {
    neurons.push_back(differences(graph.regions[from], graph.regions[to]).front());
  }
  return neurons;
}

inline SmallGraph hamming_graph(const std::vector<std::string>& regions) {
  SmallGraph graph{regions, {}};
  for (std::size_t from = 0; from < regions.size(); ++from) {
    std::string pattern = regions[from];
    for (std::size_t neuron = pattern.size(); neuron-- > 0;) {
      pattern[neuron] = '1';
      const auto to = std::ranges::lower_bound(regions, pattern);
      if (pattern != regions[from] && to != regions.end() && *to == pattern) {
        graph.edges.emplace_back(from, to - regions.begin());
      }
      pattern[neuron] = regions[from][neuron];
    }
  }
  return graph;
}

inline double degree_deviation(const SmallGraph& graph) {
  std::vector<double> degrees(graph.regions.size());
  for (const auto& [from, to] : graph.edges) {
    ++degrees[from];
    ++degrees[to];
  }
  const auto count = static_cast<double>(degrees.size());
  double squares = 0;
  for (const double degree : degrees) {
    squares += std::pow(degree - 2 * static_cast<double>(graph.edges.size()) / count, 2);
  }
  return std::sqrt(squares / count);
}

}  // namespace dualgraph::testing
