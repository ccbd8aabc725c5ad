// A graph's degrees, cuts and diameter.

#include <algorithm>
#include <array>

#include "dualgraph/distance_jobs.hpp"
#include "dualgraph/error.hpp"
#include "graph/diameter.hpp"
#include "graph/rows.hpp"
#include "jobs/graphs/loaded_graph.hpp"
#include "parallel/delivery.hpp"
#include "parallel/stopwatch.hpp"
#include "results/result_writer.hpp"

namespace dualgraph {
namespace {

using Counts = std::vector<std::uint64_t>;

Counts sum_each(const Team& ranks, Counts own) {
  return combine_each(ranks, std::move(own),
                      [](std::uint64_t& sum, std::uint64_t term) { sum += term; });
}

Counts count_degrees(const LoadedGraph& graph) {
  const Team& ranks = graph.ranks();
  const std::uint64_t own = graph.blocks().own().count;
  const Advance advance = graph.watch_regions({"counted", "regions' degrees"});
  Counts counts;
  ranks.together([&] {
    for (std::size_t tile = 0; tile * tile_size < own; ++tile) {
      std::array<std::size_t, tile_size> degrees{};
      graph.adjacency().for_each_bundle(tile, [&](Word near, TilePart /*far*/) {
        for_each_bit(near, [&](std::size_t bit) { ++degrees[bit]; });
      });
      for (const std::size_t degree :
           std::span(degrees).first(std::min(tile_size, own - tile * tile_size))) {
        counts.resize(std::max(counts.size(), degree + 1));
        ++counts[degree];
      }
      advance(tile_size);
    }
  });
  counts.resize(ranks.max(counts.size()));
  return sum_each(ranks, std::move(counts));
}

/// Adds 1 to the count of each neuron whose bit is set in that word of a pattern.
void count_neurons(std::size_t word, Word bits, Counts& counts) {
  for_each_bit(bits, [&](std::size_t bit) { ++counts[(word + 1) * word_bits - 1 - bit]; });
}

std::vector<StatsResult::Cut> count_cuts(const LoadedGraph& graph) {
  const std::size_t neurons = graph.network().bits();
  Counts edges(neurons);
  graph.for_each_edge({"counted", "regions' edges"}, [&](SignView one, SignView other) {
    for (std::size_t word = 0; word < one.size(); ++word) {
      count_neurons(word, one[word] ^ other[word], edges);
    }
  });
  Counts active(neurons);
  const PatternList patterns = graph.own_patterns();
  for (std::size_t slot = 0; slot < patterns.size(); ++slot) {
    for (std::size_t word = 0; word < patterns[slot].size(); ++word) {
      count_neurons(word, patterns[slot][word], active);
    }
  }
  edges = sum_each(graph.ranks(), std::move(edges));
  active = sum_each(graph.ranks(), std::move(active));
  std::vector<StatsResult::Cut> cuts(neurons);
  for (std::size_t neuron = 0; neuron < neurons; ++neuron) {
    cuts[neuron] = {edges[neuron], active[neuron], graph.header().regions - active[neuron]};
  }
  return cuts;
}

void store_stats(Schema& root, const StatsResult& result) {
  root.set_count("diameter_lower", result.diameter_lower);
  root.set_count("diameter_upper", result.diameter_upper);
  root.set_count("complete", result.diameter_lower == result.diameter_upper ? 1 : 0);
  root.write("degrees", result.degrees);
  for (const auto& [name, member] : {std::pair{"edges", &StatsResult::Cut::edges},
                                     {"active", &StatsResult::Cut::active},
                                     {"inactive", &StatsResult::Cut::inactive}}) {
    Counts column(result.cuts.size());
    std::ranges::transform(result.cuts, column.begin(), member);
    root["cuts"].write(name, column);
  }
}

}  // namespace

StatsResult stats(const Graph& graph, const StatsOptions& options, const Context& context) {
  require_positive_time_limit(options.time_limit);
  return run_job(context, [&](const Job& job) {
    const Stopwatch watch(job.ranks());
    ResultWriter writer(job, options.store, files_of(graph.problem()));
    const LoadedGraph loaded(job, graph);
    const GraphHeader& header = loaded.header();

    StatsResult result;
    result.degrees = count_degrees(loaded);
    std::uint64_t squares = 0;
    for (std::uint64_t degree = 0; degree < result.degrees.size(); ++degree) {
      squares += degree * degree * result.degrees[degree];
    }
    result.mean_degree =
        2 * static_cast<double>(header.edges) / static_cast<double>(header.regions);
    result.degree_deviation = deviation_of_degrees(header.regions, header.edges, squares);
    result.cuts = count_cuts(loaded);

    // The search ends when no region is left or at the time limit, whichever comes first.
    const double before = watch.seconds();
    const Advance advance = job.watch({"bounded", "eccentricities"}, 1, [&](ProgressReport& now) {
      now.share =
          std::clamp(now.seconds / std::max(options.time_limit - before, now.seconds + 1),
                     static_cast<double>(now.count) / static_cast<double>(header.regions), 1.0);
    });
    const DiameterBounds diameter = bound_diameter(
        loaded.adjacency(), [&] { return watch.seconds() >= options.time_limit; }, advance);
    result.diameter_lower = diameter.lower;
    result.diameter_upper = diameter.upper;

    writer.begin("stats", [&](Schema& root) { store_stats(root, result); });
    result.datasets = writer.commit();
    return result;
  });
}

}  // namespace dualgraph
