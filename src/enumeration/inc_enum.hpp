// Incremental enumeration of the regions of a network: a depth-first search that meets the neurons
// in order, and branches wherever one cuts the current cell. The inactive side comes first, so
// regions come out in file order and nothing is stored.
//
// IncEnum, for one layer, is from M. Rada and M. Černý, "A New Algorithm for Enumeration of Cells
// of Hyperplane Arrangements and a Comparison with Avis and Fukuda's Reverse Search", SIAM Journal
// on Discrete Mathematics 32(1), 2018. Nesting it layer by layer is NN-CellEnum, Algorithm 1 of
// "Building the Dual Graph of the Activation Regions in a Deep Neural Network: What It Means for
// Generalization" (anonymous manuscript under review).
#pragma once

#include <algorithm>
#include <cassert>
#include <functional>
#include <optional>
#include <utility>

#include "enumeration/cell.hpp"
#include "enumeration/flip_lookup.hpp"
#include "enumeration/search_tree.hpp"
#include "enumeration/winners.hpp"
#include "network/network.hpp"

namespace dualgraph {

/// A cell for which each facet costs a linear program, and which so may leave out the neighbours
/// that `FlipLookup` finds.
template <class C>
concept SkipsFlips = requires(C cell, std::size_t neuron) { cell.skip_flips_from(neuron); };

/// A cell that decides many neurons at once. Before `side`, it is asked to set the bits of those of
/// the layer, from `neuron` on, that a quick test shows not to cut it. It returns the first that it
/// has not decided, and may also write later bits, which then stay as they are until `side` is
/// asked about them. In a many-way layer it writes nothing, and skips the windows whose bits that
/// test confirms.
template <class C>
concept SettlesRuns = requires(C cell, std::size_t neuron, std::span<Word> signs) {
  { cell.settle(neuron, signs) } -> std::same_as<std::size_t>;
};

struct Traversal {
  std::size_t depth = 0;  ///< the number of neurons that are decided at a leaf
  bool finds_neighbours = false;
  /// If set, it allows `FlipLookup`, and is called now and then while a table fills. A leaf may
  /// then be reported after the cell has moved on, and no inner node may be pruned.
  std::function<Next(HeldBack)> on_held_back = nullptr;
};

template <Cell C>
class IncEnum {
 public:
  /// `cell_arguments` go to the constructor of the cell.
  template <class... Arguments>
  explicit IncEnum(const Network& network, Arguments&&... cell_arguments)
      : cell_(std::forward<Arguments>(cell_arguments)...),
        network_(network),
        layers_(network.layers()),
        neurons_(network.bits()),
        signs_(words_for(neurons_)) {}

  /// Searches the subtree of a prefix. `callback(node)` is told of each leaf, and of each cell that
  /// is about to be cut in two, and returns a `Next`. The result is false if it said to stop.
  template <class Callback>
  bool run(const Prefix& prefix, const Traversal& traversal, const Callback& callback) {
    assert(forks_.empty() && prefix.signs.size() == signs_.size() && traversal.depth <= neurons_);
    assert(!traversal.finds_neighbours || traversal.depth == neurons_);
    prefix_ = &prefix;
    traversal_ = traversal;
    is_stopped_ = false;
    if constexpr (SkipsFlips<C>) {
      holds_back_ = traversal.finds_neighbours && traversal.on_held_back;
      const std::size_t width =
          holds_back_ && !layers_.empty() && !layers_.back().is_many_way ? layers_.back().width : 0;
      lookup_.set_neurons(
          std::max(prefix.length, neurons_ - std::min(width, FlipLookup::most_neurons)), neurons_);
      cell_.skip_flips_from(lookup_.first_neuron());
    }
    descend(0, 0, prefix.share, callback);
    report_held_back(callback);
    return !is_stopped_;
  }

  /// Takes the largest subtree that has not been started out of the current run.
  std::optional<Prefix> give_away() {
    const auto fork = std::ranges::find(forks_, true, &Fork::is_pending);
    // The regions of one `FlipLookup` table must stay in one run, to find each other as neighbours.
    if (fork == forks_.end() || (holds_back_ && fork->neuron >= lookup_.first_neuron())) {
      return std::nullopt;
    }
    fork->is_pending = false;
    return TreeNode{signs_, fork->neuron, fork->share}.side(true);
  }

  [[nodiscard]] C& cell() { return cell_; }
  [[nodiscard]] const C& cell() const { return cell_; }
  /// The leaves of all runs so far, including any that were held back when a run was stopped.
  [[nodiscard]] std::uint64_t leaves() const { return leaves_; }

 private:
  /// A neuron that cuts a cell on the current path.
  struct Fork {
    std::size_t neuron;
    double share;
    bool is_pending;  ///< the active side is still to be searched here
  };

