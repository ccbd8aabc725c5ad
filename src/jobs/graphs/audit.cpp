// How well Hamming distance stands in for a graph's edges and distances.

#include <algorithm>
#include <map>

#include "core/random.hpp"
#include "dualgraph/distance_jobs.hpp"
#include "dualgraph/error.hpp"
#include "graph/bfs.hpp"
#include "graph/hamming.hpp"
#include "jobs/generalization/classified.hpp"
#include "jobs/graphs/loaded_graph.hpp"
#include "jobs/graphs/locate.hpp"
#include "parallel/job.hpp"

namespace dualgraph {
namespace {

constexpr std::uint64_t pairs_per_end = 100;

std::uint64_t count_multi_bit_edges(const LoadedGraph& graph) {
  if (graph.header().is_compact) {
    return graph.header().jumps;
  }
  std::uint64_t count = 0;
  graph.for_each_edge({"checked", "regions' edges"}, [&](SignView one, SignView other) {
    count += hamming_distance(one, other) > 1 ? 1 : 0;
  });
  return graph.ranks().sum(count);
}

void add_pair(PairAudit& audit, std::uint64_t bin, SignView one, SignView other) {
  const std::uint64_t hamming = hamming_distance(one, other);
  ++audit.pairs;
  audit.bin_longer += bin > hamming ? 1 : 0;
  audit.bin_shorter += bin < hamming ? 1 : 0;
  audit.largest_difference =
      std::max(audit.largest_difference, std::max(bin, hamming) - std::min(bin, hamming));
}

/// The pairs have at most 64 distinct ends, so that one search answers them all.
void add_random_pairs(PairAudit& audit, const LoadedGraph& graph, std::uint64_t pairs,
                      Random& random, const Advance& advance) {
  const std::uint64_t regions = graph.header().regions;
  std::vector<RegionId> starts(pairs);
  std::vector<RegionId> ends(pairs);
  for (std::size_t row = 0; row < pairs; ++row) {
    ends[row] = row < word_bits ? random.below(regions) : ends[row - word_bits];
    starts[row] = (ends[row] + 1 + random.below(regions - 1)) % regions;
  }
  const RegionList from = graph.look_up(std::move(starts));
  const RegionList to = graph.look_up(std::move(ends));
  const std::vector<std::int32_t> bins =
      pair_distances(graph.adjacency(), from.ids, to.ids, advance);
  for (std::size_t row = 0; row < pairs; ++row) {
    add_pair(audit, bins[row], from.pattern(row), to.pattern(row));
  }
}

/// Some of the points of a data set.
struct ChosenPoints {
  std::vector<std::size_t> rows;
  std::vector<RegionId> regions;

  void add(const RegionList& all, std::size_t row) {
    rows.push_back(row);
    regions.push_back(all.ids[row]);
  }
};

AuditResult audit_edges(const LoadedGraph& graph) {
  const Advance advance = graph.watch_regions({"flipped", "regions' bits"});
  const std::uint64_t hamming_pairs = count_hamming_pairs(graph.regions(), advance);
  const std::uint64_t multi_bit_edges = count_multi_bit_edges(graph);
  return {hamming_pairs,
          hamming_pairs - (graph.header().edges - multi_bit_edges),
          multi_bit_edges,
          {},
          {}};
}

/// Each pair is two distinct regions, drawn uniformly. Up to 100 pairs share one end, and with it a
/// search. A graph of one region has no pairs.
PairAudit audit_random_pairs(const LoadedGraph& graph, std::uint64_t pairs, std::uint64_t seed) {
  const Advance advance = graph.job().watch({"measured", "random pairs"}, pairs);
  PairAudit audit;
  Random random(seed);
  while (audit.pairs < pairs && graph.header().regions > 1) {
    add_random_pairs(audit, graph, std::min(pairs - audit.pairs, word_bits * pairs_per_end), random,
                     advance);
  }
  return audit;
}

/// A pair is a test point, and the correct training point of its true or its predicted class that
/// is nearest in the graph.
PairAudit audit_generalization_pairs(const LoadedGraph& graph, const Points& train,
                                     const Points& test, Winner winner) {
  const Classified classified_train = classify(graph.job(), graph.network(), train, winner);
  const ClassSearch search =
      generalization_search(classified_train, classify(graph.job(), graph.network(), test, winner));
  const RegionList to = graph.locate(train);
  const RegionList from = graph.locate(test);
  std::map<std::int32_t, ChosenPoints> targets_of;
  std::map<std::int32_t, ChosenPoints> starts_of;
  for (std::size_t row = 0; row < train.size(); ++row) {
    targets_of[search.classes[row]].add(to, row);
  }
  for (const ClassQuery& query : search.queries) {
    if (targets_of.contains(query.target_class)) {
      starts_of[query.target_class].add(from, query.point);
    }
  }
  const Advance advance =
      graph.job().watch({"measured", "pairs of the data"}, search.queries.size());
  PairAudit audit;
  for (const auto& [label, starts] : starts_of) {
    const ChosenPoints& targets = targets_of[label];
    const auto nearest =
        nearest_targets(graph.adjacency(), targets.regions, starts.regions, advance);
    for (std::size_t at = 0; at < nearest.size(); ++at) {
      add_pair(audit, nearest[at].distance, from.pattern(starts.rows[at]),
               to.pattern(targets.rows[nearest[at].index]));
    }
  }
  return audit;
}

}  // namespace

AuditResult audit(const Graph& graph, const AuditOptions& options, const Context& context) {
  if (options.train.has_value() != options.test.has_value()) {
    throw InputError("`train` and `test` go together");
  }
  return run_job(context, [&](const Job& job) {
    const LoadedGraph loaded(job, graph);
    std::optional<PairAudit> data_pairs;
    std::uint64_t skipped = 0;
    if (options.train) {
      const Points train =
          keep_to_domain(job, *options.train, loaded.domain(), options.skip_outside);
      const Points test = keep_to_domain(job, *options.test, loaded.domain(), options.skip_outside);
      skipped = options.train->size() - train.size() + options.test->size() - test.size();
      data_pairs = audit_generalization_pairs(loaded, train, test, options.winner);
    }
    AuditResult result = audit_edges(loaded);
    result.random_pairs = audit_random_pairs(loaded, options.pairs, options.seed);
    result.data_pairs = data_pairs;
    result.skipped_outside = skipped;
    return result;
  });
}

}  // namespace dualgraph
