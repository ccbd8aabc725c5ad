#include "arrangement/linear_bounds.hpp"

#include <gtest/gtest.h>

#include "arrangement/point_pass.hpp"
#include "arrangement/stable_neurons.hpp"
#include "hard_networks.hpp"

namespace dualgraph::testing {
namespace {

/// A network at one point of a box that is its own centred chart, in exact arithmetic.
class ExactPass {
 public:
  ExactPass(const Network& network, std::span<const double> point)
      : maps_(network), signs_(words_for(network.bits())) {
    maps_.set(0, {Fractions::of(point), 1});
    for (const Layer& layer : network.layers()) {
      decide_layer(
          network, layer, signs_, [&](std::size_t index) { return value(layer.source, index); },
          [](const Rational& lead, std::size_t /*neuron*/) { return lead > 0; });
      maps_.follow(signs_);
    }
  }

  [[nodiscard]] SignView signs() const { return signs_; }
  Rational value(std::size_t node, std::size_t index) {
    return Rational(maps_.row(node, index)[0]) / maps_.denominator(node);
  }
  Rational neuron(const Layer& layer, std::size_t index) {
    return Rational(maps_.neuron(layer.first_neuron + index)[0]) / maps_.denominator(layer.source);
  }

 private:
  ExactMaps maps_;
  SignVector signs_;
};

bool is_at_most(const Rational& value, double bound) {
  return bound == lp::infinity || (std::isfinite(bound) && value <= bound);
}

/// The tightest double that bounds a function on a cell that is one corner of the cube.
double highest_at(std::span<const double> corner, RoundedRow function) {
  Rational sum = Rational(function.values[0]) + function.errors[0];
  for (std::size_t column = 1; column <= corner.size(); ++column) {
    sum += Rational(function.values[column]) * corner[column - 1] +
           Rational(function.errors[column]) * std::abs(corner[column - 1]);
  }
  const double near = sum.get_d();
  return std::isfinite(near) && near >= sum
             ? near
             : std::nextafter(std::isfinite(near) ? near : lp::infinity, lp::infinity);
}

void expect_bounds_hold(const Network& network, LinearBounds& bounds, ExactPass& exact,
                        std::mt19937_64& engine) {
  for (const Layer& layer : network.layers()) {
    for (std::size_t index = 0; index < layer.width; ++index) {
      const lp::Bounds range = bounds.range(layer.first_neuron + index);
      ASSERT_TRUE(is_at_most(exact.neuron(layer, index), range.upper));
      ASSERT_TRUE(is_at_most(-exact.neuron(layer, index), -range.lower));
    }
  }
  for (std::size_t node = 0; node < network.nodes().size(); ++node) {
    const std::vector<double> weights = random_weights(network.nodes()[node].size(), 1, engine);
    Rational sum;
    for (std::size_t index = 0; index < weights.size(); ++index) {
      sum += weights[index] * exact.value(node, index);
    }
    ASSERT_TRUE(is_at_most(sum, bounds.highest(node, weights)));
  }
}

// The bounds are attained at corners, and on a cell that is one point only rounding is left.
TEST(LinearBounds, HoldAtCornersInExactArithmetic) {
  for (std::uint64_t seed = 0; seed < 240; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 engine(seed);
    const Network network = hard_network(seed);
    const std::array ends{seed % 3 == 0 ? -3.3 : 0, 1.0};
    const Chart chart =
        make_centred_chart(network, Domain::cube(network.inputs(), ends[0], ends[1]));
    Hyperplanes hyperplanes(network, chart);
    LinearBounds bounds(network, chart, hyperplanes);
    for (int cell = 0; cell < 4; ++cell) {
      std::vector<double> corner(network.inputs());
      std::ranges::generate(corner, [&] { return ends[engine() % 2]; });
      ExactPass exact(network, corner);
      LinearBounds::Highest highest;
      if (cell >= 2 && chart.dimension() == corner.size()) {
        highest = [&](RoundedRow function) { return highest_at(corner, function); };
      }
      hyperplanes.follow(exact.signs());
      bounds.set_cell(exact.signs(), cell % 2 * engine() % (network.bits() + 1), highest);
      expect_bounds_hold(network, bounds, exact, engine);
    }
  }
}

// On [-1, 1], relu(x) - relu(x + 2) + 2.5 lies in [0.5, 1.5]. Intervals would give 2.5 at most.
Network correlated_network() {
  return relu_network({{{1, 0}, {1, 2}}, {{1, -1, 2.5}}});
}

TEST(LinearBounds, KeepTrackOfWhatNeuronsHaveInCommon) {
  const Network network = correlated_network();
  const Chart chart = make_chart(network, Domain::cube(1, -1, 1));
  Hyperplanes hyperplanes(network, chart);
  const StableNeurons stable(network, chart, hyperplanes);
  EXPECT_EQ(stable.side(0), Side::both);
  EXPECT_EQ(stable.side(1), Side::active);
  LinearBounds bounds(network, chart, hyperplanes);
  EXPECT_NEAR(bounds.range(2).upper, 1.5, 1e-12);
  const SignVector signs = signs_from_text("110");
  hyperplanes.follow(signs);
  bounds.set_cell(signs, 1);
  EXPECT_NEAR(bounds.range(2).lower, 0.5, 1e-12);
  EXPECT_NEAR(bounds.range(2).upper, 0.5, 1e-12);
}

TEST(LinearBounds, AreUnknownOnAnUnboundedCell) {
  const Network network = correlated_network();
  const Chart chart = make_chart(network, Domain::unbounded(1));
  Hyperplanes hyperplanes(network, chart);
  LinearBounds bounds(network, chart, hyperplanes);
  for (std::size_t neuron = 0; neuron < network.bits(); ++neuron) {
    EXPECT_TRUE(bounds.range(neuron).is_free());
  }
}

TEST(StableNeurons, LeaveOutANeuronThatTouchesTheBox) {
  const Network network = relu_network({{{1, 1, 0}, {-1, -1, 0}, {0, 0, 0}}});
  const Chart chart = make_chart(network, Domain::cube(2, 0, 1));
  Hyperplanes hyperplanes(network, chart);
  StableNeurons stable(network, chart, hyperplanes);
  stable.enter_layer(0);
  for (std::size_t neuron = 0; neuron < network.bits(); ++neuron) {
    EXPECT_EQ(stable.side(neuron), Side::both);
  }
}

}  // namespace
}  // namespace dualgraph::testing
