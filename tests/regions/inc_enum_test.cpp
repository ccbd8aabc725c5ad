#include <gtest/gtest.h>

#include <algorithm>

#include "io/network_file.hpp"
#include "support/graphs.hpp"

namespace dualgraph::testing {
namespace {

/// Gives work away after every third region.
struct GenerousSink : RegionSink {
  GenerousSink(RegionSearch& its_search, std::size_t neuron_count)
      : search(its_search), neurons(neuron_count) {}

  void add(SignView pattern, const Neighbours& /*neighbours*/, double share) override {
    regions.push_back(to_text(pattern, neurons));
    total_share += share;
    if (regions.size() % 3 == 0) {
      if (auto prefix = search.give_away()) {
        given.push_back(std::move(*prefix));
      }
    }
  }

  RegionSearch& search;
  std::size_t neurons;
  std::vector<std::string> regions;
  std::vector<Prefix> given;
  double total_share = 0;
};

class Prefixes : public ::testing::Test {
 protected:
  KnownGraph known = known_graph("quantised");
  Network network = read_network(known.network_file);
  Domain domain = parse_box(known.box, network.inputs());
  std::unique_ptr<RegionSearch> search = make_search(network, domain, Wanted::regions);
  GenerousSink sink{*search, network.neurons()};
};

TEST_F(Prefixes, GivenAwayAreTheEndOfTheRange) {
  sink.given = search->first_layer_prefixes(4);
  EXPECT_GE(sink.given.size(), 4U);
  std::ranges::reverse(sink.given);
  std::size_t runs = 0;
  // Taking the latest gift first continues exactly where a run stopped.
  for (; !sink.given.empty(); ++runs) {
    const Prefix prefix = sink.given.back();
    sink.given.pop_back();
    search->run(prefix, sink);
  }
  EXPECT_GT(runs, 50U);
  EXPECT_EQ(sink.regions, known.graph.regions);
  EXPECT_NEAR(sink.total_share, 1, 1e-12);
}

TEST_F(Prefixes, OfNoRegionGiveNothing) {
  const std::string pattern(network.neurons(), '0');
  ASSERT_FALSE(std::ranges::binary_search(known.graph.regions, pattern));
  search->run({signs_from_text(pattern), pattern.size()}, sink);
  EXPECT_TRUE(sink.regions.empty());
}

}  // namespace
}  // namespace dualgraph::testing
