#include "graph/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "dualgraph/error.hpp"
#include "graph/region_finder.hpp"
#include "parallel/delivery.hpp"

namespace dualgraph {
namespace {

/// How many bytes of a store are swept before their pages are dropped.
constexpr std::size_t bytes_per_sweep = std::size_t{1} << 20;

/// `fill(walk, bytes)` writes the row of the walk's region.
template <class Fill>
void stream_rows(const DistributedGraph& graph, std::size_t extra_bytes, const Fill& fill,
                 const std::function<void(const RegionBatch&)>& take) {
  const std::size_t row_bytes = bytes_for(graph.store().neurons());
  const std::size_t most_rows = std::min(graph.round_rows(extra_bytes), graph.store().size());
  RegionBatch batch;
  for (RegionWalk walk(graph); !walk.is_done_everywhere();) {
    graph.ranks().together([&] {
      batch.rows.clear();
      batch.patterns.resize(most_rows * row_bytes);
      std::size_t row = 0;
      for (; row < most_rows && !walk.is_done(); ++row, walk.advance()) {
        append_range(batch.rows, {walk.id(), 1});
        fill(walk, std::span(batch.patterns).subspan(row * row_bytes, row_bytes));
      }
      batch.patterns.resize(row * row_bytes);
    });
    take(batch);
  }
}

template <class T>
GrowingArray<T> zeros_for(const RegionStore& store, std::size_t per_region) {
  GrowingArray<T> zeros(store.budget());
  for (const std::size_t size = store.size() * per_region; zeros.size() < size;) {
    std::ranges::fill(zeros.extend(std::min(bytes_per_sweep / sizeof(T), size - zeros.size())), 0);
  }
  return zeros;
}

/// Looks up the far end of every edge, and records the edge in the `Incidences` of both its ends.
class EdgePass {
 public:
  /// With `jumps`, it gives only those as edges, and keeps the others as facets.
  EdgePass(const DistributedGraph& graph, const JumpRows* jumps)
      : graph_(graph),
        jumps_(jumps),
        row_bytes_(jumps ? bytes_for(graph.store().neurons()) : 0),
        facets_(zeros_for<std::uint8_t>(graph.store(), row_bytes_)),
        counts_(zeros_for<std::uint32_t>(graph.store(), jumps && jumps->total == 0 ? 0 : 1)),
        incidences_{facets_.writable_items(), row_bytes_, counts_.writable_items()},
        finder_(graph, incidences_),
        walk_(graph) {}

  void run(const std::function<void(const EdgeBatch&)>& take) {
    while (!walk_.is_done_everywhere()) {
      graph_.ranks().together([&] { ask_for_batch(); });
      finder_.answer(batch_.targets);
      graph_.ranks().together([&] {
        check_batch();
        batch_.covered = batch_.size();
        if (jumps_) {
          keep_jumps();
        }
      });
      take(batch_);
    }
  }

  [[nodiscard]] std::span<const std::uint8_t> facets(std::size_t index) const {
    return facets_.items().subspan(index * row_bytes_, row_bytes_);
  }

  /// This comes from sums of integers, so that it does not depend on the number of ranks.
  [[nodiscard]] double degree_deviation() const {
    const std::size_t sweep = 1 + bytes_per_sweep / (row_bytes_ + sizeof(std::uint32_t));
    std::uint64_t own_squares = 0;
    for (std::size_t first = 0; first < graph_.store().size(); first += sweep) {
      for (std::size_t index = first; index < std::min(first + sweep, graph_.store().size());
           ++index) {
        const std::uint64_t degree =
            count_bits(facets(index)) + (counts_.size() > 0 ? counts_.items()[index] : 0);
        own_squares += degree * degree;
      }
      graph_.store().drop_pages();
    }
    return deviation_of_degrees(graph_.regions(), graph_.edges(), graph_.ranks().sum(own_squares));
  }

 private:
  void ask_for_batch() {
    batch_.clear();
    jump_places_.clear();
    for (; !walk_.is_done() && finder_.questions() < graph_.round_rows(); walk_.advance()) {
      if (walk_.starts_run()) {
        next_row_ = jumps_ ? jumps_->first_of_runs[runs_begun_++] : walk_.run().first_edge;
      }
      walk_.read_neighbours(neighbours_);
      const std::size_t edges = edge_count(neighbours_, graph_.store().words());
      const std::size_t rows = jumps_ ? edges - neighbours_.flips.size() : edges;
      append_range(batch_.rows, {next_row_, rows});
      next_row_ += rows;
      batch_.sources.insert(batch_.sources.end(), edges, walk_.id());
      if (rows > 0) {
        incidences_.counts[walk_.index()] += rows;
      }
      for (std::size_t at = 0; jumps_ && at < neighbours_.flips.size(); ++at) {
        incidences_.add(walk_.index(), neighbours_.flips[at]);
      }
      if (neighbours_.patterns.empty()) {
        ask_for_flips(neighbours_.flips);
      } else {
        ask_for_patterns(walk_.pattern());
      }
    }
  }

