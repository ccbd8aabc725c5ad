#include "arrangement/linear_bounds.hpp"

#include <gtest/gtest.h>

#include "arrangement/stable_neurons.hpp"
#include "core/rounded_arithmetic.hpp"
#include "hard_networks.hpp"
#include "network/decide_layer.hpp"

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

/// Narrows the rows of a node as far as it can, and compares them with the values at a point.
void expect_node_within_bounds(std::size_t node, LinearBounds& bounds, ExactPass& exact) {
  std::vector<Symbols::Enclosure> enclosures;
  for (const std::size_t index : positions(bounds.rows(node).size())) {
    enclosures.push_back({index, bounds.rows(node).range(index)});
  }
  bounds.narrow(bounds.rows(node), enclosures);
  for (const auto& [index, range] : enclosures) {
    ASSERT_TRUE(is_at_most(exact.value(node, index), range.upper));
    ASSERT_TRUE(is_at_most(-exact.value(node, index), -range.lower));
  }
}

/// Returns whether there were bounds on the outputs.
bool expect_bounds_hold(const Network& network, LinearBounds& bounds, ExactPass& exact) {
  const bool is_whole = bounds.relax_through(network.nodes().size() - 1);
  for (const Layer& layer : network.layers()) {
    for (std::size_t index = 0; index < layer.width; ++index) {
      const lp::Bounds range = bounds.ranges()[layer.first_neuron + index];
      EXPECT_TRUE(is_at_most(exact.neuron(layer, index), range.upper));
      EXPECT_TRUE(is_at_most(-exact.neuron(layer, index), -range.lower));
    }
  }
  for (std::size_t node = 0; is_whole && node < network.nodes().size(); ++node) {
    expect_node_within_bounds(node, bounds, exact);
  }
  EXPECT_FALSE(is_whole && bounds.program().is_refuted());
  return is_whole;
}

/// The neurons up to a random layer's start, or up to any neuron of a layer of rectifiers.
std::vector<Wall> random_walls(const Network& network, SignView signs, std::mt19937_64& engine) {
  const Layer& layer = network.layers()[engine() % network.layers().size()];
  std::vector<Wall> walls;
  for (const std::size_t neuron :
       positions(layer.first_neuron + (layer.is_extremum ? 0 : engine() % (layer.width + 1)))) {
    walls.push_back({neuron, is_active(signs, neuron)});
  }
  return walls;
}

// The bounds are attained at corners, and in a box of a few ulps only rounding is left.
TEST(LinearBounds, HoldAtCornersInExactArithmetic) {
  int bounded = 0;
  for (std::uint64_t seed = 0; seed < 240; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 engine(seed);
    const Network network = hard_network(seed);
    const std::array ends{std::array{-3.3, 0.0, 1 - 0x1p-52}[seed % 3], 1.0};
    LinearBounds bounds(network);
    for (int cell = 0; cell < 4; ++cell) {
      std::vector<double> corner(network.inputs());
      std::ranges::generate(corner, [&] { return ends[engine() % 2]; });
      ExactPass exact(network, corner);
      const std::vector<Wall> walls =
          cell == 0 ? std::vector<Wall>() : random_walls(network, exact.signs(), engine);
      bounds.start(Domain::cube(network.inputs(), ends[0], ends[1]),
                   {exact.signs(), walls.size(), walls});
      bounded += expect_bounds_hold(network, bounds, exact) ? 1 : 0;
    }
  }
  EXPECT_GT(bounded, 480);
}

/// Functions that are the inputs themselves.
RoundedRows identity_rows(std::size_t inputs) {
  RoundedRows rows(inputs, 1 + inputs);
  for (std::size_t input = 0; input < inputs; ++input) {
    rows.set(input, 1 + input, {1});
  }
  return rows;
}

void expect_floors_hold(std::size_t node, LinearBounds& bounds, ExactPass& exact,
                        std::span<const double> point) {
  const std::vector<Rounded> floors = bounds.floors(bounds.rows(node));
  for (std::size_t index = 0; index < bounds.rows(node).size(); ++index) {
    Rounded floor = floors[index * (1 + point.size())];
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      floor += floors[index * (1 + point.size()) + 1 + axis] * Rounded{point[axis]};
    }
    ASSERT_TRUE(!std::isfinite(floor.value + floor.error) ||
                Rational(floor.value) - floor.error <= exact.value(node, index));
  }
}

