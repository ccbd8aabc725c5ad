#include "cells/zonotope.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "cells/sandwich_cell.hpp"
#include "support/graphs.hpp"

namespace dualgraph::testing {
namespace {

/// Weights whose sizes vary by input, and no biases.
Rows uneven_rows(std::size_t neurons, std::size_t inputs, std::mt19937_64& engine) {
  std::uniform_real_distribution<double> uniform(-1, 1);
  Rows rows(neurons, std::vector<double>(inputs + 1));
  for (std::size_t input = 0; input < inputs; ++input) {
    const int exponent = -static_cast<int>(engine() % 6);
    for (std::vector<double>& row : rows) {
      row[input] = std::ldexp(uniform(engine), exponent);
    }
  }
  return rows;
}

std::optional<FirstLayerImage> image_of_cube(const Network& network) {
  const Domain cube = Domain::cube(network.inputs(), -1, 1);
  return FirstLayerImage::of(network, cube, make_chart(network, cube));
}

/// The middle of the side of a polygon that is parallel to a generator. It is exact.
std::vector<double> middle_of_side(const Zonotope& polygon, std::size_t side) {
  std::vector<double> point{1, 0, 0, 0};
  const auto along = polygon.generator(side);
  for (std::size_t input = 0; input < polygon.input_stride(); ++input) {
    const auto other = polygon.generator(input);
    simd::add_scaled(
        point, sgn(Rational(Rational(along[1]) * other[2] - Rational(along[2]) * other[1])), other);
  }
  return point;
}

TEST(PreimageSearch, ProvesNoPointOutsideAndAllThatAreWellInside) {
  std::mt19937_64 engine(1);
  for (const std::size_t inputs : {2, 3, 40, 70}) {
    const Zonotope polygon =
        image_of_cube(relu_network({uneven_rows(2, inputs, engine)}))->zonotope;
    PreimageSearch preimages(polygon);
    for (std::size_t side = 0; side < inputs; ++side) {
      const std::vector<double> middle = middle_of_side(polygon, side);
      const auto is_proved = [&](double gauge) {
        return preimages.search(std::vector{1.0, gauge * middle[1], gauge * middle[2], 0.0}) ==
               PreimageSearch::Location::inside;
      };
      EXPECT_TRUE(is_proved(0.5));
      for (int bits = 1; bits < 50; bits += 3) {
        is_proved(1 - std::ldexp(1, -bits));  // The next search starts from here.
        EXPECT_FALSE(is_proved(1 + std::ldexp(1, -bits))) << inputs << ", " << side << ", " << bits;
      }
    }
  }
}

/// The largest value on [-1, 1]^d of a combination of rows.
Rational highest_on_cube(const Rows& rows, const std::vector<double>& weights) {
  Rational highest = 0;
  for (std::size_t column = 0; column < rows[0].size(); ++column) {
    Rational sum = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      sum += Rational(weights[row]) * rows[row][column];
    }
    highest += column + 1 < rows[0].size() ? abs(sum) : sum;
  }
  return highest;
}

TEST(ZonotopeSection, IsRightOrSilentAboutWallsThatGrazeTheBox) {
  std::mt19937_64 engine(2);
  for (int trial = 0; trial < 600; ++trial) {
    const std::size_t width = 1 + engine() % 5;
    const int exponent = trial % 3 == 0 ? static_cast<int>(engine() % 300) - 150 : 0;
    Rows first = uneven_rows(width, 10 + engine() % 30, engine);
    for (std::vector<double>& row : first) {
      row.back() = std::ldexp(41.1, static_cast<int>(engine() % 8));  // It is always active.
      std::ranges::for_each(row, [&](double& entry) { entry = std::ldexp(entry, exponent); });
    }
    Rows second = uneven_rows(1, width, engine);
    const int bits = static_cast<int>(engine() % 56);
    const Rational highest = highest_on_cube(first, second[0]);
    second[0].back() = std::ldexp(trial % 2 == 0 ? 1 : -1, exponent - bits) - highest.get_d();

    const Network network = relu_network({first, second});
    const FirstLayerImage image = image_of_cube(network).value();
    Hyperplanes hyperplanes(network, image.chart);
    hyperplanes.follow(signs_from_text(std::string(width + 1, '1')));
    const lp::Proof proof =
        ZonotopeSection(image.zonotope, image.chart, hyperplanes).test(width)[1];
    if (proof != lp::Proof::none || bits < 10) {
      const bool cuts = highest + second[0].back() >= 0;
      EXPECT_EQ(proof, cuts ? lp::Proof::has_interior : lp::Proof::empty_closure) << trial;
    }
  }
}

TEST(Zonotope, TakesConstantDependentAndDeadNeurons) {
  const Network network =
      relu_network({{{0, 0, 0, 0, 1}, {1, 1, 0, 0, 0}, {2, 2, 0, 0, 0.5}, {0, 1, 1, 1, -9}}});
  EXPECT_EQ(image_of_cube(network).value().zonotope.dimension(), 2U);
}

TEST(Zonotope, IsNotMadeIfItIsNearlyFlat) {
  EXPECT_FALSE(image_of_cube(relu_network({{{1, 1, 0, 0}, {1, 1, 1e-9, 0}}})));
}

}  // namespace
}  // namespace dualgraph::testing