  /// Flipping a later neuron gives an earlier neighbour, so going backwards lists them in order.
  void ask_for_flips(std::span<const std::uint32_t> flips) {
    finder_.ask_for_flips(walk_.pattern(), flips);
    batch_.neurons.insert(batch_.neurons.end(), flips.rbegin(), flips.rend());
  }

  void ask_for_patterns(SignView source) {
    std::vector<Word>& words = neighbours_.patterns;
    const std::size_t jump_words = words.size();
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
      const auto neuron = static_cast<std::uint32_t>(
          std::min(first_difference(source, target), graph_.store().neurons() - 1));
      if (target.data() < words.data() + jump_words) {
        jump_places_.push_back(finder_.questions());
        finder_.ask(target, neuron);
        batch_.neurons.push_back(static_cast<std::int32_t>(neuron));
      } else {
        ask_for_flips({&neuron, 1});
      }
    }
  }

  void keep_jumps() {
    const auto keep = [&](auto& column) {
      for (std::size_t at = 0; at < jump_places_.size(); ++at) {
        column[at] = column[jump_places_[at]];
      }
      column.resize(jump_places_.size());
    };
    keep(batch_.sources);
    keep(batch_.targets);
    keep(batch_.neurons);
  }

  void check_batch() const {
    const auto& [rows, sources, targets, neurons, covered] = batch_;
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
  const JumpRows* jumps_;
  std::size_t row_bytes_;
  GrowingArray<std::uint8_t> facets_;
  GrowingArray<std::uint32_t> counts_;
  Incidences incidences_;
  RegionFinder finder_;
  RegionWalk walk_;
  std::size_t runs_begun_ = 0;
  std::uint64_t next_row_ = 0;
  Neighbours neighbours_;
  EdgeBatch batch_;
  std::vector<std::size_t> jump_places_;  ///< in the batch
};

}  // namespace

double deviation_of_degrees(std::uint64_t regions, std::uint64_t edges, std::uint64_t squares) {
  const long double count = regions;
  const long double mean = 2 * edges / count;
  return static_cast<double>(std::sqrt(std::max(0.0L, squares / count - mean * mean)));
}

JumpRows place_jumps(const DistributedGraph& graph) {
  std::vector<RowGroup> runs;
  JumpRows rows;
  graph.ranks().together([&] {
    const std::size_t sweep = 1 + bytes_per_sweep / (1 + sizeof(Word) * graph.store().words());
    Neighbours neighbours;
    for (RegionWalk walk(graph); !walk.is_done(); walk.advance()) {
      if (walk.starts_run()) {
        runs.push_back({walk.id()});
      }
      walk.read_neighbours(neighbours);
      const std::size_t jumps = neighbours.patterns.size() / graph.store().words();
      runs.back().rows += jumps;
      rows.own += jumps;
      if (walk.index() % sweep == 0) {
        graph.store().drop_pages();
      }
    }
  });
  rows.first_of_runs = place_groups(graph.ranks(), runs);
  rows.total = rows.first_of_runs.back();
  rows.first_of_runs.pop_back();
  return rows;
}

void stream_regions(const DistributedGraph& graph,
                    const std::function<void(const RegionBatch&)>& take, std::size_t extra_bytes) {
  const auto fill = [](const RegionWalk& walk, std::span<std::uint8_t> row) {
    pack(walk.pattern(), row);
  };
  stream_rows(graph, extra_bytes, fill, take);
}

double stream_edges(const DistributedGraph& graph,
                    const std::function<void(const EdgeBatch&)>& take) {
  const auto pass =
      graph.ranks().together([&] { return std::make_unique<EdgePass>(graph, nullptr); });
  pass->run(take);
  return pass->degree_deviation();
}

double stream_compact(const DistributedGraph& graph, const JumpRows& jumps,
                      const std::function<void(const EdgeBatch&)>& take_jumps,
                      const std::function<void(const RegionBatch&)>& take_facets) {
  const auto pass =
      graph.ranks().together([&] { return std::make_unique<EdgePass>(graph, &jumps); });
  pass->run(take_jumps);
  const auto fill = [&](const RegionWalk& walk, std::span<std::uint8_t> row) {
    std::ranges::copy(pass->facets(walk.index()), row.begin());
  };
  stream_rows(graph, 0, fill, take_facets);
  return pass->degree_deviation();
}

}  // namespace dualgraph
