#include "network/forward.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace dualgraph::testing {
namespace {

std::vector<double> normal_values(std::size_t count) {
  std::mt19937 random(count);
  std::vector<double> values(count);
  std::ranges::generate(values, [&] { return std::normal_distribution<>()(random); });
  return values;
}

TEST(Forward, GivesOutputsPatternsAndClassesWorkedOutByHand) {
  Network network({2});
  network.add_rectifier("leaky", 0.5);
  network.add({"pool", {1}, Extremum{1, {0, 2}, {0, 1}}});
  network.add(
      {"skip", {1}, Affine{{{2, DenseMap{1, 1, {2}}}, {0, DenseMap{1, 2, {1, 0}}}}, {1}, {2}}});
  const Evaluation result = evaluate(network, std::vector<double>{1, 3, -2, -4, -1, 0});
  EXPECT_EQ(result.outputs, (std::vector<double>{4, -1.5, 0}));
  EXPECT_EQ(result.patterns, (std::vector<std::uint8_t>{0xe0, 0, 0x20}));
  EXPECT_EQ(without_pooling(network, result.patterns), (std::vector<std::uint8_t>{0xc0, 0, 0}));
  EXPECT_EQ(result.predicted, (std::vector<std::int32_t>{1, 0, 0}));
  EXPECT_EQ(predicted_class(std::vector<double>{1, 2, 2}), 1);
  EXPECT_EQ(predicted_class(std::vector<double>{3, 1, 1}, Winner::lowest), 1);
  EXPECT_EQ(predicted_class(std::vector<double>{-1}, Winner::lowest), 1);
  EXPECT_EQ(predicted_class(std::vector<double>{0}, Winner::lowest), 0);
  EXPECT_EQ(margin_of(std::vector<double>{7, 1, 3}, Winner::highest), 4);
  EXPECT_EQ(margin_of(std::vector<double>{7, 1, 3}, Winner::lowest), 2);
  EXPECT_EQ(margin_of(std::vector<double>{-5}, Winner::highest), 5);
}

TEST(Forward, ConvolvesAsTheMapsEntriesSay) {
  const Convolution map{4, 6, 2, {5, 7}, {3, 6}, {3, 2}, {2, 1}, {1, 2}, {1, 1}, normal_values(72)};
  Network network({4, 5, 7});
  network.add({"conv", {6, 3, 6}, Affine{{{0, map}}, normal_values(108), {}}});
  const std::vector<double> point = normal_values(140);
  std::vector<double> expected = normal_values(108);
  for_each_entry(map, [&](std::size_t row, std::size_t column, std::size_t weight) {
    expected[row] += map.weights[weight] * point[column];
  });
  const Evaluation result = evaluate(network, point);
  for (std::size_t unit = 0; unit < expected.size(); ++unit) {
    EXPECT_NEAR(result.outputs[unit], expected[unit], 1e-12);
  }
}

TEST(Forward, APointsResultDoesNotDependOnItsBatch) {
  Network network({37});
  network.add_dense("first", {29, 37, normal_values(29 * 37)}, normal_values(29));
  network.add_rectifier("relu");
  network.add_dense("last", {1, 29, normal_values(29)}, {0});
  const std::vector<double> points = normal_values(60 * 37);
  const Evaluation all = evaluate(network, points);
  for (std::size_t row = 0; row < 60; ++row) {
    const Evaluation alone = evaluate(network, std::span(points).subspan(row * 37, 37));
    EXPECT_EQ(alone.outputs[0], all.outputs[row]);
    EXPECT_TRUE(std::ranges::equal(alone.patterns, std::span(all.patterns).subspan(row * 4, 4)));
  }
}

}  // namespace
}  // namespace dualgraph::testing
