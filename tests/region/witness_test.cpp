#include "region/measures/witness.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "core/exact.hpp"
#include "region/region.hpp"
#include "support/graphs.hpp"
#include "support/random_networks.hpp"

namespace dualgraph::testing {
namespace {

std::vector<double> witness_of(const std::vector<Rows>& layers, const Domain& domain,
                               const std::string& pattern) {
  const Network network = relu_network(layers);
  return Region(network, domain).move_to(signs_from_text(pattern)).interior_point();
}

Rational exact_product(std::span<const double> row, const std::vector<Rational>& values) {
  Rational sum = 0;
  for (std::size_t index = 0; index < values.size(); ++index) {
    sum += row[index] * values[index];
  }
  return sum;
}

std::string exact_pattern(const std::vector<Rows>& layers, const std::vector<double>& point) {
  std::string pattern;
  std::vector<Rational> values(point.begin(), point.end());
  for (const Rows& rows : layers) {
    std::vector<Rational> next;
    for (const std::vector<double>& row : rows) {
      const Rational sum = exact_product(row, values) + row.back();
      pattern += sum > 0 ? '1' : '0';
      next.emplace_back(sum > 0 ? sum : 0);
    }
    values = next;
  }
  return pattern;
}

bool is_in_domain(const Domain& domain, const std::vector<double>& point) {
  bool inside = true;
  for (std::size_t input = 0; input < point.size(); ++input) {
    inside = inside && domain.lower[input] <= point[input] && point[input] <= domain.upper[input];
  }
  for (const HalfSpace& half : domain.half_spaces) {
    inside = inside && exact_product(half.normal, {point.begin(), point.end()}) <= half.offset;
  }
  return inside;
}

TEST(Witness, IsNearTheIncentre) {
  // The triangle with sides 3, 4 and 5 has the inradius 1.
  for (const Domain& domain : {Domain::unbounded(2), Domain::cube(2, -50, 50)}) {
    const auto point = witness_of({{{1, 0, 0}, {0, 1000, 0}, {3, 4, -12}}}, domain, "110");
    EXPECT_GE(std::min({point[0], point[1], (12 - 3 * point[0] - 4 * point[1]) / 5}), 0.899);
  }
}

TEST(Witness, KeepsClearOfTheBox) {
  const auto point = witness_of({{{1, 0, -0.5}}}, Domain::cube(2, 0, 1), "1");
  EXPECT_GE(std::min({point[0] - 0.5, 1 - point[0], point[1], 1 - point[1]}), 0.224);
}

TEST(Witness, IsFoundInThinAndFarRegions) {
  for (const auto& [from, to] : {std::pair{1.0, 1 + 1e-14}, {1e20, 2e20}, {-2e-300, -1e-300}}) {
    const double x = witness_of({{{1, -from}, {1, -to}}}, Domain::unbounded(1), "10")[0];
    EXPECT_TRUE(from < x && x < to) << from;
  }
}

TEST(Witness, IsNaNWhereNoDoubleFits) {
  const double next = std::nextafter(1.0, 2.0);
  EXPECT_TRUE(std::isnan(witness_of({{{1, -1}, {1, -next}}}, Domain::unbounded(1), "10")[0]));
}

TEST(Witness, HasThePatternOfItsRegion) {
  std::size_t found = 0;
  std::size_t regions = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const auto [layers, domain] = degenerate_case(seed);
    const Network network = relu_network(layers);
    Region view(network, domain);
    for (const std::string& pattern :
         collect_graph(*make_search(network, domain), network.bits()).regions) {
      const std::vector<double> point = view.move_to(signs_from_text(pattern)).interior_point();
      ++regions;
      if (!std::isnan(point[0])) {
        ++found;
        ASSERT_TRUE(exact_pattern(layers, point) == pattern && is_in_domain(domain, point))
            << "seed " << seed;
      }
    }
  }
  // The rest are thinner than the gap between two doubles.
  EXPECT_GT(found, regions * 8 / 10);
}

TEST(DomainCentre, IsStrictlyInside) {
  EXPECT_EQ(domain_centre(parse_box("0:1,2:2,-inf:inf,0:inf,-inf:-1", 5)),
            (std::vector<double>{0.5, 2, 0, 1, -3}));
  Domain domain = Domain::cube(2, 0, 1);
  domain.half_spaces = {{{1, 1}, 0.5}};
  const auto centre = domain_centre(domain);
  EXPECT_GT(std::min({centre[0], centre[1], 0.5 - centre[0] - centre[1]}), 0.1);
}

}  // namespace
}  // namespace dualgraph::testing
