#include "graph/edge_list.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/disjoint_sets.hpp"
#include "parallel/delivery.hpp"

namespace dualgraph {
namespace {

/// The components of the edges within one rank, and the edges that join them to other ranks'.
class LocalComponents {
 public:
  /// Collective.
  LocalComponents(const Team& ranks, const Blocks& blocks, std::span<const Edge> edges)
      : ranks_(ranks), blocks_(blocks), parts_(blocks.own().count) {
    std::vector<Edge> reversed;
    for (const auto& [lower, higher] : edges) {
      if (blocks.owns(higher)) {
        parts_.attach(root_of(higher), root_of(lower));
      } else {
        crossings_.push_back({lower, higher});
        reversed.push_back({higher, lower});
      }
    }
    std::ranges::copy(send_to_first(std::move(reversed)), std::back_inserter(crossings_));
  }

  /// Collective. Gives each vertex the least label of its whole component. A round crosses one
  /// border between ranks.
  void spread_least(std::vector<Word>& labels) {
    const auto lower_to = [&](RegionId vertex, Word label) {
      Word& least = labels[root_of(vertex)];
      return std::exchange(least, std::min(least, label)) > label;
    };
    for (Slot slot = 0; slot < labels.size(); ++slot) {
      lower_to(blocks_.id_of(slot), labels[slot]);
    }
    for (bool has_changed = true; ranks_.max(has_changed ? 1 : 0) > 0;) {
      std::vector<Edge> offers;
      offers.reserve(crossings_.size());
      for (const auto& [own, other] : crossings_) {
        offers.push_back({other, labels[root_of(own)]});
      }
      has_changed = false;
      for (const auto& [vertex, label] : send_to_first(std::move(offers))) {
        has_changed = lower_to(vertex, label) || has_changed;
      }
    }
    for (Slot slot = 0; slot < labels.size(); ++slot) {
      labels[slot] = labels[parts_.root_of(slot)];
    }
  }

 private:
  std::size_t root_of(RegionId vertex) { return parts_.root_of(blocks_.slot_of(vertex)); }

  [[nodiscard]] std::vector<Edge> send_to_first(std::vector<Edge> pairs) const {
    return deliver(ranks_, std::move(pairs), 1,
                   [&](std::span<const Edge> pair) { return blocks_.owner(pair[0][0]); });
  }

  const Team& ranks_;
  const Blocks& blocks_;
  DisjointSets parts_;
  std::vector<Edge> crossings_;  ///< this rank's end first
};

}  // namespace

std::vector<Edge> sort_edges(const Team& ranks, const Blocks& blocks, std::vector<Edge> edges) {
  for (Edge& edge : edges) {
    std::ranges::sort(edge);
  }
  edges = deliver(ranks, std::move(edges), 1,
                  [&](std::span<const Edge> edge) { return blocks.owner(edge[0][0]); });
  std::ranges::sort(edges);
  edges.erase(std::ranges::unique(edges).begin(), edges.end());
  return edges;
}

std::vector<std::uint64_t> number_components(const Team& ranks, const Blocks& blocks,
                                             std::span<const Edge> edges) {
  LocalComponents parts(ranks, blocks, edges);
  std::vector<Word> labels(blocks.own().count);
  std::iota(labels.begin(), labels.end(), blocks.own().first);
  parts.spread_least(labels);

  // The lowest vertex of each component takes a number, and the others take it from that.
  std::vector<Slot> lowest;
  for (Slot slot = 0; slot < labels.size(); ++slot) {
    if (labels[slot] == blocks.id_of(slot)) {
      lowest.push_back(slot);
    }
  }
  std::ranges::fill(labels, ~Word{0});
  for (Word number = place_rows(ranks, lowest.size()).first; const Slot slot : lowest) {
    labels[slot] = number++;
  }
  parts.spread_least(labels);
  return labels;
}

}  // namespace dualgraph
