// Every number about a region against rationals, on degenerate networks and at extreme scales.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/random.hpp"
#include "region/region.hpp"
#include "support/problems.hpp"
#include "support/random_networks.hpp"
#include "support/rational_region.hpp"

namespace dualgraph::testing {
namespace {

constexpr double six_digits = 5e-7;
constexpr double one_rounding = 0x1p-52;
constexpr double largest_double = std::numeric_limits<double>::max();
/// What a few steps lose in the subnormal range.
constexpr double subnormal_slack = 64 * std::numeric_limits<double>::denorm_min();

::testing::AssertionResult is_near(double value, const Rational& exact, double share) {
  const bool holds = std::isfinite(value)
                         ? abs(value - exact) <= share * abs(exact) + subnormal_slack
                         : !std::isnan(value) && (value > 0 ? exact : -exact) >= largest_double;
  return holds ? ::testing::AssertionSuccess()
               : ::testing::AssertionFailure() << value << " against " << exact.get_d();
}

/// A degenerate case whose layers, biases and box are scaled, up to the ends of the doubles' range.
Problem extreme_problem(std::uint64_t seed) {
  Random random(seed);
  const double reach = std::array{30, 70, 400, 900}.at(seed % 4);
  const auto scale = [&] {
    return random.below(2) == 0 ? 1 : std::exp2(random.between(-reach, reach));
  };
  auto [layers, domain] = degenerate_case(seed);
  const double size = scale();
  const double shift = random.below(3) == 0 ? size * std::exp2(random.between(0, 50)) : 0;
  domain.half_spaces.clear();
  for (std::size_t input = 0; input < domain.inputs(); ++input) {
    domain.lower[input] = domain.lower[input] * size + shift;
    domain.upper[input] = domain.upper[input] * size + shift;
  }
  for (Rows& rows : layers) {
    const double factor = scale();
    const double bias_factor = random.below(2) == 0 ? factor : scale();
    for (std::vector<double>& row : rows) {
      for (double& entry : row) {
        entry *= &entry == &row.back() ? bias_factor : factor;
      }
    }
  }
  return {relu_network(layers), domain};
}

/// Calls `check(problem, view, pattern, region)` for a few regions of every problem.
template <class Check>
void for_some_regions(const Check& check) {
  const auto check_some = [&](const Problem& problem, const SmallGraph& graph) {
    Region view(problem.network, problem.domain);
    const std::size_t step = 1 + graph.regions.size() / 4;
    for (std::size_t row = step / 2; row < graph.regions.size(); row += step) {
      SCOPED_TRACE(graph.regions[row]);
      const SignVector pattern = signs_from_text(graph.regions[row]);
      check(problem, view, pattern, RationalRegion(problem, pattern));
    }
  };
  for_each_problem(check_some);
  for (std::uint64_t seed = 0; seed < random_cases() / 2 && !::testing::Test::HasFailure();
       ++seed) {
    SCOPED_TRACE("extreme " + std::to_string(seed));
    const Problem problem = extreme_problem(seed);
    check_some(problem, collect_graph(*make_search(problem.network, problem.domain),
                                      problem.network.bits()));
  }
}

void expect_largest_ball(const Measures& measures, const RationalRegion& region) {
  if (std::isinf(measures.inradius)) {
    EXPECT_TRUE(region.holds_some_ball(largest_double * (1 - six_digits)));
    return;
  }
  const Rational radius = measures.inradius;
  const Rational error = radius * six_digits + subnormal_slack;
  EXPECT_TRUE(region.holds_some_ball(radius - error)) << measures.inradius;
  EXPECT_FALSE(region.holds_some_ball(radius + error)) << measures.inradius;
  if (std::ranges::none_of(measures.centre, [](double place) { return std::isinf(place); })) {
    RationalRow centre{0};
    centre.insert(centre.end(), measures.centre.begin(), measures.centre.end());
    EXPECT_GE(region.depth_of(measures.centre),
              radius - error - one_rounding * length_of_slopes(centre));
  }
}

/// Whether bound^2 I - J J^T is positive definite, by the signs of its pivots.
bool exceeds_singular_values(const Rational& bound, const std::vector<RationalRow>& outputs) {
  std::vector matrix(outputs.size(), RationalRow(outputs.size()));
  for (std::size_t row = 0; row < outputs.size(); ++row) {
    for (std::size_t column = 0; column < outputs.size(); ++column) {
      matrix[row][column] = -std::inner_product(outputs[row].begin() + 1, outputs[row].end(),
                                                outputs[column].begin() + 1, Rational());
    }
    matrix[row][row] += bound * bound;
    for (std::size_t pivot = 0; pivot < row; ++pivot) {
      const Rational factor = matrix[row][pivot] / matrix[pivot][pivot];
      for (std::size_t column = 0; column < outputs.size(); ++column) {
        matrix[row][column] -= factor * matrix[pivot][column];
      }
    }
    if (matrix[row][row] <= 0) {
      return false;
    }
  }
  return true;
}

void expect_largest_singular_value(double norm, const std::vector<RationalRow>& outputs) {
  const Rational finite = std::min(norm, largest_double);
  const Rational error = finite * six_digits + subnormal_slack;
  EXPECT_TRUE(std::isinf(norm) || exceeds_singular_values(finite + error, outputs)) << norm;
  EXPECT_FALSE(finite > error && exceeds_singular_values(finite - error, outputs)) << norm;
}

TEST(Accuracy, OfMeasures) {
  for_some_regions(
      [](const Problem& problem, Region& view, SignView pattern, const RationalRegion& region) {
        const Measures measures = view.move_to(pattern).measures();
        ASSERT_EQ(measures.is_bounded, region.is_bounded());
        if (problem.domain.dimension() > 0) {
          expect_largest_ball(measures, region);
        }
        // Lasserre's recursion takes seconds in more dimensions.
        if (problem.domain.dimension() <= 4 && measures.is_bounded) {
          EXPECT_TRUE(is_near(*measures.volume, region.volume(), six_digits));
        }
        RationalRow jacobian{0};
        for (const RationalRow& output : region.outputs()) {
          jacobian.insert(jacobian.end(), output.begin() + 1, output.end());
        }
        EXPECT_TRUE(is_near(measures.jacobian_norm, length_of_slopes(jacobian), six_digits));
        expect_largest_singular_value(measures.spectral_norm, region.outputs());
      });
}

TEST(Accuracy, OfTheMaximumOfAnOutput) {
  for_each_problem([](const Problem& problem, const SmallGraph& graph) {
    const SignVector pattern = signs_from_text(graph.regions[graph.regions.size() / 2]);
    const RationalRegion region(problem, pattern);
    const RationalRow& output = region.outputs().front();
    RegionPolyhedron polyhedron(problem.network, problem.domain);
    polyhedron.follow(pattern);
    const lp::Optimum exact = polyhedron.maximise(output, 0);
    const lp::Optimum rough = polyhedron.maximise(output, lp::infinity);
    ASSERT_EQ(rough.status, exact.status);
    if (!exact.exact) {
      EXPECT_EQ(exact.status, lp::Status::unbounded);
      EXPECT_TRUE(region.exceeds(output, Rational(1) << 2000));
      return;
    }
    EXPECT_FALSE(region.exceeds(output, *exact.exact));
    EXPECT_TRUE(region.exceeds(output, *exact.exact - (Rational(1) >> 200)));
    EXPECT_TRUE(rough.lower <= *exact.exact && *exact.exact <= rough.upper);
    EXPECT_TRUE(std::inner_product(exact.point.begin(), exact.point.end(), output.begin() + 1,
                                   output[0]) == *exact.exact);
  });
}

TEST(Accuracy, OfTheAffineMap) {
  for_some_regions(
      [](const Problem& problem, Region& /*view*/, SignView pattern, const RationalRegion& region) {
        ExactPieces pieces(problem.network);
        // The layers before the first bit that differs are kept from this call.
        SignVector before(pattern.begin(), pattern.end());
        flip(before, problem.network.bits() / 2);
        pieces.of(before);
        const AffinePiece piece = pieces.of(pattern);
        auto weight = piece.weights.weights.begin();
        for (std::size_t output = 0; const RationalRow& row : region.outputs()) {
          EXPECT_TRUE(is_near(piece.bias[output++], row[0], one_rounding));
          for (const Rational& slope : std::span(row).subspan(1)) {
            EXPECT_TRUE(is_near(*weight++, slope, one_rounding));
          }
        }
      });
}

TEST(Accuracy, OfTheStoredAffineMap) {
  for_some_regions(
      [](const Problem& /*problem*/, Region& view, SignView pattern, const RationalRegion& region) {
        std::vector<double> weights;
        std::vector<double> bias;
        view.move_to(pattern).append_affine_map(weights, bias);
        auto weight = weights.begin();
        for (std::size_t output = 0; const RationalRow& row : region.outputs()) {
          EXPECT_TRUE(is_near(bias[output++], row[0], six_digits));
          for (const Rational& slope : std::span(row).subspan(1)) {
            EXPECT_TRUE(is_near(*weight++, slope, six_digits));
          }
        }
      });
}

/// `written` must be a rounded positive multiple of `exact`.
void expect_same_half_space(const RationalRow& written, const RationalRow& exact) {
  const auto largest = std::ranges::max_element(
      exact, {}, [](const Rational& entry) { return Rational(abs(entry)); });
  const Rational scale = written[largest - exact.begin()] / *largest;
  EXPECT_GT(scale, 0);
  for (std::size_t column = 0; column < exact.size(); ++column) {
    EXPECT_TRUE(is_near(written[column].get_d(), scale * exact[column], 2 * one_rounding));
  }
}

TEST(Accuracy, OfTheHalfSpaces) {
  for_some_regions(
      [](const Problem& /*problem*/, Region& view, SignView pattern, const RationalRegion& region) {
        std::vector<RationalRow> rows;
        for (const auto& [half, neuron] : view.move_to(pattern).facets()) {
          RationalRow written{half.offset};
          for (const double slope : half.normal) {
            written.emplace_back(-slope);
          }
          rows.push_back(neuron == Facet::of_domain ? written : region.neuron(neuron));
          expect_same_half_space(written, rows.back());
        }
        EXPECT_TRUE(region.has_facets(rows));
      });
}

}  // namespace
}  // namespace dualgraph::testing
