// Visitors that prune, stop and look at geometry, with every kind of cell.
#include "search/visitor.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "support/graphs.hpp"
#include "support/random_networks.hpp"

namespace dualgraph::testing {
namespace {

/// Regions in file order, each with its later neighbours.
using Listing = std::vector<std::pair<std::string, std::set<std::string>>>;

struct Lister : Visitor {
  explicit Lister(Needs its_needs) : declared(its_needs) {}

  [[nodiscard]] Needs needs() const override { return declared; }
  Next enter(CellView& cell) override { return on_cell(cell); }

  Next leaf(Region& region) override {
    auto& [text, later] = found.emplace_back();
    text = to_text(region.pattern(), region.decided());
    region.later_neighbours().for_each(region.pattern(), [&, &set = later](SignView other) {
      set.insert(to_text(other, region.decided()));
    });
    on_region(region);
    return found.size() == most ? Next::stop : Next::proceed;
  }

  Needs declared;
  std::function<Next(CellView&)> on_cell = [](CellView& /*cell*/) { return Next::proceed; };
  std::function<void(Region&)> on_region = [](Region& /*region*/) {};
  std::size_t most = 0;
  Listing found;
};

Listing listing_of(const SmallGraph& graph) {
  Listing listing;
  for (const std::string& region : graph.regions) {
    listing.push_back({region, {}});
  }
  for (const auto& [lower, higher] : graph.edges) {
    listing[lower].second.insert(graph.regions[higher]);
  }
  return listing;
}

struct Case {
  Network network;
  Domain domain;
  Listing expected;

