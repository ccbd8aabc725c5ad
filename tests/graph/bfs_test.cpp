#include "graph/bfs.hpp"

#include <gtest/gtest.h>

#include <random>

#include "graph/diameter.hpp"
#include "support/graph_facts.hpp"
#include "support/outcome.hpp"
#include "support/serial_bfs.hpp"
#include "support/world.hpp"

namespace dualgraph {
namespace {

using Path = std::vector<RegionId>;

class BfsTest : public ::testing::Test {
 protected:
  Adjacency load(const testing::SmallGraph& graph) {
    table_ = testing::all_distances(graph);
    const Tiles tiles(ranks_, graph.regions.size());
    const std::size_t neurons = graph.regions.front().size();
    OwnEdges edges(tiles, neurons);
    for (const auto& [from, to] : graph.edges) {
      if (tiles.blocks().owns(from)) {
        const auto changed = testing::differences(graph.regions[from], graph.regions[to]);
        edges.add(from, to, changed.empty() ? neurons : changed.front());
      }
    }
    return {ranks_, std::move(edges)};
  }

  /// One region; a long line; edges at random, which fit no bundles; and real graphs.
  static std::vector<testing::SmallGraph> connected_graphs() {
    testing::SmallGraph line{std::vector<std::string>(40), {}};
    for (std::size_t region = 1; region < line.regions.size(); ++region) {
      line.edges.emplace_back(region - 1, region);
    }
    testing::SmallGraph tangle{std::vector<std::string>(200), {}};
    std::mt19937 random(2);
    for (std::size_t region = 1; region < tangle.regions.size(); ++region) {
      tangle.edges.emplace_back(random() % region, region);
    }
    std::ranges::sort(tangle.edges);
    return {{{""}, {}},
            line,
            tangle,
            testing::known_graph("decimals").graph,
            testing::known_graph("wide-input").graph};
  }

  std::vector<RegionId> random_regions(std::size_t count) {
    std::vector<RegionId> regions(count);
    std::ranges::generate(regions, [&] { return random_() % table_.size(); });
    return regions;
  }

  [[nodiscard]] Path lowest_path(RegionId from, RegionId to) const {
    Path path{from};
    while (path.back() != to) {
      RegionId next = 0;
      while (table_[path.back()][next] != 1 || table_[to][next] >= table_[to][path.back()]) {
        ++next;
      }
      path.push_back(next);
    }
    return path;
  }

