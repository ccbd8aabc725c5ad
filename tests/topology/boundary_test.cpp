#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "support/graphs.hpp"
#include "topology/network_sample.hpp"
#include "topology/polylines.hpp"
#include "topology/voronoi.hpp"

namespace dualgraph::testing {
namespace {

/// |x| + |y| - radius.
Network diamond(double radius) {
  Network network = relu_network({{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}}});
  network.add_dense("sum", {1, 4, {1, 1, 1, 1}}, {-radius});
  return network;
}

TEST(Polylines, GoRoundADiamondOrCutItsCorners) {
  const Domain box = Domain::cube(2, -1, 1);
  const std::vector<Polyline> loop = decision_polylines(diamond(0.5), box);
  ASSERT_EQ(loop.size(), 1);
  EXPECT_TRUE(loop[0].is_loop);
  EXPECT_EQ(loop[0].corners.size(), 5);
  for (const auto [x, y] : sample_evenly(loop, 4)) {
    EXPECT_NEAR(std::abs(x), 0.25, 1e-15);
    EXPECT_NEAR(std::abs(y), 0.25, 1e-15);
  }
  const std::vector<Polyline> corners = decision_polylines(diamond(1.5), box);
  EXPECT_EQ(corners.size(), 4);
  EXPECT_TRUE(std::ranges::none_of(corners, &Polyline::is_loop));
  EXPECT_TRUE(decision_polylines(diamond(3), box).empty());
}

TEST(Polylines, OfRandomNetworksEndOnTheBorderOrClose) {
  for (const Shape& widths : {Shape{2, 1}, {2, 10, 10, 1}, {2, 9, 1, 9, 1}, {2, 5, 5, 5, 5, 1}}) {
    int components = 0;
    for (std::size_t index = 0; index < 150; ++index) {
      const NetworkSample sample =
          sample_boundary({.widths = widths, .points = 1, .boundary = BoundaryKind::exact}, index);
      int loops = 0;
      for (auto first = sample.polylines.begin(); first != sample.polylines.end(); ++components) {
        const auto gap = std::find_if(first, sample.polylines.end(),
                                      [](PlanePoint point) { return std::isnan(point.x); });
        for (const PlanePoint end : {*first, *(gap - 1)}) {
          EXPECT_TRUE(*first == *(gap - 1) ||
                      std::max(std::abs(end.x), std::abs(end.y)) > 1 - 1e-9);
        }
        loops += *first == *(gap - 1) ? 1 : 0;
        first = gap + 1;
      }
      EXPECT_EQ(loops, sample.loops);
    }
    EXPECT_GT(components, 10);
  }
}

TEST(VoronoiSampler, FindsPointsWhereTheTwoNearestClassesTie) {
  for (const std::size_t dimension : {1, 2, 3, 9}) {
    Random random(dimension);
    std::vector<double> points(60 * dimension);
    std::vector<std::int64_t> labels(60);
    std::ranges::generate(points, [&] { return random.between(0, 1); });
    std::ranges::generate(labels, [&] { return 5 * random.below(3); });
    const VoronoiSampler sampler(points, labels, Domain::cube(dimension, 0, 1));
    std::vector<double> point(dimension);
    for (int trial = 0; trial < 200; ++trial) {
      sampler.sample(random, point);
      std::array nearest{99.0, 99.0, 99.0};
      for (std::size_t row = 0; row < labels.size(); ++row) {
        double squares = 0;
        for (std::size_t axis = 0; axis < dimension; ++axis) {
          squares += std::pow(point[axis] - points[row * dimension + axis], 2);
        }
        nearest[labels[row] / 5] = std::min(nearest[labels[row] / 5], squares);
      }
      std::ranges::sort(nearest);
      EXPECT_NEAR(nearest[0], nearest[1], 1e-12);
      EXPECT_TRUE(std::ranges::min(point) >= 0 && std::ranges::max(point) <= 1);
    }
  }
}

TEST(NetworkSample, LiesWithinAGridStepOfAStraightBoundary) {
  int boundaries = 0;
  for (std::size_t index = 0; index < 20; ++index) {
    const NetworkSample sample =
        sample_boundary({.widths = {2, 1}, .points = 50, .grid = 41}, index);
    const auto& line = sample.parameters;
    EXPECT_EQ(sample.has_boundary, std::abs(line[0]) + std::abs(line[1]) > std::abs(line[2]));
    boundaries += sample.has_boundary ? 1 : 0;
    for (const auto [x, y] : sample.points) {
      EXPECT_LT(std::abs(line[0] * x + line[1] * y + line[2]) / std::hypot(line[0], line[1]), 0.05);
    }
  }
  EXPECT_GT(boundaries, 5);
}

}  // namespace
}  // namespace dualgraph::testing
