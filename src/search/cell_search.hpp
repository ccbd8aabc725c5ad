// Joins the enumeration, which knows only patterns, to visitors, which see regions.
#pragma once

#include <utility>

#include "enumeration/inc_enum.hpp"
#include "search/visitor.hpp"

namespace dualgraph {

/// Adapts the search's own cell to the interface that `Region` uses.
template <class C>
class LiveCell final : public CellWithRidges {
 public:
  explicit LiveCell(C& cell) : cell_(cell) {}

  [[nodiscard]] std::span<const Wall> walls() const override { return cell_.walls(); }
  bool is_facet(std::size_t wall) override { return cell_.is_facet(wall); }
  bool meet_in_ridge(std::span<const std::size_t> walls) override {
    return cell_.has_interior_beyond(walls);
  }
  Crossing& crossing() override { return cell_.crossing(); }
  [[nodiscard]] std::optional<VertexIncidences> incidences() const override {
    if constexpr (requires { cell_.incidences(); }) {
      return cell_.incidences();
    } else {
      return std::nullopt;
    }
  }
  bool list_vertices(std::vector<Rounded>& coordinates) const override {
    if constexpr (requires { cell_.list_vertices(coordinates); }) {
      return cell_.list_vertices(coordinates);
    } else {
      return false;
    }
  }

 private:
  C& cell_;
};

template <Cell C>
class CellSearch : public RegionSearch {
 public:
  /// The cell is made from the network and `arguments`.
  template <class... Arguments>
  CellSearch(const Network& network, const Domain& domain, Arguments&&... arguments)
      : network_(network),
        tree_(network, network, std::forward<Arguments>(arguments)...),
        region_(network, domain) {
    if constexpr (requires(C cell) { cell.walls(); }) {
      live_ = std::make_unique<LiveCell<C>>(tree_.cell());
    }
  }

  std::vector<Prefix> starting_prefixes() override { return {Prefix::root(network_.bits())}; }

  std::optional<std::array<Prefix, 2>> halve(const Prefix& prefix) override {
    std::optional<std::array<Prefix, 2>> halves;
    tree_.run(prefix, {.depth = network_.bits()}, [&](const TreeNode& node) {
      if (node.decided < prefix.length || node.decided == network_.bits()) {
        return Next::proceed;
      }
      halves = {node.side(false), node.side(true)};
      return Next::stop;
    });
    return halves;
  }

  std::optional<std::vector<Prefix>> refine(const Prefix& prefix, std::size_t length,
                                            std::size_t most) override {
    std::vector<Prefix> found;
    const bool is_whole = tree_.run(prefix, {.depth = length}, [&](const TreeNode& node) {
      if (node.decided == length) {
        found.push_back(Prefix::of(node.signs, length, node.share));
      }
      return found.size() > most ? Next::stop : Next::proceed;
    });
    return is_whole ? std::optional(std::move(found)) : std::nullopt;
  }

  bool run(const Prefix& prefix, Visitor& visitor) override {
    const Needs needs = visitor.needs();
    Traversal traversal{network_.bits(), needs.neighbours};
    if (!needs.inner_cells && !needs.geometry) {
      traversal.on_held_back = [&](HeldBack held) { return visitor.wait_for(held); };
    }
    CellWithRidges* const live = traversal.on_held_back ? nullptr : live_.get();
    visitor.begin_run(prefix);
    const bool is_whole = tree_.run(prefix, traversal, [&](const TreeNode& node) {
      const bool is_leaf = node.decided == traversal.depth;
      if (!is_leaf && !needs.inner_cells) {
        return Next::proceed;
      }
      // Some winners of a window need not make a convex set, so the cell before the window is
      // shown.
      const auto choice = is_leaf ? std::nullopt : many_way_choice(network_, node.decided);
      region_.move_to(choice ? TreeNode{node.signs, choice->first_neuron, node.share} : node, live);
      return is_leaf ? visitor.leaf(region_) : visitor.enter(region_);
    });
    if (is_whole) {
      visitor.end_run();
    }
    return is_whole;
  }

  std::optional<Prefix> give_away() override { return tree_.give_away(); }
  [[nodiscard]] std::uint64_t regions_found() const override { return tree_.leaves(); }
  [[nodiscard]] std::uint64_t exact_decisions() const override {
    return tree_.cell().exact_decisions();
  }

 private:
  const Network& network_;
  IncEnum<C> tree_;
  std::unique_ptr<CellWithRidges> live_;
  Region region_;
};

}  // namespace dualgraph
