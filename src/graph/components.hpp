// The connected components of a distributed graph, with one number of memory for each vertex and
// none for the edges. Each rank joins its own vertices first. What is then left to join is small.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>

#include "graph/rows.hpp"

namespace dualgraph {

class Components {
 public:
  /// Collective. `on_round` is called on all ranks, and is told how many of this rank's edges a
  /// round has passed.
  Components(const DistributedGraph& graph, const std::function<void(std::uint64_t)>& on_round);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  /// By index in this rank's store. They are numbered in the order of their lowest vertices.
  [[nodiscard]] std::span<const std::uint64_t> numbers() const { return links_.items(); }

 private:
  /// For each root that an edge joins to another rank's: the lowest vertex of its component.
  using Leaders = std::map<RegionId, RegionId>;

  [[nodiscard]] std::optional<std::size_t> index_of(RegionId vertex) const;
  RegionId root_of(RegionId vertex);
  void join_own(const EdgeBatch& batch);
  Leaders join_ranks(const std::function<void(std::uint64_t)>& on_round);
  void number(const Leaders& leaders);

  const DistributedGraph& graph_;
  /// At first the id of a vertex of the same component that is no later, and then its number.
  GrowingArray<std::uint64_t> links_;
  std::uint64_t count_ = 0;
};

}  // namespace dualgraph
