#include "jobs/output_problems.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "support/problems.hpp"
#include "support/random_networks.hpp"
#include "support/window_networks.hpp"
#include "support/world.hpp"

namespace dualgraph::testing {
namespace {

Problem seeded_problem(std::uint64_t seed) {
  if (seed % 4 == 1) {
    const Problem windowed = windowed_problem(seed);
    return {with_outputs(windowed.network, seed), windowed.domain};
  }
  const auto [layers, domain] = seed % 16 == 6 ? deep_case(seed) : degenerate_case(seed);
  return {
      with_outputs(seed % 4 == 3 ? branching_network(seed, domain.inputs()) : relu_network(layers),
                   seed),
      domain};
}

/// Problems with features that the random ones lack, or have too seldom.
std::vector<Problem> special_problems() {
  const std::vector<double> image = plain_image(1, 4);
  Domain three_pixels{image, image, {}};
  for (const std::size_t pixel : {0, 6, 15}) {
    three_pixels.lower[pixel] = 0;
    three_pixels.upper[pixel] = 1;
  }
  const Network affine = Network::from_arrays({{{{1, -2}, {0.3, 0.1}, {1, -2}}, {0.5, 0, 0.5}}});
  const Network mirrored =
      Network::from_arrays({{{{1, 2}, {-1, -2}, {2, -1}, {-2, 1}}, {0, 0, 1, -1}},
                            {{{1, 1, -1, -1}, {-1, -1, 1, 1}}, {0, 0}},
                            {{{1, 0}, {0, 1}, {0, 0}}, {0, 0, 0.5}}});
  const Network plain = generic_problem({3, 5, 4, 3}, 1).network;
  return {{image_network(1, 4), three_pixels},
          {affine, Domain::cube(2, -1, 1)},
          {affine, {{0, -lp::infinity}, {lp::infinity, 1}, {}}},
          {mirrored, Domain::cube(2, -2, 2)},
          {mirrored},
          {mirrored, Domain::cube(2, 0, 0)},
          {plain, Domain::cube(3, 0.1, 0.1)},
          {plain, {{-lp::infinity, 0, 0}, {lp::infinity, 1, 1}, {{{1, 1, 0}, 1}, {{-3, 0, 1}, 2}}}},
          generic_problem({3, 6, 5, 4}, 2),
          generic_problem({12, 3, 3, 3}, 3),
          {generic_problem({12, 3, 3, 2}, 4).network},
          generic_problem({40, 2, 3, 2}, 5)};
}

}  // namespace

Context test_team(std::size_t threads) {
  const World world;
  return world.ranks.size() > 1 ? world.context : Context{.threads = threads};
}

void for_each_oracle(const std::function<void(const OutputOracle&, std::uint64_t seed)>& check) {
  constexpr std::size_t most_regions = 100;
  const std::vector<Problem> special = special_problems();
  const std::size_t ranks = World().ranks.size();
  const std::size_t stride = ranks == 1 ? 1 : 2 * ranks + 1;
  for (std::uint64_t seed = stride / 2; seed < special.size() + random_cases() * 2 / 3;
       seed += stride) {
    SCOPED_TRACE("problem " + std::to_string(seed));
    const Problem problem = seed < special.size() ? special[seed] : seeded_problem(seed);
    const Patterns patterns = patterns_of(problem);
    if (seed < special.size() || patterns.size() <= most_regions) {
      check({problem, patterns}, seed);
    }
  }
}

Problem generic_problem(std::vector<std::size_t> widths, std::uint64_t seed) {
  const std::size_t outputs = widths.back();
  widths.pop_back();
  Network network = generic_network(widths, seed);
  Random random(seed, 1);
  std::vector<double> weights(outputs * widths.back());
  std::ranges::generate(weights, [&] { return random.between(-1, 1); });
  network.add_dense("output", {outputs, widths.back(), weights}, std::vector<double>(outputs));
  const Problem spot{network, Domain::cube(widths[0], 0.1, 0.1)};
  const OutputOracle oracle(spot, patterns_of(spot));
  std::vector<double> bias;
  for (const RationalRow& output : oracle.pieces().front().outputs) {
    bias.push_back(-output[0].get_d());
  }
  network = generic_network(widths, seed);
  network.add_dense("output", {outputs, widths.back(), weights}, bias);
  return {network, Domain::cube(widths[0], -1, 1)};
}

std::vector<Problem> large_problems() {
  if (World().ranks.size() > 2) {
    return {};
  }
  return {generic_problem({3, 32, 32, 32, 3}, 1), generic_problem({10, 9, 9, 3}, 2)};
}

Patterns patterns_where_positive(const Problem& problem, const Rows& functions) {
  DenseMap weights{functions.size(), problem.network.outputs(), {}};
  std::vector<double> bias;
  for (const std::vector<double>& function : functions) {
    weights.weights.insert(weights.weights.end(), function.begin(), function.end() - 1);
    bias.push_back(function.back());
  }
  Problem longer = problem;
  longer.network.add_dense("functions", weights, bias);
  longer.network.add_rectifier("signs");
  std::set<std::string> patterns;
  for (const std::string& pattern : patterns_of(longer)) {
    if (pattern.find('1', problem.network.bits()) != std::string::npos) {
      patterns.insert(pattern.substr(0, problem.network.bits()));
    }
  }
  return {patterns.begin(), patterns.end()};
}

std::vector<double> excess_over(const Problem& problem, std::size_t output, int sign,
                                double level) {
  std::vector<double> function(problem.network.outputs());
  function[output] = sign;
  function.push_back(-level);
  return function;
}

double tolerance_in(const Domain& domain) {
  return domain.dimension() <= 32 ? 0 : 1e-9;
}

std::vector<double> grid_point(const Domain& domain, Random& random) {
  std::vector<double> point;
  for (std::size_t input = 0; input < domain.inputs(); ++input) {
    const double x = static_cast<double>(random.below(9)) / 4 - 1;
    point.push_back(std::clamp(x, domain.lower[input], domain.upper[input]));
  }
  return point;
}

RationalPoint exactly(const std::vector<double>& point) {
  return {point.begin(), point.end()};
}

Inequality reaching(std::size_t output, int sign, const Rational& level, bool is_strict) {
  Inequality inequality{{}, is_strict};
  const auto add = [&](Rational rest, Inequality::Variable variable, std::size_t index) {
    // Dividing by a power of two keeps a long number within the range of doubles.
    rest >>= bit_length(level.get_den()) / 2;
    for (; rest != 0; rest -= rest.get_d()) {
      inequality.terms.push_back({rest.get_d(), variable, index});
    }
  };
  add(Integer(-sign * level.get_den()), Inequality::Variable::output, output);
  add(level.get_num(), Inequality::Variable::one, 0);
  return inequality;
}

Property property_of(const Domain& domain, const std::vector<Inequality>& inequalities) {
  Property property;
  property.cases.push_back({domain, {inequalities}});
  return property;
}

}  // namespace dualgraph::testing
