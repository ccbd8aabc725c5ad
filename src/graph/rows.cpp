#include "graph/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "dualgraph/error.hpp"
#include "graph/region_finder.hpp"

namespace dualgraph {
namespace {

void fill_with_regions(const DistributedGraph& graph, RegionWalk& walk, std::size_t round_rows,
                       RegionBatch& batch) {
  const std::size_t row_bytes = bytes_for(graph.store().neurons());
  const std::size_t most_rows = std::min(round_rows, graph.store().size());
  batch.rows.clear();
  batch.patterns.resize(most_rows * row_bytes);
  std::size_t row = 0;
  for (; row < most_rows && !walk.is_done(); ++row, walk.advance()) {
    append_range(batch.rows, {walk.id(), 1});
    pack(walk.pattern(), std::span(batch.patterns).subspan(row * row_bytes, row_bytes));
  }
  batch.patterns.resize(row * row_bytes);
}

/// How many counters are swept before their pages are dropped.
constexpr std::size_t counters_per_sweep = std::size_t{1} << 18;

GrowingArray<std::uint32_t> counters_for(const RegionStore& store) {
  GrowingArray<std::uint32_t> counters(store.budget());
  while (counters.size() < store.size()) {
    std::ranges::fill(counters.extend(std::min(counters_per_sweep, store.size() - counters.size())),
                      0);
  }
  return counters;
}

class EdgePass {
 public:
  explicit EdgePass(const DistributedGraph& graph)
      : graph_(graph),
        degrees_(counters_for(graph.store())),
        finder_(graph, degrees_.writable_items()),
        walk_(graph) {}

  void run(const std::function<void(const EdgeBatch&)>& take) {
    while (!walk_.is_done_everywhere()) {
      graph_.ranks().together([&] { ask_for_batch(); });
      finder_.answer(batch_.targets);
      graph_.ranks().together([&] { check_batch(); });
      take(batch_);
    }
  }

  /// This comes from sums of integers, so that it does not depend on the number of ranks.
  [[nodiscard]] double degree_deviation() const {
    std::uint64_t own_squares = 0;
    for (std::size_t index = 0; index < degrees_.size(); ++index) {
      const std::uint64_t degree = degrees_.items()[index];
      own_squares += degree * degree;
      if (index % counters_per_sweep == 0) {
        graph_.store().drop_pages();
      }
    }
    const long double regions = graph_.regions();
    const long double mean = 2 * graph_.edges() / regions;
    const long double variance = graph_.ranks().sum(own_squares) / regions - mean * mean;
    return static_cast<double>(std::sqrt(std::max(0.0L, variance)));
  }

 private:
  void ask_for_batch() {
    batch_.rows.clear();
    batch_.sources.clear();
    batch_.neurons.clear();
    for (; !walk_.is_done() && finder_.questions() < graph_.round_rows(); walk_.advance()) {
      if (walk_.starts_run()) {
        next_edge_ = walk_.run().first_edge;
      }
      walk_.read_neighbours(neighbours_);
      const std::size_t edges = edge_count(neighbours_, graph_.store().words());
      append_range(batch_.rows, {next_edge_, edges});
      next_edge_ += edges;
      degrees_.writable_items()[walk_.index()] += edges;
      batch_.sources.insert(batch_.sources.end(), edges, walk_.id());
      if (neighbours_.patterns.empty()) {
        ask_for_flips(walk_.pattern());
      } else {
        ask_for_patterns(walk_.pattern());
      }
    }
  }

  /// Flipping a later neuron gives an earlier neighbour, so going backwards lists them in order.
  void ask_for_flips(SignView source) {
    const std::vector<std::uint32_t>& flips = neighbours_.flips;
    finder_.ask_for_flips(source, flips);
    batch_.neurons.insert(batch_.neurons.end(), flips.rbegin(), flips.rend());
  }

  void ask_for_patterns(SignView source) {
    std::vector<Word>& words = neighbours_.patterns;
    for (const std::uint32_t neuron : neighbours_.flips) {
      words.insert(words.end(), source.begin(), source.end());
      flip(std::span(words).last(source.size()), neuron);
    }
    std::vector<SignView> targets;
    for (std::size_t start = 0; start < words.size(); start += source.size()) {
      targets.push_back(SignView(words).subspan(start, source.size()));
    }
    std::ranges::sort(targets, precedes);
    for (const SignView target : targets) {
      // A region that lists itself differs nowhere, and is left for `check_batch` to report.
      ask(target, std::min(first_difference(source, target), graph_.store().neurons() - 1));
    }
  }

  void ask(SignView target, std::size_t neuron) {
    finder_.ask(target, neuron);
    batch_.neurons.push_back(static_cast<std::int32_t>(neuron));
  }

  void check_batch() const {
    const auto& [rows, sources, targets, neurons] = batch_;
    RegionId last_source = no_region;
    RegionId last_target = 0;
    for (std::size_t edge = 0; edge < sources.size(); ++edge) {
      const RegionId bound = sources[edge] == last_source ? last_target : sources[edge];
      if (targets[edge] == no_region || targets[edge] <= bound) {
        throw Error(fmt::format(
            "the search contradicts itself: the neighbour of region {} across neuron {} {}",
            sources[edge], neurons[edge],
            targets[edge] == no_region ? "is no region" : "is listed twice or out of order"));
      }
      last_source = sources[edge];
      last_target = targets[edge];
    }
  }

  const DistributedGraph& graph_;
  GrowingArray<std::uint32_t> degrees_;  ///< the finder adds the edges that end at a region
  RegionFinder finder_;
  RegionWalk walk_;
  std::uint64_t next_edge_ = 0;
  Neighbours neighbours_;
  EdgeBatch batch_;
};

}  // namespace

void stream_regions(const DistributedGraph& graph,
                    const std::function<void(const RegionBatch&)>& take, std::size_t extra_bytes) {
  RegionBatch batch;
  for (RegionWalk walk(graph); !walk.is_done_everywhere();) {
    graph.ranks().together(
        [&] { fill_with_regions(graph, walk, graph.round_rows(extra_bytes), batch); });
    take(batch);
  }
}

double stream_edges(const DistributedGraph& graph,
                    const std::function<void(const EdgeBatch&)>& take) {
  const auto pass = graph.ranks().together([&] { return std::make_unique<EdgePass>(graph); });
  pass->run(take);
  return pass->degree_deviation();
}

}  // namespace dualgraph
