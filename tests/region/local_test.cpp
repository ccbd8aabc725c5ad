// What is found near a region or a point, against the whole graph.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "core/random.hpp"
#include "dualgraph/error.hpp"
#include "region/measures/witness.hpp"
#include "region/path_search.hpp"
#include "support/problems.hpp"
#include "support/serial_bfs.hpp"
#include "support/window_networks.hpp"
#include "verify/region_prover.hpp"

namespace dualgraph::testing {
namespace {

bool has_edge(const SmallGraph& graph, std::size_t one, std::size_t other) {
  return std::ranges::binary_search(graph.edges,
                                    std::pair(std::min(one, other), std::max(one, other)));
}

/// On a coarse grid, so that it often lies on boundaries; or the centre if that is outside.
std::vector<double> grid_point(const Domain& domain, Random& random) {
  std::vector<double> point(domain.inputs());
  for (std::size_t input = 0; input < point.size(); ++input) {
    point[input] = std::clamp(static_cast<double>(random.below(9)) / 2 - 2, domain.lower[input],
                              domain.upper[input]);
  }
  const bool is_inside = std::ranges::all_of(domain.half_spaces, [&](const HalfSpace& half) {
    return std::inner_product(point.begin(), point.end(), half.normal.begin(), 1e-6) < half.offset;
  });
  return is_inside ? point : domain_centre(domain);
}

std::multiset<std::size_t> ids_in(const SmallGraph& graph,
                                  const std::vector<SignVector>& patterns) {
  std::multiset<std::size_t> ids;
  for (const SignVector& pattern : patterns) {
    ids.insert(id_in(graph, pattern));
  }
  return ids;
}

std::multiset<std::size_t> neighbours_in(const SmallGraph& graph, std::size_t region) {
  std::multiset<std::size_t> ids;
  for (const auto& [lower, higher] : graph.edges) {
    if (lower == region || higher == region) {
      ids.insert(lower + higher - region);
    }
  }
  return ids;
}

TEST(Region, FindsTheGraphsNeighboursInAnyOrder) {
  for_each_problem([](const Problem& problem, const SmallGraph& graph) {
    Region view(problem.network, problem.domain);
    Random random(0);
    for (int trial = 0; trial < 25; ++trial) {
      const std::size_t region = random.below(graph.regions.size());
      const SignVector pattern = signs_from_text(graph.regions[region]);
      const std::multiset<std::size_t> found = ids_in(graph, view.move_to(pattern).neighbours());
      std::multiset<std::size_t> expected = neighbours_in(graph, region);
      ASSERT_EQ(found, expected);
      const auto is_wanted = [&](const SignVector& other) { return id_in(graph, other) % 3 == 0; };
      std::erase_if(expected, [](std::size_t other) { return other % 3 != 0; });
      ASSERT_EQ(ids_in(graph, view.neighbours(is_wanted)), expected);
    }
  });
}

std::vector<SignVector> neighbours_of(WalledCell& cell, SignView pattern) {
  std::vector<SignVector> found;
  for (std::size_t wall = 0; wall < cell.walls().size(); ++wall) {
    if (cell.is_facet(wall)) {
      found.push_back(cell.neighbour_across(wall, pattern));
    }
  }
  return found;
}

/// Returns how many of them the cell has decided.
std::size_t expect_same_box_facets(RegionCell& cell, Region& region) {
  std::size_t decided = 0;
  const std::vector<PlaneId> facets = region.facet_planes();
  const InputPlanes& planes = region.planes();
  for (PlaneId plane = planes.face(0, false); plane < planes.tie(0); ++plane) {
    const auto [axis, is_upper, bound] = planes.as_face(plane).value();
    if (const auto is_facet =
            std::isfinite(bound) ? cell.is_box_facet(axis, is_upper) : std::nullopt) {
      EXPECT_EQ(*is_facet, std::ranges::binary_search(facets, plane)) << plane;
      ++decided;
    }
  }
  return decided;
}

TEST(RegionCell, FindsTheGraphsNeighboursAndTheFacesOfTheBox) {
  std::size_t faces = 0;
  for_each_problem([&](const Problem& problem, const SmallGraph& graph) {
    RegionCell cell(problem.network, make_chart(problem.network, problem.domain));
    Region view(problem.network, problem.domain);
    Random random(0);
    for (int trial = 0; trial < 10; ++trial) {
      const std::size_t region = random.below(graph.regions.size());
      const SignVector pattern = signs_from_text(graph.regions[region]);
      cell.enter_region(pattern);
      ASSERT_EQ(ids_in(graph, neighbours_of(cell, pattern)), neighbours_in(graph, region));
      faces += expect_same_box_facets(cell, view.move_to(pattern));
    }
  });
  EXPECT_GT(faces, 100U);
}

TEST(RegionCell, RefusesPatternsThatAreNoRegions) {
  for_each_problem([&](const Problem& problem, const SmallGraph& graph) {
    RegionCell cell(problem.network, make_chart(problem.network, problem.domain));
    SignVector pattern = signs_from_text(graph.regions.front());
    for (std::size_t neuron = 0; neuron < problem.network.bits(); neuron += 3) {
      flip(pattern, neuron);
      if (id_in(graph, pattern) == graph.regions.size()) {
        EXPECT_THROW((cell.enter_region(pattern), neighbours_of(cell, pattern)), Error) << neuron;
      }
      flip(pattern, neuron);
    }
  });
}

TEST(RegionCell, AgreesWithTheSimplexMethodAtAnImageWithAPlainBackground) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    constexpr std::size_t side = 6;
    const Problem problem{image_network(seed, side), Domain::cube(side * side, 0, 1)};
    SignVector pattern(words_for(problem.network.bits()));
    RegionLocator(problem.network, problem.domain, domain_centre(problem.domain))
        .locate(plain_image(seed, side), pattern);
    RegionCell cell(problem.network, make_chart(problem.network, problem.domain));
    cell.enter_region(pattern);
    Region view(problem.network, problem.domain);
    EXPECT_EQ(neighbours_of(cell, pattern), view.move_to(pattern).neighbours());
    EXPECT_GT(expect_same_box_facets(cell, view), side * side);
  }
}

