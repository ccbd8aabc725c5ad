#include "search/pruning/class_screen.hpp"

#include <gtest/gtest.h>

#include "network/forward.hpp"
#include "region/boundary/piece_finder.hpp"
#include "search/visitor.hpp"
#include "support/problems.hpp"
#include "support/random_networks.hpp"

namespace dualgraph::testing {
namespace {

/// Goes on into the cells that are cleared, and looks for the boundary there.
struct ScreenAudit final : Visitor {
  explicit ScreenAudit(const Problem& problem)
      : classifier(problem.network, problem.domain, Winner::highest) {
    make_search(classifier.network(), problem.domain, needs())
        ->run(Prefix::root(classifier.network().bits()), *this);
  }

  [[nodiscard]] Needs needs() const override { return {.inner_cells = true, .geometry = true}; }

  Next enter(CellView& cell) override {
    if (!is_cleared(cell) && screen.clears(cell)) {
      cleared = Prefix::of(cell.pattern(), cell.decided());
    }
    return Next::proceed;
  }

  Next leaf(Region& part) override {
    finder.enter(part.searched_cell(), part.pattern());
    EXPECT_FALSE(is_cleared(part) && finder.is_on_boundary());
    ++parts;
    cleared_parts += is_cleared(part) ? 1 : 0;
    boundary_parts += finder.is_on_boundary() ? 1 : 0;
    return Next::proceed;
  }

  [[nodiscard]] bool is_cleared(const CellView& cell) const {
    return cleared && first_difference(cleared->signs, cell.pattern()) >= cleared->length;
  }

  Classifier classifier;
  ClassScreen screen{classifier};
  PieceFinder finder{classifier};
  std::optional<Prefix> cleared;
  std::size_t parts = 0;
  std::size_t cleared_parts = 0;
  std::size_t boundary_parts = 0;
};

/// Its outputs all tie at a point near the origin.
Network tied_network(const std::vector<std::size_t>& widths, std::uint64_t seed) {
  Network network = with_outputs(generic_network(widths, seed), 3 * seed);
  std::vector<double> shifts = evaluate(network, std::vector(widths.front(), 0.1)).outputs;
  std::ranges::transform(shifts, shifts.begin(), std::negate());
  const Term outputs{network.nodes().size() - 1,
                     SparseMap::diagonal(std::vector(shifts.size(), 1.0))};
  network.add({"shifted", {shifts.size()}, Affine{{outputs}, shifts, {}}});
  return network;
}

TEST(ClassScreen, ClearsMostPartsAndNoneOnTheBoundary) {
  for (const auto& [widths, domain] : std::vector<std::pair<std::vector<std::size_t>, Domain>>{
           {{2, 40, 40, 40, 40}, Domain::cube(2, -1, 1)},
           {{2, 40, 40, 40}, Domain::unbounded(2)},
           {{3, 20, 20, 20}, Domain::cube(3, 0, 3)},
           {{9, 24, 24}, Domain::cube(9, 0.05, 0.3)}}) {
    std::size_t parts = 0;
    std::size_t cleared_parts = 0;
    for (std::uint64_t seed = 0; seed < 3; ++seed) {
      const ScreenAudit audit({tied_network(widths, seed), domain});
      EXPECT_GT(audit.boundary_parts, 0U);
      parts += audit.parts;
      cleared_parts += audit.cleared_parts;
    }
    EXPECT_GT(cleared_parts, widths.front() <= 3 ? parts / 3 : 0) << widths.front();
  }
}

TEST(ClassScreen, ClearsNoPartOnTheBoundaryOfADegenerateNetwork) {
  std::size_t cleared_parts = 0;
  for_each_problem([&](const Problem& problem, const SmallGraph& /*graph*/) {
    cleared_parts += ScreenAudit(problem).cleared_parts;
  });
  EXPECT_GT(cleared_parts, 100U);
}

}  // namespace
}  // namespace dualgraph::testing
