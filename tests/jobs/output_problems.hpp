// Problems and properties for the questions about outputs.
#pragma once

#include <array>
#include <functional>

#include "core/random.hpp"
#include "jobs/output_oracle.hpp"
#include "support/graphs.hpp"

namespace dualgraph::testing {

inline constexpr std::array every_norm{Norm::two, Norm::one, Norm::infinity};

/// The ranks of the launcher, or without one so many threads.
Context test_team(std::size_t threads = 1);

/// Small networks with every kind of unit and weight, in every kind of domain, each with a seed of
/// its own. Every rank repeats the oracle's work, so several ranks take fewer of them.
void for_each_oracle(const std::function<void(const OutputOracle&, std::uint64_t seed)>& check);

/// Generic weights in the cube -1:1. The last width is the number of outputs. They are all near 0
/// at one point, so that classes compete.
Problem generic_problem(std::vector<std::size_t> widths, std::uint64_t seed);

/// With tens of thousands of regions, so that a search prunes and shares its work. There are none
/// on more than two ranks.
std::vector<Problem> large_problems();

/// The regions in which one of these affine functions of the outputs is above 0 somewhere. They are
/// enumerated as one more layer, which leaves the oracle few regions of a large network.
Patterns patterns_where_positive(const Problem& problem, const Rows& functions);

/// sign * output - level, for that list.
std::vector<double> excess_over(const Problem& problem, std::size_t output, int sign, double level);

/// Up to 32 varying inputs, extremes and distances are found in exact arithmetic.
double tolerance_in(const Domain& domain);

/// Mostly multiples of 1/4, which often lie on boundaries. It is in the box, but ignores its cuts.
std::vector<double> grid_point(const Domain& domain, Random& random);

RationalPoint exactly(const std::vector<double>& point);

/// sign * output >= level, or above it. The level may need several doubles.
Inequality reaching(std::size_t output, int sign, const Rational& level, bool is_strict = false);

Property property_of(const Domain& domain, const std::vector<Inequality>& inequalities);

}  // namespace dualgraph::testing
