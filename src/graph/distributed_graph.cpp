#include "graph/distributed_graph.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "dualgraph/error.hpp"

namespace dualgraph {
namespace {

/// Regions and edges: those of some runs, or those before a run.
struct Extent {
  std::uint64_t regions = 0;
  std::uint64_t edges = 0;

  Extent operator+(const Extent& other) const {
    return {regions + other.regions, edges + other.edges};
  }
};

struct RunExtent {
  std::size_t place;
  Extent extent;
};

}  // namespace

DistributedGraph::DistributedGraph(const Team& ranks, RegionStore store, std::size_t round_bytes)
    : ranks_(&ranks), store_(std::move(store)), round_bytes_(round_bytes) {
  std::vector<Word> own_patterns;
  ranks.together([&] {
    for (const Run& run : store_.runs()) {
      std::ranges::copy(store_.patterns()[run.first_index], std::back_inserter(own_patterns));
    }
  });
  const Parcels<Word> patterns = ranks.concatenate<Word>(own_patterns);
  ranks.together([&] {
    sort_runs(patterns);
    check_order();
  });
  number_runs();
}

void DistributedGraph::end_round() const {
  store_.drop_pages();
  if (between_rounds_) {
    between_rounds_();
  }
}

void DistributedGraph::sort_runs(const Parcels<Word>& gathered) {
  const PatternList patterns(gathered.items, store_.words());
  std::vector<int> owners;
  owners.reserve(patterns.size());
  std::size_t first_own = 0;
  for (int rank = 0; rank < ranks_->size(); ++rank) {
    first_own = rank == ranks_->rank() ? owners.size() : first_own;
    owners.insert(owners.end(), gathered.counts[rank] / store_.words(), rank);
  }
  std::vector<std::size_t> order(owners.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, precedes, [&](std::size_t run) { return patterns[run]; });
  homes_.reserve(order.size());
  first_patterns_.reserve(gathered.items.size());
  for (const std::size_t run : order) {
    int home = owners[run];
    if (home == ranks_->rank()) {
      home = ~static_cast<int>(own_runs_.size());
      own_runs_.push_back({store_.runs()[run - first_own], homes_.size()});
    }
    homes_.push_back(home);
    std::ranges::copy(patterns[run], std::back_inserter(first_patterns_));
  }
}

/// Each rank adds up the runs of one block of places, and tells their owners where they begin.
void DistributedGraph::number_runs() {
  const Team& ranks = *ranks_;
  const std::size_t block_length = run_count() / ranks.size() + 1;
  Parcels<RunExtent> own{{}, std::vector<std::uint64_t>(ranks.size())};
  std::vector<Extent> block;
  ranks.together([&] {
    block.resize(block_length);
    for (const PlacedRun& run : own_runs_) {
      own.items.push_back({run.place, {run.regions, run.edges}});
      ++own.counts[run.place / block_length];
    }
  });
  Parcels<RunExtent> asked;
  ranks.exchange(own, asked);
  for (const RunExtent& run : asked.items) {
    block[run.place % block_length] = run.extent;
  }
  const std::vector<Extent> sums = ranks.gather(std::reduce(block.begin(), block.end()));
  std::exclusive_scan(block.begin(), block.end(), block.begin(),
                      std::reduce(sums.begin(), sums.begin() + ranks.rank()));
  for (RunExtent& run : asked.items) {
    run.extent = block[run.place % block_length];
  }
  ranks.exchange(asked, own);
  for (std::size_t index = 0; index < own_runs_.size(); ++index) {
    own_runs_[index].first_id = own.items[index].extent.regions;
    own_runs_[index].first_edge = own.items[index].extent.edges;
  }
  const Extent whole = std::reduce(sums.begin(), sums.end());
  regions_ = whole.regions;
  edges_ = whole.edges;
}

void DistributedGraph::check_order() const {
  for (const PlacedRun& run : own_runs_) {
    const std::size_t next = run.place + 1;
    if (next < run_count() &&
        !precedes(store_.patterns()[run.end_index() - 1], first_patterns()[next])) {
      throw Error("two units of work overlap at the region " +
                  to_text(first_patterns()[next], store_.neurons()));
    }
  }
}

void RegionWalk::enter_run() {
  if (!is_done()) {
    index_ = run().first_index;
    log_offset_ = run().log_offset;
  }
}

}  // namespace dualgraph
