// Regions stay on the rank that found them. Every rank knows the first pattern and the owner of
// every run, which tells whom to ask about a pattern. Only the owner knows a run's size and its
// ids.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "graph/region_store.hpp"
#include "parallel/team.hpp"

namespace dualgraph {

using RegionId = std::uint64_t;

/// A run with its place in the whole graph.
struct PlacedRun : Run {
  std::size_t place = 0;  ///< among the runs of all ranks
  RegionId first_id = 0;
  std::uint64_t first_edge = 0;

  [[nodiscard]] RegionId id_of(std::size_t index) const { return first_id + (index - first_index); }
};

class DistributedGraph {
 public:
  /// About how much memory a rank spends on one round of a pass over the graph.
  static constexpr std::size_t default_round_bytes = std::size_t{16} << 20;

  /// Collective. Throws Error if runs overlap. `ranks` must outlive the graph.
  DistributedGraph(const Team& ranks, RegionStore store,
                   std::size_t round_bytes = default_round_bytes);

  [[nodiscard]] const Team& ranks() const { return *ranks_; }
  [[nodiscard]] const RegionStore& store() const { return store_; }
  [[nodiscard]] std::uint64_t regions() const { return regions_; }
  [[nodiscard]] std::uint64_t edges() const { return edges_; }

  /// Those of the runs of all ranks, ascending. A run's index here is its place.
  [[nodiscard]] PatternList first_patterns() const { return {first_patterns_, store_.words()}; }
  [[nodiscard]] std::size_t run_count() const { return homes_.size(); }
  /// Null if another rank has the run in that place.
  [[nodiscard]] const PlacedRun* own_run(std::size_t place) const {
    return homes_[place] < 0 ? &own_runs_[~homes_[place]] : nullptr;
  }
  /// Only for a run of another rank.
  [[nodiscard]] int owner_of(std::size_t place) const {
    assert(homes_[place] >= 0);
    return homes_[place];
  }
  /// In the order of their ids.
  [[nodiscard]] std::span<const PlacedRun> own_runs() const { return own_runs_; }

  /// How many rows make a round, if each takes a pattern and a few numbers.
  [[nodiscard]] std::size_t round_rows(std::size_t extra_bytes = 0) const {
    return 1 + round_bytes_ / (sizeof(Word) * (3 * store_.words() + 8) + extra_bytes);
  }

  /// `step` is collective, and may end a pass by throwing on all ranks.
  void set_between_rounds(std::function<void()> step) { between_rounds_ = std::move(step); }
  /// Collective.
  void end_round() const;

 private:
  void sort_runs(const Parcels<Word>& gathered);
  void number_runs();
  void check_order() const;

  const Team* ranks_;
  RegionStore store_;
  std::size_t round_bytes_;
  std::function<void()> between_rounds_;
  std::vector<PlacedRun> own_runs_;
  /// By place: the owner, or for a run of this rank the complement of its index in `own_runs_`.
  std::vector<int> homes_;
  std::vector<Word> first_patterns_;
  std::uint64_t regions_ = 0;
  std::uint64_t edges_ = 0;
};

/// Goes through this rank's regions in the order of their ids.
class RegionWalk {
 public:
  explicit RegionWalk(const DistributedGraph& graph) : graph_(graph), rest_(graph.own_runs()) {
    enter_run();
  }

  [[nodiscard]] bool is_done() const { return rest_.empty(); }
  /// Collective. It ends a round, so a pass calls it once in each.
  [[nodiscard]] bool is_done_everywhere() const {
    graph_.end_round();
    return graph_.ranks().max(is_done() ? 0 : 1) == 0;
  }

  [[nodiscard]] const PlacedRun& run() const { return rest_.front(); }
  [[nodiscard]] bool starts_run() const { return index_ == run().first_index; }
  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] RegionId id() const { return run().id_of(index_); }
  [[nodiscard]] SignView pattern() const { return graph_.store().patterns()[index_]; }

  /// A walk that reads neighbours must do so exactly once at each region.
  void read_neighbours(Neighbours& neighbours) {
    log_offset_ = graph_.store().log().read(log_offset_, pattern(), neighbours);
  }

  void advance() {
    if (++index_ == run().end_index()) {
      rest_ = rest_.subspan(1);
      enter_run();
    }
  }

 private:
  void enter_run();

  const DistributedGraph& graph_;
  std::span<const PlacedRun> rest_;
  std::size_t index_ = 0;
  std::size_t log_offset_ = 0;
};

}  // namespace dualgraph