  testing::World world_;
  const Team& ranks_ = world_.ranks;
  std::mt19937_64 random_{1};
  testing::DistanceTable table_;
};

TEST_F(BfsTest, MeasuresToMoreSetsThanAWordHasBits) {
  for (const testing::SmallGraph& small : connected_graphs()) {
    const Adjacency graph = load(small);
    const auto random_list = [&](std::size_t count) {
      std::vector<RegionAndSet> list;
      for (const RegionId region : random_regions(count)) {
        list.push_back({region, random_() % 150 * 1000});
      }
      return list;
    };
    const std::vector<RegionAndSet> members = random_list(300);
    const std::vector<RegionAndSet> questions = random_list(400);
    std::vector<std::int32_t> expected;
    for (const RegionAndSet& question : questions) {
      std::int32_t& least = expected.emplace_back(no_distance);
      for (const RegionAndSet& member : members) {
        const int distance = table_[question.region][member.region];
        if (member.set == question.set && (least == no_distance || distance < least)) {
          least = distance;
        }
      }
    }
    EXPECT_GT(std::ranges::count(expected, no_distance), 0);
    EXPECT_EQ(distances_to_sets(graph, members, questions), expected);
    EXPECT_TRUE(distances_to_sets(graph, members, {}).empty());
  }
}

TEST_F(BfsTest, FindsTheLowestOfTheNearestTargetsAndThePathToIt) {
  for (const testing::SmallGraph& small : connected_graphs()) {
    const Adjacency graph = load(small);
    for (const std::size_t count : {1, 5, 60}) {
      const std::vector<RegionId> targets = random_regions(count);
      const std::vector<RegionId> starts = random_regions(50);
      const auto nearest = nearest_targets(graph, targets, starts);
      const auto paths = paths_to_nearest(graph, targets, starts);
      for (std::size_t row = 0; row < starts.size(); ++row) {
        const auto distance = [&](RegionId target) { return table_[starts[row]][target]; };
        const auto best = std::ranges::min_element(targets, {}, distance);
        EXPECT_EQ(nearest[row].distance, distance(*best));
        EXPECT_EQ(nearest[row].index, best - targets.begin());
        EXPECT_EQ(paths[row], lowest_path(starts[row], *best));
      }
    }
    const NearestTarget none = nearest_targets(graph, {}, Path{0}).front();
    EXPECT_EQ(none.distance, no_distance);
    EXPECT_EQ(none.index, -1);
    EXPECT_EQ(paths_to_nearest(graph, {}, Path{0}), std::vector<Path>(1));
  }
}

TEST_F(BfsTest, MeasuresPairsAndFindsTheirPaths) {
  for (const testing::SmallGraph& small : connected_graphs()) {
    const Adjacency graph = load(small);
    const std::vector<RegionId> from = random_regions(150);
    const std::vector<RegionId> to = random_regions(150);
    const auto distances = pair_distances(graph, from, to);
    const auto paths = shortest_paths(graph, from, to);
    for (std::size_t row = 0; row < from.size(); ++row) {
      EXPECT_EQ(distances[row], table_[from[row]][to[row]]);
      EXPECT_EQ(paths[row], lowest_path(from[row], to[row]));
    }
  }
}

TEST_F(BfsTest, AsksOnlyTheRegionsOnTheWayWhetherTheyAreGoals) {
  for (const testing::SmallGraph& small : connected_graphs()) {
    const Adjacency graph = load(small);
    const std::vector<RegionId> goals = random_regions(6);
    const std::vector<RegionId> starts = random_regions(20);
    const auto is_goal = [&](Slot slot) {
      return std::ranges::count(goals, graph.blocks().id_of(slot)) > 0;
    };
    const auto distances = distances_to_goal(graph, starts, is_goal);
    for (std::size_t row = 0; row < starts.size(); ++row) {
      const auto distance = [&](RegionId goal) { return table_[starts[row]][goal]; };
      EXPECT_EQ(distances[row], distance(std::ranges::min(goals, {}, distance)));
    }
    EXPECT_EQ(distances_to_goal(graph, Path{0}, [](Slot) { return false; }).front(), no_distance);
    std::uint64_t asked = 0;
    distances_to_goal(graph, Path{0}, [&](Slot) { return ++asked > 0; });
    EXPECT_EQ(ranks_.sum(asked), 1);
  }
}

TEST_F(BfsTest, BoundsTheDiameterWheneverTimeRunsOut) {
  for (const testing::SmallGraph& small : connected_graphs()) {
    const Adjacency graph = load(small);
    int diameter = 0;
    for (const auto& row : table_) {
      diameter = std::max(diameter, std::ranges::max(row));
    }
    const DiameterBounds exact = bound_diameter(graph, [] { return false; });
    EXPECT_EQ(std::pair(exact.lower, exact.upper), std::pair(diameter, diameter));
    for (int patience : {0, 3, 30}) {
      const DiameterBounds bounds =
          bound_diameter(graph, [&] { return ranks_.is_root() && patience-- <= 0; });
      EXPECT_LE(bounds.lower, diameter);
      EXPECT_GE(bounds.upper, diameter);
      EXPECT_LE(bounds.upper, 2 * bounds.lower);
    }
  }
}

TEST_F(BfsTest, RefusesAGraphInTwoParts) {
  const Adjacency graph = load({std::vector<std::string>(4), {{0, 2}, {1, 3}}});
  EXPECT_EQ(testing::outcome_of([&] { pair_distances(graph, Path{0}, Path{3}); }),
            "bad input: the graph is damaged: it is not connected");
  EXPECT_EQ(testing::outcome_of([&] { bound_diameter(graph, [] { return true; }); }),
            "bad input: the graph is damaged: it is not connected");
}

}  // namespace
}  // namespace dualgraph