void expect_true_bounds(const BoundedPath& path, const SmallGraph& graph,
                        const DistanceTable& distances) {
  for (std::size_t step = 0; step < path.upper(); ++step) {
    ASSERT_TRUE(
        has_edge(graph, id_in(graph, path.regions[step]), id_in(graph, path.regions[step + 1])));
  }
  const std::size_t distance =
      distances.at(id_in(graph, path.regions.front())).at(id_in(graph, path.regions.back()));
  const bool shares_facets = std::ranges::any_of(graph.edges, [&](const auto& edge) {
    return hamming_distance(signs_from_text(graph.regions[edge.first]),
                            signs_from_text(graph.regions[edge.second])) > 1;
  });
  EXPECT_LE(path.lower, distance);
  if (path.proven == Proven::yes || (path.proven != Proven::no && !shares_facets)) {
    EXPECT_EQ(path.upper(), distance);
  }
}

TEST(PathFinder, EnclosesTheDistanceOnAnyBudgetAndProvesItOnALargeOne) {
  for_each_problem([](const Problem& problem, const SmallGraph& graph) {
    const DistanceTable distances = all_distances(graph);
    for (const PathEffort effort :
         {PathEffort{0, false}, {4, true}, {1000, false}, {1'000'000, true}}) {
      PathFinder finder(problem.network, problem.domain, effort);
      Random random(effort.budget);
      for (int trial = 0; trial < 4; ++trial) {
        const std::vector<double> from = grid_point(problem.domain, random);
        const BoundedPath path = finder.find(from, grid_point(problem.domain, random));
        expect_true_bounds(path, graph, distances);
        EXPECT_TRUE(effort.budget <= 1000 || path.proven == Proven::yes);
        EXPECT_TRUE(path.proven != Proven::unless_facets_are_shared ||
                    std::ranges::none_of(problem.network.layers(), &Layer::is_many_way));
      }
    }
  });
}

// The backgrounds tie all along the segment, and only the perturbation gives them winners.
TEST(PathFinder, CrossesOnlyFacetsBetweenImagesWithPlainBackgrounds) {
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    constexpr std::size_t side = 4;
    const Problem problem{image_network(seed, side), Domain::cube(side * side, 0, 1)};
    const BoundedPath path = PathFinder(problem.network, problem.domain, {0, false})
                                 .find(plain_image(seed, side), plain_image(seed + 9, side));
    verification::RegionProver prover(problem.network, problem.domain);
    EXPECT_GT(path.upper(), 0U);
    for (std::size_t step = 0; step < path.upper(); ++step) {
      ASSERT_TRUE(prover.prove(path.regions[step]).value().borders(path.regions[step + 1]));
    }
  }
}

}  // namespace
}  // namespace dualgraph::testing
