// Lipschitz constants, against each region's exact Jacobian and against published ones.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "jobs/output_problems.hpp"
#include "network/jacobian.hpp"

namespace dualgraph::testing {
namespace {

void expect_constant(const OutputOracle& oracle, Norm norm, const LipschitzResult& result) {
  SCOPED_TRACE("norm " + name_of(norm));
  ASSERT_TRUE(result.lipschitz && std::isfinite(result.upper));
  EXPECT_LE(result.lower, *result.lipschitz);
  EXPECT_LE(*result.lipschitz, result.upper);
  EXPECT_LE(result.upper - result.lower, 1e-9 * result.upper);
  for (const Piece& piece : oracle.pieces()) {
    EXPECT_LE(piece.compare_slope(norm, result.upper), 0) << piece.pattern;
  }
  const auto steepest = std::ranges::find(oracle.pieces(), result.sign_vector, &Piece::pattern);
  ASSERT_NE(steepest, oracle.pieces().end());
  EXPECT_GE(steepest->compare_slope(norm, result.lower), 0);
}

TEST(Lipschitz, EnclosesTheNormOfTheSteepestExactJacobian) {
  for_each_oracle([](const OutputOracle& oracle, std::uint64_t /*seed*/) {
    for (const Norm norm : every_norm) {
      expect_constant(oracle, norm, find_lipschitz(oracle.problem(), {norm}, test_team()));
    }
  });
}

/// An upper bound on the norm, up to rounding.
double norm_estimate(const DenseMap& matrix, Norm norm) {
  if (norm == Norm::two) {
    return frobenius_norm(matrix);
  }
  std::vector<double> sums(std::max(matrix.rows, matrix.columns));
  for (std::size_t entry = 0; entry < matrix.weights.size(); ++entry) {
    sums[norm == Norm::one ? entry % matrix.columns : entry / matrix.columns] +=
        std::abs(matrix.weights[entry]);
  }
  return std::ranges::max(sums);
}

TEST(Lipschitz, OfALargeNetworkMissesNoRegion) {
  for (const Problem& problem : large_problems()) {
    std::map<std::string, DenseMap> jacobians;
    for (const std::string& pattern : patterns_of(problem)) {
      jacobians[pattern] = jacobian(problem.network, signs_from_text(pattern));
    }
    EXPECT_GT(jacobians.size(), 10'000);
    for (const Norm norm : every_norm) {
      const LipschitzResult result = find_lipschitz(problem, {norm}, test_team());
      Patterns steep;
      for (const auto& [pattern, matrix] : jacobians) {
        if (norm_estimate(matrix, norm) > 0.999 * result.lower) {
          steep.push_back(pattern);
        }
      }
      expect_constant({problem, steep}, norm, result);
    }
  }
}

// The steeper region comes last, and the squares of its slopes are beyond doubles.
TEST(Lipschitz, IsRightAtAnyScale) {
  for (const double unit : {0x1p-1000, 0x1p-660, 0x1p-530, 0x1p530, 0x1p1000}) {
    const Network network = Network::from_arrays(
        {{{{1, 0}, {-1, 0}}, {0, 0}}, {{{3 * unit, unit}, {4 * unit, 0}}, {0, 0}}});
    for (const auto& [norm, constant] :
         {std::pair{Norm::two, 5}, {Norm::one, 7}, {Norm::infinity, 4}}) {
      const LipschitzResult result = find_lipschitz({network}, {.norm = norm}, test_team());
      EXPECT_NEAR(result.lipschitz.value_or(0) / unit, constant, 1e-12) << unit;
      EXPECT_LE(result.lower, constant * unit);
      EXPECT_GE(result.upper, constant * unit);
    }
  }
}

TEST(Lipschitz, HasThePublishedConstants) {
  const auto folder =
      std::filesystem::path(DUALGRAPH_SOURCE_DIR).parent_path() / "shared/public/lipschitz";
  if (!exists(folder)) {
    GTEST_SKIP() << "there is no folder " << folder;
  }
  const auto constant = [&](const std::string& name, double lower, double upper, Norm norm) {
    const Network network = read_network(folder / (name + ".npz"));
    return find_lipschitz({network, Domain::cube(network.inputs(), lower, upper)}, {.norm = norm},
                          test_team())
        .lipschitz.value_or(0);
  };
  using Known = std::tuple<const char*, double, std::array<double, 3>>;
  for (const auto& [name, upper, known] :
       {Known{"iris-4-5-5-3", 1, {6.771455, 5.958049, 12.605086}},
        Known{"sd-10-15-10-3", 0.1, {9.530717, 10.412869, 16.274811}},
        Known{"sd-10-20-15-10-3", 0.1, {40.056510, 48.048972, 72.285698}},
        Known{"sd-10-30-30-30-3", 0.1, {19.462800, 19.369311, 39.110364}}}) {
    for (std::size_t norm = 0; norm < every_norm.size(); ++norm) {
      EXPECT_NEAR(constant(name, 0, upper, every_norm[norm]), known[norm], 1e-6) << name;
    }
  }
  EXPECT_NEAR(constant("wine-11-12-12-1", -lp::infinity, lp::infinity, Norm::two), 1.7433699967,
              1e-9);
}

}  // namespace
}  // namespace dualgraph::testing
