#include <gtest/gtest.h>

#include <algorithm>

#include "io/networks/network_file.hpp"
#include "search/visitor.hpp"
#include "support/graphs.hpp"

namespace dualgraph::testing {
namespace {

/// Gives work away after every third region.
struct GenerousVisitor : Visitor {
  GenerousVisitor(RegionSearch& its_search, std::size_t neuron_count)
      : search(its_search), neurons(neuron_count) {}

  Next leaf(Region& region) override {
    regions.push_back(to_text(region.pattern(), neurons));
    total_share += region.share();
    if (regions.size() % 3 == 0) {
      if (auto prefix = search.give_away()) {
        given.push_back(std::move(*prefix));
      }
    }
    return Next::proceed;
  }

  RegionSearch& search;
  std::size_t neurons;
  std::vector<std::string> regions;
  std::vector<Prefix> given;
  double total_share = 0;
};

class Prefixes : public ::testing::Test {
 protected:
  KnownGraph known_ = known_graph("quantised");
  Network network_ = read_network(known_.network_file);
  Domain domain_ = parse_box(known_.box, network_.inputs());
  std::unique_ptr<RegionSearch> search_ = make_search(network_, domain_);
  GenerousVisitor visitor_{*search_, network_.bits()};
};

TEST_F(Prefixes, GivenAwayAreTheEndOfTheRange) {
  const auto [lower, upper] = search_->halve(Prefix::root(network_.bits())).value();
  visitor_.given = {upper, lower};
  std::size_t runs = 0;
  // Taking the latest gift first continues exactly where a run stopped.
  for (; !visitor_.given.empty(); ++runs) {
    const Prefix prefix = visitor_.given.back();
    visitor_.given.pop_back();
    search_->run(prefix, visitor_);
  }
  EXPECT_GT(runs, 50U);
  EXPECT_EQ(visitor_.regions, known_.graph.regions);
  EXPECT_NEAR(visitor_.total_share, 1, 1e-12);
}

TEST_F(Prefixes, RefineToAnyDepthWithinALimit) {
  const Prefix everything{.signs = SignVector(1)};
  const std::size_t regions = known_.graph.regions.size();
  EXPECT_FALSE(search_->refine(everything, network_.bits(), regions - 1));
  std::vector<std::string> found;
  const std::vector<Prefix> prefixes =
      search_->refine(everything, network_.bits(), regions).value();
  found.reserve(regions);
  for (const Prefix& prefix : prefixes) {
    found.push_back(to_text(prefix.signs, prefix.length));
  }
  EXPECT_EQ(found, known_.graph.regions);
}

TEST_F(Prefixes, OfNoRegionGiveNothing) {
  const std::string pattern(network_.bits(), '0');
  ASSERT_FALSE(std::ranges::binary_search(known_.graph.regions, pattern));
  search_->run({signs_from_text(pattern), pattern.size()}, visitor_);
  EXPECT_TRUE(visitor_.regions.empty());
}

}  // namespace
}  // namespace dualgraph::testing