  /// Finds the cells within the current one. The neurons before `neuron` are decided.
  void descend(std::size_t neuron, std::size_t next_layer, double share, const auto& callback) {
    while (neuron < traversal_.depth) {
      if (next_layer < layers_.size() && neuron == layers_[next_layer].first_neuron) {
        cell_.enter_layer(next_layer++, signs_);
      }
      std::size_t end = neuron;
      if constexpr (SettlesRuns<C>) {
        end = cell_.settle(neuron, signs_);
      }
      if (end == neuron && layers_[next_layer - 1].is_many_way) {
        const Choice choice = network_.choice(layers_[next_layer - 1], network_.unit_of(neuron));
        if (const auto winners = contested_winners(cell_, choice, signs_); !winners.empty()) {
          choose(choice, winners, next_layer, share, callback);
          return;
        }
        end = choice.end_neuron();
      } else if (end == neuron) {
        const Side side = cell_.side(neuron);
        if (side == Side::both) {
          split(neuron, next_layer, share, callback);
          return;
        }
        set_active(signs_, end++, side == Side::active);
      }
      if (neuron < prefix_->length && leaves_prefix_before(end)) {
        return;
      }
      neuron = end;
    }
    reach_leaf(share, callback);
  }

  [[nodiscard]] bool leaves_prefix_before(std::size_t end) const {
    return first_difference(signs_, prefix_->signs) <
           std::min({end, prefix_->length, traversal_.depth});
  }

  void split(std::size_t neuron, std::size_t next_layer, double share, const auto& callback) {
    branch(neuron, share, callback, [&](bool active, double part) {
      set_active(signs_, neuron, active);
      cell_.push(neuron, active);
      descend(neuron + 1, next_layer, part, callback);
      cell_.pop();
    });
  }

  /// The tree stays binary: the first of these winners has the inactive side of a bit, and the
  /// others share its active side.
  void choose(const Choice& choice, std::span<const std::size_t> winners, std::size_t next_layer,
              double share, const auto& callback) {
    const std::size_t neuron = choice.first_neuron + winners.front();
    const bool forks = winners.size() > 1 && neuron < traversal_.depth;
    choice.set_winner(signs_, winners.front());
    if (leaves_prefix_before(forks ? neuron : choice.end_neuron())) {
      return;
    }
    if (forks) {
      branch(neuron, share, callback, [&](bool active, double part) {
        choose(choice, active ? winners.subspan(1) : winners.first(1), next_layer, part, callback);
      });
      return;
    }
    const Contest contest = enter_winner(cell_, choice, winners.front(), signs_);
    descend(choice.end_neuron(), next_layer, share, callback);
    pop_walls(cell_, contest.walls);
  }

  void branch(std::size_t neuron, double share, const auto& callback, const auto& search_side) {
    if (const Next next = callback(TreeNode{signs_, neuron, share}); next != Next::proceed) {
      assert(!holds_back_);
      is_stopped_ = next == Next::stop;
      return;
    }
    const auto visit = [&](bool active, double part) {
      search_side(active, part);
      if (holds_back_ && neuron < lookup_.first_neuron()) {
        report_held_back(callback);
      }
    };
    if (neuron < prefix_->length) {
      visit(is_active(prefix_->signs, neuron), share);
      return;
    }
    forks_.push_back({neuron, share, true});
    visit(false, share / 2);
    const bool is_ours = forks_.back().is_pending;
    forks_.pop_back();
    if (is_ours && !is_stopped_) {
      visit(true, share / 2);
    }
  }

  void reach_leaf(double share, const auto& callback) {
    ++leaves_;
    if (traversal_.finds_neighbours) {
      neighbours_.clear();
      cell_.find_neighbours(signs_, neighbours_);
    }
    if (holds_back_) {
      hold_back(share);
    } else {
      const Neighbours* neighbours = traversal_.finds_neighbours ? &neighbours_ : nullptr;
      is_stopped_ = callback(TreeNode{signs_, traversal_.depth, share, neighbours}) == Next::stop;
    }
  }

  void hold_back(double share) {
    constexpr std::size_t regions_between_calls = 64;
    lookup_.add(signs_, neighbours_, share);
    if (lookup_.held().regions % regions_between_calls == 0 &&
        traversal_.on_held_back(lookup_.held()) == Next::stop) {
      is_stopped_ = true;
      lookup_.discard();
    }
  }

  void report_held_back(const auto& callback) {
    lookup_.complete([&](SignView pattern, double share, const Neighbours& neighbours) {
      is_stopped_ = callback(TreeNode{pattern, neurons_, share, &neighbours}) == Next::stop;
      return !is_stopped_;
    });
  }

  C cell_;
  const Network& network_;
  std::span<const Layer> layers_;
  std::size_t neurons_;
  std::uint64_t leaves_ = 0;

  const Prefix* prefix_ = nullptr;
  Traversal traversal_;
  bool holds_back_ = false;
  bool is_stopped_ = false;
  SignVector signs_;
  std::vector<Fork> forks_;
  Neighbours neighbours_;
  FlipLookup lookup_;
};

}  // namespace dualgraph
