// What a visitor may do while the search holds regions back.
#include <gtest/gtest.h>

#include <functional>

#include "search/visitor.hpp"
#include "support/random_networks.hpp"

namespace dualgraph::testing {
namespace {

struct Waiter : Visitor {
  [[nodiscard]] Needs needs() const override { return declared; }

  Next leaf(Region& region) override {
    regions.emplace_back(to_text(region.pattern(), region.decided()),
                         region.later_neighbours().flips);
    return Next::proceed;
  }

  Next wait_for(HeldBack held) override {
    ++waits;
    return on_wait(held);
  }

  Needs declared{.neighbours = true};
  std::function<Next(HeldBack)> on_wait = [](HeldBack /*held*/) { return Next::proceed; };
  std::vector<std::pair<std::string, std::vector<std::uint32_t>>> regions;
  std::size_t waits = 0;
};

class HeldBackRegions : public ::testing::TestWithParam<CellKind> {
 protected:
  HeldBackRegions() {
    tested_.declared.inner_cells = true;
    search_->run(root_, tested_);
  }

  Network network_ = generic_network({20, 4, 11}, 1);
  Domain domain_ = Domain::cube(20, -1, 1);
  std::unique_ptr<RegionSearch> search_ = make_search(network_, domain_, {}, GetParam());
  Prefix root_ = Prefix::root(network_.bits());
  Waiter tested_;  ///< has every edge from a test, and none from a table
  Waiter waiter_;
};

TEST_P(HeldBackRegions, AreCountedWhileTheyWait) {
  waiter_.on_wait = [&](HeldBack held) {
    EXPECT_EQ(waiter_.regions.size() + held.regions,
              search_->regions_found() - tested_.regions.size());
    EXPECT_GT(held.share, 0);
    return Next::proceed;
  };
  EXPECT_TRUE(search_->run(root_, waiter_));
  EXPECT_GT(waiter_.waits, 0U);
  EXPECT_EQ(tested_.waits, 0U);
  EXPECT_EQ(waiter_.regions, tested_.regions);
}

TEST_P(HeldBackRegions, KeepTheirEdgesWhenAllOtherWorkIsGivenAway) {
  std::vector left{root_};
  waiter_.on_wait = [&](HeldBack /*held*/) {
    while (auto gift = search_->give_away()) {
      left.push_back(std::move(*gift));
    }
    return Next::proceed;
  };
  std::size_t runs = 0;
  for (; !left.empty(); ++runs) {
    const Prefix prefix = left.back();
    left.pop_back();
    EXPECT_TRUE(search_->run(prefix, waiter_));
  }
  EXPECT_GT(runs, 1U);
  EXPECT_EQ(waiter_.regions, tested_.regions);
}

TEST_P(HeldBackRegions, AreDroppedByAStop) {
  std::size_t shown = 0;
  waiter_.on_wait = [&](HeldBack /*held*/) {
    shown = waiter_.regions.size();
    return shown > 0 ? Next::stop : Next::proceed;
  };
  EXPECT_FALSE(search_->run(root_, waiter_));
  EXPECT_EQ(waiter_.regions.size(), shown);

  Waiter next;
  EXPECT_TRUE(search_->run(root_, next));
  EXPECT_EQ(next.regions, tested_.regions);
}

INSTANTIATE_TEST_SUITE_P(Kinds, HeldBackRegions,
                         ::testing::Values(CellKind::dictionary, CellKind::sandwich));

}  // namespace
}  // namespace dualgraph::testing