TEST(LinearBounds, HoldAtTheVerticesThatTheyAreGiven) {
  int bounded = 0;
  for (std::uint64_t seed = 0; seed < 240; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 engine(seed);
    const Network network = hard_network(seed);
    const std::size_t output = network.nodes().size() - 1;
    std::uniform_real_distribution<double> near(0.7, std::array{3.0, 0.8, 0.7 + 1e-15}[seed % 3]);
    std::vector points(4, std::vector<double>(network.inputs()));
    std::vector<Rounded> vertices;
    for (std::vector<double>& point : points) {
      std::ranges::generate(point, [&] { return vertices.emplace_back(near(engine)).value; });
    }
    LinearBounds bounds(network);
    std::vector<lp::Bounds> known;
    // The second time, neurons that are known to be off are left out.
    for (int pass = 0; pass < 2; ++pass) {
      bounds.start(vertices, network.inputs(), {.known = known});
      bounds.assume(0, identity_rows(network.inputs()));
      if (!bounds.relax_through(output)) {
        break;
      }
      ++bounded;
      for (const std::vector<double>& point : points) {
        ExactPass exact(network, point);
        expect_node_within_bounds(output, bounds, exact);
        expect_floors_hold(output, bounds, exact, point);
      }
      known.assign(bounds.ranges().begin(), bounds.ranges().end());
    }
  }
  EXPECT_GT(bounded, 240);
}

/// Two copies of a layer, whose biases differ by `shift`, and the sum of their differences.
Network network_and_copy(std::uint64_t seed, double shift) {
  constexpr std::size_t width = 12;
  std::mt19937_64 engine(seed);
  const DenseMap weights{width, 2, random_weights(2 * width, 1, engine)};
  const std::vector<double> slopes(width, std::array{0.0, 0.1, -1.0, 2.0}[seed % 4]);
  std::vector<double> bias = random_weights(width, 0.3, engine);
  Network network({2});
  std::vector<Term> terms;
  for (const double sign : {1, -1}) {
    const std::size_t source = network.add({"affine", {width}, Affine{{{0, weights}}, bias, {}}});
    terms.push_back({network.add({"units", {width}, Rectifier{source, slopes}}),
                     DenseMap{1, width, std::vector(width, sign)}});
    std::ranges::transform(bias, bias.begin(), [&](double value) { return value + shift; });
  }
  network.add({"difference", {1}, Affine{terms, {0}, {}}});
  return network;
}

TEST(LinearBounds, FollowTheOriginalOfACopy) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const Network network = network_and_copy(seed, seed % 8 < 4 ? 1e-6 : -1e-6);
    LinearBounds bounds(network, true);
    for (const double coordinate : {-1.0, 0.1, 1.0}) {
      ExactPass exact(network, std::array{coordinate, 1.0});
      bounds.start(Domain::cube(2, -1, 1), {});
      ASSERT_TRUE(expect_bounds_hold(network, bounds, exact));
    }
    const lp::Bounds range = bounds.rows(network.nodes().size() - 1).range(0);
    EXPECT_LT(range.upper - range.lower, 1e-4);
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
  LinearBounds bounds(network);
  bounds.start(chart);
  ASSERT_TRUE(bounds.relax_through(network.layers().back().node));
  EXPECT_NEAR(bounds.ranges()[2].upper, 1.5, 1e-12);
  const SignVector signs = signs_from_text("110");
  bounds.start(Domain::cube(1, -1, 1), {signs, 1});
  ASSERT_TRUE(bounds.relax_through(network.layers().back().node));
  EXPECT_NEAR(bounds.ranges()[2].lower, 0.5, 1e-12);
  EXPECT_NEAR(bounds.ranges()[2].upper, 0.5, 1e-12);
}

// Where x is positive, x + 0.5 is too, though it changes its sign in the box.
TEST(LinearBounds, UseTheWallsOfACell) {
  const Network network = relu_network({{{1, 0}, {1, 0.5}}});
  LinearBounds bounds(network);
  const SignVector signs = signs_from_text("10");
  const std::array walls{Wall{0, true}};
  bounds.start(Domain::cube(1, -1, 1), {signs, 1, walls});
  ASSERT_TRUE(bounds.relax_through(network.layers().back().node));
  EXPECT_NEAR(bounds.ranges()[1].lower, 0.5, 1e-12);
}

TEST(LinearBounds, AreUnknownAfterAnOverflow) {
  const Network network = correlated_network();
  LinearBounds bounds(network);
  bounds.start(Domain::cube(1, -1e308, 1e308), {});
  EXPECT_FALSE(bounds.relax_through(network.layers().back().node));
  EXPECT_TRUE(std::ranges::all_of(bounds.ranges(), &lp::Bounds::is_free));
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
