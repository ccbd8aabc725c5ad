#include <gtest/gtest.h>

#include "arrangement/hyperplanes.hpp"
#include "hard_networks.hpp"

namespace dualgraph::testing {
namespace {

SignVector random_signs(const Network& network, std::mt19937_64& engine) {
  SignVector signs(words_for(network.bits()));
  for (std::size_t neuron = 0; neuron < network.bits(); ++neuron) {
    set_active(signs, neuron, engine() % 3 != 0);
  }
  return signs;
}

/// A number that has overflowed claims nothing.
bool encloses(RoundedRow row, std::span<const Integer> exact, const Integer& denominator) {
  for (std::size_t column = 0; column < exact.size(); ++column) {
    const auto [value, error] = row[column];
    if (std::isfinite(value) && std::isfinite(error) &&
        abs(Rational(value) * denominator - exact[column]) > Rational(error) * denominator) {
      return false;
    }
  }
  return true;
}

void expect_enclosures(const Network& network, std::mt19937_64& engine) {
  const Chart chart = make_chart(network, Domain::cube(network.inputs(), -0.3, 0.7));
  Hyperplanes hyperplanes(network, chart);
  for (int cell = 0; cell < 2; ++cell) {
    hyperplanes.follow(random_signs(network, engine));
    for (std::size_t neuron = network.bits(); neuron-- > 0;) {
      const auto exact = hyperplanes.exact(neuron);
      ASSERT_TRUE(encloses(hyperplanes.rounded(neuron), exact, hyperplanes.denominator(neuron)));
    }
  }
}

Network deep_network(std::size_t layers, double bias, std::mt19937_64& engine) {
  constexpr std::size_t width = 16;
  Network network({2});
  for (std::size_t columns = 2; network.layers().size() < layers; columns = width) {
    network.add_dense("dense", {width, columns, random_weights(width * columns, 0.6, engine)},
                      random_weights(width, bias, engine));
    network.add_rectifier("rectifier");
  }
  return network;
}

TEST(Hyperplanes, RoundedRowsEncloseTheExactOnes) {
  for (std::uint64_t seed = 0; seed < 160; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 engine(seed);
    expect_enclosures(seed % 9 == 0 ? relu_network(deep_case(seed).layers) : hard_network(seed),
                      engine);
  }
}

TEST(Hyperplanes, RoundedRowsEncloseTheExactOnesInLayersOfEveryShape) {
  std::mt19937_64 engine(3);
  for (std::size_t inputs = 1; inputs <= 12; ++inputs) {
    Network network({inputs});
    for (const std::size_t width : {3, 5, 8, 9, 13, 20}) {
      const std::size_t columns = network.nodes().back().size();
      network.add_dense("dense", {width, columns, random_weights(width * columns, 1, engine)},
                        random_weights(width, 1, engine));
      network.add_rectifier("rectifier", width == 8 ? 0.1 : 0);
    }
    expect_enclosures(network, engine);
  }
}

TEST(Hyperplanes, RoundedRowsEncloseTheExactOnesInDeepNetworks) {
  std::mt19937_64 engine(1);
  expect_enclosures(deep_network(60, 0.3, engine), engine);
  expect_enclosures(residual_network(60, engine), engine);
}

TEST(Hyperplanes, HaveTheSameDigitsAfterFlipsAsFromScratch) {
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    std::mt19937_64 engine(seed);
    const Network network = seed % 3 == 0 ? residual_network(3, engine) : image_slice(seed).network;
    const Chart chart = make_chart(network, Domain::cube(2, -0.3, 0.7));
    Hyperplanes updated(network, chart);
    SignVector signs = random_signs(network, engine);
    for (int step = 0; step < 12; ++step) {
      flip(signs, engine() % network.bits());
      updated.follow(signs);
      Hyperplanes fresh(network, chart);
      fresh.follow(signs);
      // Later layers are left stale at times, so that several changes reach them at once.
      for (std::size_t neuron = engine() % network.bits(); neuron-- > 0;) {
        ASSERT_TRUE(
            std::ranges::equal(updated.rounded(neuron).values, fresh.rounded(neuron).values));
        ASSERT_TRUE(
            std::ranges::equal(updated.rounded(neuron).errors, fresh.rounded(neuron).errors));
        ASSERT_EQ(updated.implied_sign(neuron), fresh.implied_sign(neuron));
      }
    }
  }
}

TEST(Hyperplanes, BoundsStaySmallAndZerosStayExactAtAnyDepth) {
  std::mt19937_64 engine(2);
  for (const std::size_t layers : {3, 30, 100}) {
    const Network network = deep_network(layers, 0, engine);
    const Chart chart = make_chart(network, Domain::cube(2, 0, 1));
    Hyperplanes hyperplanes(network, chart);
    SignVector signs(words_for(network.bits()));
    for (std::size_t neuron = 0; neuron < network.bits(); ++neuron) {
      const RoundedRow row = hyperplanes.rounded(neuron);
      ASSERT_TRUE(row[0].is_exact_zero());
      ASSERT_LT(row.errors[1] + row.errors[2],
                0x1p-12 * (std::abs(row.values[1]) + std::abs(row.values[2])));
      set_active(signs, neuron, row.values[1] + row.values[2] > 0);
      hyperplanes.follow(signs);
    }
  }
}

/// Rounding to one double would hide an error in the later limbs. So this appends three nodes, each
/// of which takes the leading double away from the constants of the outputs.
Network with_leading_bits_removed(Network network, std::span<const Rational> constants) {
  std::vector<Rational> rest(constants.begin(), constants.end());
  for (int limb = 0; limb < 3; ++limb) {
    std::vector<double> bias;
    for (Rational& number : rest) {
      bias.push_back(std::isfinite(number.get_d()) ? -number.get_d() : 0);
      number += bias.back();
    }
    const SparseMap identity = SparseMap::diagonal(std::vector<double>(rest.size(), 1));
    network.add(
        {"rest", {rest.size()}, Affine{{{network.nodes().size() - 1, identity}}, bias, {}}});
  }
  return network;
}

ExactMaps exact_maps_of(const Network& network, const ExactRows& inputs, SignView signs) {
  ExactMaps maps(network);
  maps.set(0, inputs);
  maps.follow(signs);
  return maps;
}

TEST(ExpansionMaps, EveryLimbIsWithinTheBound) {
  for (std::uint64_t seed = 0; seed < 240; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 engine(seed);
    const Network original = hard_network(seed);
    const SignVector signs = random_signs(original, engine);
    ExactRows inputs{Fractions::of(random_weights(original.inputs() * 5, 1, engine)), 5};
    inputs.denominator *= 3;
    const ExactRows outputs =
        exact_maps_of(original, inputs, signs).rows(original.nodes().size() - 1);
    std::vector<Rational> constants;
    constants.reserve(outputs.size());
    for (std::size_t row = 0; row < outputs.size(); ++row) {
      constants.emplace_back(Rational(outputs.row(row)[0]) / outputs.denominator);
    }
    const Network network = with_leading_bits_removed(original, constants);
    ExactMaps exact = exact_maps_of(network, inputs, signs);
    ExpansionMaps expansions(network, inputs.columns);
    const std::size_t limbs = 2 + engine() % 3;
    expansions.set(0, inputs, limbs + engine() % 2);
    for (std::size_t node = 1; node < network.nodes().size(); ++node) {
      expansions.evaluate(node, signs, limbs);
      RoundedRows rounded(network.nodes()[node].size(), inputs.columns);
      expansions.round(node, rounded);
      for (std::size_t row = 0; row < rounded.size(); ++row) {
        ASSERT_TRUE(encloses(rounded.row(row), exact.row(node, row), exact.rows(node).denominator));
      }
    }
  }
}

}  // namespace
}  // namespace dualgraph::testing
