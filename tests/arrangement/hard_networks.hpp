// Seeded networks that strain an error bound, with every kind of map.
#pragma once

#include <cmath>
#include <random>

#include "support/random_networks.hpp"
#include "support/window_networks.hpp"

namespace dualgraph::testing {

inline std::vector<double> random_weights(std::size_t count, double scale,
                                          std::mt19937_64& engine) {
  std::vector<double> weights(count);
  for (double& weight : weights) {
    weight = scale * (std::ldexp(static_cast<double>(engine() >> 11), -52) - 1);
  }
  return weights;
}

/// Padded convolutions on an image of 2 x 2 pixels, each with a skip connection.
inline Network residual_network(std::size_t layers, std::mt19937_64& engine) {
  Network network({2});
  network.add_dense("dense", {8, 2, random_weights(16, 1, engine)}, random_weights(8, 1, engine));
  for (std::size_t layer = 0; layer < layers; ++layer) {
    const std::size_t source = network.add_rectifier("rectifier", layer % 2 == 0 ? 0 : 0.1);
    const Convolution map{.input_channels = 2,
                          .output_channels = 2,
                          .input = {2, 2},
                          .output = {2, 2},
                          .kernel = {3, 3},
                          .padding_before = {1, 1},
                          .weights = random_weights(36, 1, engine)};
    const SparseMap skip = SparseMap::diagonal(random_weights(8, 1, engine));
    network.add({"block",
                 {8},
                 Affine{{{source, map}, {source - 1, skip}}, random_weights(8, 1, engine), {}}});
  }
  return network;
}

/// Weights, slopes and divisors of such sizes that products underflow and overflow.
inline Network extreme_network(std::mt19937_64& engine) {
  const auto scale = [&] {
    return std::ldexp(1.0, engine() % 2 == 0 ? 0 : static_cast<int>(engine() % 2000) - 1000);
  };
  Network network({2});
  for (std::size_t width = 2; network.layers().size() < 3; width = 3) {
    const DenseMap map{3, width, random_weights(3 * width, scale(), engine)};
    network.add({"affine",
                 {3},
                 Affine{{{network.nodes().size() - 1, map}},
                        random_weights(3, engine() % 2 == 0 ? 0 : scale(), engine),
                        random_weights(engine() % 2 * 3, scale(), engine)}});
    network.add_rectifier("rectifier",
                          random_weights(1, engine() % 2 == 0 ? 0 : 3 * scale(), engine)[0]);
  }
  return network;
}

inline Network hard_network(std::uint64_t seed) {
  std::mt19937_64 engine(seed);
  switch (seed % 8) {
    case 0:
      return residual_network(3, engine);
    case 1:
      return windowed_problem(seed).network;
    case 2:
      return relu_network(degenerate_case(seed).layers);
    case 3:
    case 4:
      return branching_network(seed, 1 + engine() % 5);
    default:
      return extreme_network(engine);
  }
}

}  // namespace dualgraph::testing
