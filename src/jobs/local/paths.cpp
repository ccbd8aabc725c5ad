// Bounds on the bin distance between pairs of points, without a graph.

#include <fmt/format.h>

#include "core/wording.hpp"
#include "dualgraph/error.hpp"
#include "dualgraph/local_jobs.hpp"
#include "graph/answers.hpp"
#include "network/point_checks.hpp"
#include "parallel/for_each.hpp"
#include "region/path_search.hpp"
#include "region/region.hpp"
#include "results/format.hpp"
#include "results/result_writer.hpp"

namespace dualgraph {
namespace {

struct PairBounds {
  std::size_t lower;
  std::size_t upper;
  std::size_t hamming;
  Proven proven;
};

PathResult as_path_result(std::span<const PairBounds> all) {
  PathResult bounds;
  for (const auto [lower, upper, hamming, proven] : all) {
    bounds.lower.push_back(static_cast<std::int32_t>(lower));
    bounds.upper.push_back(static_cast<std::int32_t>(upper));
    bounds.hamming.push_back(static_cast<std::int32_t>(hamming));
    bounds.shortest += proven == Proven::yes ? 1 : 0;
    bounds.shortest_unless_shared += proven == Proven::unless_facets_are_shared ? 1 : 0;
    bounds.unproven += proven == Proven::no ? 1 : 0;
  }
  return bounds;
}

PathResult join_pairs(const Job& job, const Problem& problem, const Points& from, const Points& to,
                      const PathOptions& options) {
  const Team& ranks = job.ranks();
  ResultWriter writer(job, options.store, files_of(problem, from, to));
  const std::size_t neurons = problem.network.bits();
  std::optional<PathFinder> finder;
  ranks.together([&] {
    require_inside(from, problem.domain, own_rows(ranks, from.size()));
    require_inside(to, problem.domain, own_rows(ranks, to.size()));
    finder.emplace(
        problem.network, problem.domain,
        PathEffort{options.budget, options.prove.value_or(usual_effort(problem).proves)});
  });
  if (finder->cost_of_region() > 1) {
    job.note(finder->can_search()
                 ? fmt::format(
                       "a region of this large network takes {} of the `budget`; a pair whose "
                       "Hamming distance needs more than the budget follows the straight segment",
                       with_commas(finder->cost_of_region()))
                 : "the network is too large to search; each path follows the straight segment");
  }
  std::vector<Answer<PairBounds>> own;
  RowMap<std::uint8_t> paths;
  for_each_stolen(job, {0, from.size()}, {"joined", "pairs"}, [&](std::uint64_t row) {
    const BoundedPath path = finder->find(from.point(row), to.point(row));
    own.push_back({row, {path.lower, path.upper(), path.hamming, path.proven}});
    for (const SignVector& region : path.regions) {
      append_packed(region, neurons, paths[row]);
    }
  });

  std::vector<PairBounds> all(from.size());
  share_answers(ranks, own, all);
  PathResult bounds = as_path_result(all);
  std::vector<std::uint64_t> offsets{0};
  for (const std::int32_t steps : bounds.upper) {
    offsets.push_back(offsets.back() + steps + 1);
  }
  writer.begin("path", [&](Schema& root) {
    std::vector<std::uint8_t> proven(all.size());
    std::ranges::transform(all, proven.begin(), [](const PairBounds& pair) {
      return static_cast<std::uint8_t>(pair.proven);
    });
    root.write("lower", bounds.lower);
    root.write("upper", bounds.upper);
    root.write("hamming", bounds.hamming);
    root.write("proven", proven);
    root.write("row", from.rows());
    root.write("to/row", to.rows());
    root.write("paths/offsets", offsets);
    reserve_patterns(root["paths"], offsets.back(), problem.network);
  });
  std::vector<RowRange> ranges;
  std::vector<std::uint8_t> patterns;
  for (auto& [row, path] : paths) {
    append_range(ranges, {offsets[row], offsets[row + 1] - offsets[row]});
    std::ranges::copy(std::exchange(path, {}), std::back_inserter(patterns));
  }
  writer.write("paths/nsv", ranges, patterns);
  bounds.datasets = writer.commit();
  return bounds;
}

}  // namespace

PathResult find_paths(const Problem& problem, const Points& from, const Points& to,
                      const PathOptions& options, const Context& context) {
  check_domain(problem.domain, problem.network.inputs());
  if (from.size() != to.size()) {
    throw InputError(
        fmt::format("`from` has {} points and `to` has {}, but row i is joined to row i",
                    from.size(), to.size()));
  }
  return run_job(context,
                 [&](const Job& job) { return join_pairs(job, problem, from, to, options); });
}

}  // namespace dualgraph
