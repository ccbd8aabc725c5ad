// The visitors that count a graph and that build it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "graph/region_store.hpp"
#include "jobs/build/graph_schema.hpp"
#include "jobs/checkpoint/checkpoint.hpp"
#include "jobs/geometry/held_details.hpp"
#include "search/visitor.hpp"

namespace dualgraph {

class GraphCounter : public Visitor {
 public:
  struct Counts {
    std::uint64_t regions = 0;
    std::uint64_t edges = 0;
    std::uint64_t flips = 0;  ///< the edges that flip one bit

    /// The size of a graph with `total` regions, if the counted ones are typical.
    [[nodiscard]] GraphSize scaled_to(double total) const {
      const double factor = total / static_cast<double>(std::max<std::uint64_t>(regions, 1));
      return {total, factor * static_cast<double>(edges),
              factor * static_cast<double>(edges - flips)};
    }
  };

  explicit GraphCounter(bool has_edges = true) : has_edges_(has_edges) {}

  /// After a merge, they are those of the whole team.
  [[nodiscard]] Counts counts() const { return counts_; }

  [[nodiscard]] Needs needs() const override { return {.neighbours = has_edges_}; }

  Next leaf(Region& region) override {
    ++counts_.regions;
    const Neighbours& edges = edges_of(region);
    counts_.edges += edge_count(edges, region.pattern().size());
    counts_.flips += edges.flips.size();
    return Next::proceed;
  }

  [[nodiscard]] Result result() const override {
    const auto bytes = std::as_bytes(std::span(&counts_, 1));
    return {bytes.begin(), bytes.end()};
  }

  void merge(std::span<const Result> results) override {
    counts_ = {};
    for (const Result& result : results) {
      Counts part;
      std::memcpy(&part, result.data(), sizeof part);
      counts_.regions += part.regions;
      counts_.edges += part.edges;
      counts_.flips += part.flips;
    }
  }

 protected:
  const Neighbours& edges_of(Region& region) const {
    return has_edges_ ? region.later_neighbours() : no_edges_;
  }

 private:
  bool has_edges_;
  Neighbours no_edges_;
  Counts counts_;
};

/// Also adds the regions to a store, a checkpoint and the held details, any of which may be null.
class GraphBuilder : public GraphCounter {
 public:
  GraphBuilder(bool has_edges, RegionStore* store, Checkpoint* checkpoint,
               HeldDetails* held = nullptr)
      : GraphCounter(has_edges), store_(store), checkpoint_(checkpoint), held_(held) {}

  [[nodiscard]] Needs needs() const override {
    return {.neighbours = GraphCounter::needs().neighbours, .geometry = held_ != nullptr};
  }

  Next leaf(Region& region) override {
    if (held_ != nullptr) {
      held_->add(region);
    }
    if (store_ != nullptr) {
      store_->add(region.pattern(), edges_of(region));
    }
    if (checkpoint_ != nullptr) {
      checkpoint_->add(region.pattern(), edge_count(edges_of(region), region.pattern().size()));
    }
    return GraphCounter::leaf(region);
  }

  void begin_run(const Prefix& prefix) override {
    if (checkpoint_ != nullptr) {
      checkpoint_->begin_run(prefix);
    }
  }

  void give_away(const Prefix& gift) override {
    if (checkpoint_ != nullptr) {
      checkpoint_->give_away(gift);
    }
  }

  void end_run() override {
    if (checkpoint_ != nullptr) {
      checkpoint_->end_run();
    }
    if (store_ != nullptr) {
      store_->end_run();
    }
  }

 private:
  RegionStore* store_;
  Checkpoint* checkpoint_;
  HeldDetails* held_;
};

}  // namespace dualgraph