  [[nodiscard]] Prefix root() const { return Prefix::root(network.bits()); }
};

/// Degenerate networks, and a wide one in general position. The graphs are found in rationals.
std::vector<Case> make_cases() {
  std::vector<Case> cases;
  for (std::uint64_t seed = 0; seed < 24; ++seed) {
    const auto [layers, domain] = degenerate_case(seed);
    cases.push_back(
        {relu_network(layers), seed % 2 == 0 ? domain : Domain::cube(domain.inputs(), -1, 2), {}});
  }
  cases.push_back({generic_network({12, 3, 4}, 0), Domain::cube(12, -1, 1), {}});
  for (Case& it : cases) {
    it.expected = listing_of(collect_graph(
        *make_search(it.network, it.domain, {}, CellKind::rational), it.network.bits()));
  }
  return cases;
}

class Visitors : public ::testing::TestWithParam<CellKind> {
 protected:
  static void for_each_case(const std::function<void(const Case&, RegionSearch&)>& check) {
    static const std::vector<Case> cases = make_cases();
    std::size_t checked = 0;
    for (const Case& it : cases) {
      SCOPED_TRACE(&it - cases.data());
      if (const auto search = make_search(it.network, it.domain, {.geometry = true}, GetParam())) {
        check(it, *search);
        checked += it.expected.size();
      }
    }
    EXPECT_GT(checked, 20U);
  }
};

bool is_unwanted(const std::string& cell) {
  return cell.size() > 1 && (cell.size() + std::ranges::count(cell, '1')) % 4 == 0;
}

/// The cells that are cut in two are the longest common prefixes of consecutive regions.
Listing without_unwanted_cells(const Listing& all) {
  Listing kept = all;
  for (std::size_t row = 1; row < all.size(); ++row) {
    const std::string& region = all[row].first;
    const std::string cell(region.begin(), std::ranges::mismatch(region, all[row - 1].first).in1);
    if (is_unwanted(cell)) {
      std::erase_if(kept, [&](const auto& entry) { return entry.first.starts_with(cell); });
    }
  }
  return kept;
}

Next prune_unwanted(CellView& cell) {
  return is_unwanted(to_text(cell.pattern(), cell.decided())) ? Next::prune : Next::proceed;
}

TEST_P(Visitors, GetTheRegionsOutsideWhatTheyPruneHoweverTheWorkIsSplit) {
  std::size_t pruned = 0;
  for_each_case([&](const Case& it, RegionSearch& search) {
    const Listing expected = without_unwanted_cells(it.expected);
    pruned += it.expected.size() - expected.size();
    for (const bool is_generous : {false, true}) {
      std::vector<Prefix> left{it.root()};
      Lister lister({.neighbours = true, .inner_cells = true});
      lister.on_cell = [&](CellView& cell) {
        if (auto gift = is_generous ? search.give_away() : std::nullopt) {
          left.push_back(std::move(*gift));
        }
        return prune_unwanted(cell);
      };
      while (!left.empty()) {
        const Prefix prefix = left.back();
        left.pop_back();
        EXPECT_TRUE(search.run(prefix, lister));
      }
      EXPECT_EQ(lister.found, expected);
    }
  });
  EXPECT_GT(pruned, 0U);
}

TEST_P(Visitors, StopAtOnceAndLeaveTheSearchFitForUse) {
  for_each_case([](const Case& it, RegionSearch& search) {
    for (const bool inner_cells : {false, true}) {
      Lister some({.neighbours = true, .inner_cells = inner_cells});
      some.most = 1 + it.expected.size() / 3;
      EXPECT_FALSE(search.run(it.root(), some));
      EXPECT_EQ(some.found, Listing(it.expected.begin(), it.expected.begin() + some.most));
    }
    Lister none({.inner_cells = true});
    std::size_t cells = 0;
    none.on_cell = [&](CellView& /*cell*/) { return ++cells == 2 ? Next::stop : Next::proceed; };
    EXPECT_EQ(search.run(it.root(), none), it.expected.size() <= 2);
    EXPECT_LE(cells, 2U);

    Lister all({.neighbours = true});
    EXPECT_TRUE(search.run(it.root(), all));
    EXPECT_EQ(all.found, it.expected);
  });
}

using Vertices = std::vector<std::vector<double>>;

Vertices vertices_of(CellView& cell) {
  Vertices all;
  for (std::size_t vertex = 0; vertex < cell.polytope().size(); ++vertex) {
    append_vertex(cell.planes(), cell.polytope().planes_at(vertex), all.emplace_back());
  }
  return all;
}

void expect_same_points(const Vertices& found, const Vertices& expected, const Domain& box) {
  ASSERT_EQ(found.size(), expected.size());
  const auto is_among = [&](const std::vector<double>& point, const Vertices& others) {
    return std::ranges::any_of(others, [&](const std::vector<double>& other) {
      return std::ranges::all_of(positions(point.size()), [&](std::size_t axis) {
        return std::abs(point[axis] - other[axis]) <= 1e-9 * (box.upper[axis] - box.lower[axis]);
      });
    });
  };
  for (std::size_t row = 0; row < found.size(); ++row) {
    EXPECT_TRUE(is_among(found[row], expected) && is_among(expected[row], found));
  }
}

/// In a form that compares equal where there is a NaN.
std::string numbers_of(Region& region, int digits) {
  const Measures measures = region.measures();
  std::vector<std::vector<double>> numbers{{measures.inradius, measures.volume.value_or(-1)},
                                           measures.centre,
                                           region.interior_point(),
                                           region.affine_map().weights.weights};
  for (const auto& [half, neuron] : region.facets()) {
    numbers.insert(numbers.end(), {half.normal, {half.offset, static_cast<double>(neuron)}});
  }
  std::string text;
  for (const double number : numbers | std::views::join) {
    text += fmt::format("{:.{}g} ", number, digits);
  }
  return text;
}

TEST_P(Visitors, SeeTheSameRegionLiveAsFromItsPattern) {
  for_each_case([](const Case& it, RegionSearch& search) {
    Region listed(it.network, it.domain);
    Lister lister({.geometry = true});
    lister.on_region = [&](Region& live) {
      listed.move_to(live.pattern());
      EXPECT_EQ(live.neighbours(), listed.neighbours());
      if (lister.found.size() % 8 == 1) {
        // Where regions have vertices, a job searches with the vertex cell. Any other kind starts
        // from other planes, which shows in the last digits.
        const int digits = GetParam() == CellKind::vertex || !has_vertices(it.domain) ? 17 : 6;
        EXPECT_EQ(numbers_of(live, digits), numbers_of(listed, digits));
      }
      if (has_vertices(it.domain)) {
        expect_same_points(vertices_of(live), vertices_of(listed), it.domain);
      }
    };
    search.run(it.root(), lister);
    EXPECT_EQ(lister.found, it.expected);
  });
}

TEST_P(Visitors, FindTheMaximumOverACellAtOneOfItsVertices) {
  for_each_case([](const Case& it, RegionSearch& search) {
    if (!has_vertices(it.domain)) {
      return;
    }
    std::vector<Rational> sum_of_inputs(1 + it.domain.inputs(), 1);
    sum_of_inputs.front() = 0;
    Lister lister({.inner_cells = true, .geometry = true});
    lister.most = 10;
    lister.on_region = lister.on_cell = [&](CellView& cell) {
      double most = -std::numeric_limits<double>::infinity();
      for (const std::vector<double>& vertex : vertices_of(cell)) {
        most = std::max(most, std::accumulate(vertex.begin(), vertex.end(), 0.0));
      }
      EXPECT_NEAR(cell.maximise(sum_of_inputs).upper, most, 1e-7 * (1 + std::abs(most)));
      return Next::proceed;
    };
    search.run(it.root(), lister);
  });
}

INSTANTIATE_TEST_SUITE_P(Kinds, Visitors,
                         ::testing::Values(CellKind::dictionary, CellKind::sandwich,
                                           CellKind::vertex, CellKind::rational));

class KnownVisitors : public ::testing::Test {
 protected:
  KnownGraph known_ = known_graph("zero-bias");
  Network network_ = read_network(known_.network_file);
  Domain domain_ = parse_box(known_.box, network_.inputs());
  Listing expected_ = listing_of(known_.graph);
};

TEST_F(KnownVisitors, PruneTheReferenceMethod) {
  Lister lister({.neighbours = true, .inner_cells = true});
  lister.on_cell = prune_unwanted;
  make_reference_search(network_, domain_)->run(Prefix::root(network_.bits()), lister);
  EXPECT_EQ(lister.found, without_unwanted_cells(expected_));
}

TEST_F(KnownVisitors, StopInAListAndGoOn) {
  std::vector<SignVector> patterns;
  std::ranges::transform(known_.graph.regions, std::back_inserter(patterns), signs_from_text);
  Region region(network_, domain_);
  Lister lister({.neighbours = true});
  lister.most = 5;
  EXPECT_FALSE(visit_listed(region, patterns, lister));
  EXPECT_EQ(lister.found.size(), 5U);
  EXPECT_TRUE(visit_listed(region, std::span(patterns).subspan(5), lister));
  EXPECT_EQ(lister.found, expected_);
}

TEST(GeometricVisitor, KeepsTheDomainOfANetworkWithoutBiases) {
  const Network network = relu_network({{{1, 0, 0}, {0, 1, 0}}});
  const Domain box = parse_box("-1:2,-3:4", 2);
  const std::map<std::string, Vertices> corners{
      {"", {{-1, -3}, {2, -3}, {-1, 4}, {2, 4}}}, {"0", {{-1, -3}, {0, -3}, {-1, 4}, {0, 4}}},
      {"1", {{0, -3}, {2, -3}, {0, 4}, {2, 4}}},  {"00", {{-1, -3}, {0, -3}, {-1, 0}, {0, 0}}},
      {"01", {{-1, 0}, {0, 0}, {-1, 4}, {0, 4}}}, {"10", {{0, -3}, {2, -3}, {0, 0}, {2, 0}}},
      {"11", {{0, 0}, {2, 0}, {0, 4}, {2, 4}}}};
  // The second search has dropped the domain, which the view must not do.
  for (const bool geometry : {true, false}) {
    std::size_t seen = 0;
    Lister lister({.inner_cells = true, .geometry = true});
    lister.on_region = lister.on_cell = [&](CellView& cell) {
      expect_same_points(vertices_of(cell), corners.at(to_text(cell.pattern(), cell.decided())),
                         box);
      ++seen;
      return Next::proceed;
    };
    const auto search = make_search(network, box, {.geometry = geometry});
    search->run(Prefix::root(2), lister);
    EXPECT_EQ(seen, corners.size());
  }
}

TEST(Vertices, OfAnOctahedronAreListedOnceEach) {
  Rows faces;
  for (const std::size_t signs : positions(8)) {
    faces.push_back({signs % 2 == 0 ? 1.0 : -1.0, signs / 2 % 2 == 0 ? 1.0 : -1.0,
                     signs / 4 == 0 ? 1.0 : -1.0, 1, -3});
  }
  const Network network = relu_network({faces});
  const Domain box = parse_box("-1:1,-2:2,-1:3,2:2", 4);
  expect_same_points(
      vertices_of(Region(network, box).move_to(SignVector(1))),
      {{1, 0, 0, 2}, {-1, 0, 0, 2}, {0, 1, 0, 2}, {0, -1, 0, 2}, {0, 0, 1, 2}, {0, 0, -1, 2}}, box);
}

}  // namespace
}  // namespace dualgraph::testing
