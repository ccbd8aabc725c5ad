// Shares out the checks of src/verify among the ranks.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/random.hpp"
#include "dualgraph/error.hpp"
#include "dualgraph/graph_jobs.hpp"
#include "jobs/graphs/edge_reader.hpp"
#include "parallel/for_each.hpp"
#include "parallel/stopwatch.hpp"
#include "results/graph_reader.hpp"
#include "results/stored_node.hpp"
#include "verify/region_check.hpp"
#include "verify/unproved_contents.hpp"
#include "verify/well_formed.hpp"

namespace dualgraph {
namespace {

/// Runs a check, and reports its failure as a wrong graph. No callback may run inside, since its
/// failure would be blamed on the graph too.
template <class Check>
auto as_graph_check(const GraphReader& file, const Check& check) {
  try {
    return check();
  } catch (const Error& fault) {
    if (fault.kind() != ErrorKind::failure) {
      throw;
    }
    throw Error(ErrorKind::wrong_graph,
                fmt::format("{} fails the check: {}", file.name(), fault.what()));
  }
}

/// Lower ranks get lower rows. As `together` throws what the lowest failing rank did, the first
/// fault is then the same for any number of ranks.
RowRange own_part_of(RowRange rows, const Team& ranks) {
  const RowRange own = own_rows(ranks, rows.count);
  return {rows.first + own.first, own.count};
}

/// Distinct and ascending, by Floyd's algorithm.
std::vector<std::uint64_t> sample_of_regions(std::uint64_t regions, std::uint64_t count,
                                             std::uint64_t seed) {
  Random random(seed);
  std::set<std::uint64_t> chosen;
  for (std::uint64_t last = regions - count; last < regions; ++last) {
    if (!chosen.insert(random.below(last + 1)).second) {
      chosen.insert(last);
    }
  }
  return {chosen.begin(), chosen.end()};
}

void check_all_checksums(const Datasets& root, const Team& ranks) {
  for (const std::string& path : ranks.together([&] { return root.dataset_paths(); })) {
    ranks.together([&] {
      const Datasets dataset = root[path];
      dataset.node().check(own_rows(ranks, rows_in(dataset.shape())));
    });
  }
}

void check_all_rows(const GraphReader& file, const Team& ranks) {
  const GraphHeader& header = file.header();
  if (header.complete && header.regions == 0) {
    throw Error("it has no regions");
  }
  if (header.edge_mode == EdgeMode::none && header.edges > 0) {
    throw Error("it has edges, but its edge mode is 'none'");
  }
  ranks.together(
      [&] { verification::check_region_rows(file, own_part_of({0, header.regions}, ranks)); });
  ranks.together(
      [&] { verification::check_edge_rows(file, own_part_of({0, header.listed_edges()}, ranks)); });
  if (header.has_facets()) {
    check_all_facets(file, ranks);
  }
}

/// What keeps a passed check from being a proof of the whole dual graph.
std::vector<std::string> gaps_in_proof(const GraphHeader& header, std::uint64_t checked_regions) {
  std::vector<std::string> gaps;
  if (checked_regions < header.regions) {
    gaps.emplace_back("the regions outside the sample");
  }
  if (header.has_rim) {
    gaps.emplace_back("what lies beyond the rim (the file is a neighbourhood)");
  } else if (!header.complete) {
    gaps.emplace_back("whether regions or edges are missing (the file is only part of a graph)");
  }
  if (header.edge_mode == EdgeMode::hamming) {
    gaps.emplace_back("whether the edges are the facets (they are the pairs one bit apart)");
  } else if (header.edge_mode == EdgeMode::none) {
    gaps.emplace_back("edges (the file has none)");
  }
  return gaps;
}

/// Goes in rounds, which grow to about a second, so that a fault ends the job soon.
VerifyResult check_in_rounds(const Job& job, const GraphReader& file,
                             const VerifyOptions& options) {
  const Team& ranks = job.ranks();
  const std::uint64_t regions = file.header().regions;
  const std::uint64_t total = std::min(options.sample.value_or(regions), regions);
  const std::vector<std::uint64_t> sample = ranks.together([&] {
    return total < regions ? sample_of_regions(regions, total, options.seed)
                           : std::vector<std::uint64_t>();
  });
  auto check = ranks.together([&] {
    return as_graph_check(file, [&] { return verification::RegionCheck(file, total == regions); });
  });
  const Advance advance = job.watch({"checked", "regions"}, total, ranks.size());
  std::uint64_t round_size = ranks.size();
  for (std::uint64_t done = 0; done < total;) {
    const Stopwatch round_watch(ranks);
    const RowRange round{done, std::min(round_size, total - done)};
    ranks.together([&] {
      const RowRange own = own_part_of(round, ranks);
      for (std::uint64_t at = own.first; at < own.first + own.count; ++at) {
        as_graph_check(file, [&] { check.run(sample.empty() ? at : sample[at]); });
        advance(1);
      }
    });
    done += round.count;
    if (ranks.max(round_watch.seconds() < 0.5 ? 0 : 1) == 0) {
      round_size *= 2;
    }
  }
  const std::uint64_t witnesses = ranks.sum(check.checked_witnesses());
  return {total, ranks.sum(check.checked_edges()), witnesses, gaps_in_proof(file.header(), total),
          ranks.together([&] { return verification::unproved_contents(file, witnesses); })};
}

}  // namespace

VerifyResult verify(const Graph& graph, const VerifyOptions& options, const Context& context) {
  if (options.sample == 0U) {
    throw InputError("a sample needs at least 1 region");
  }
  const GraphReader& file = graph.reader();
  return run_job(context, [&](const Job& job) {
    job.announce("reading the graph");
    as_graph_check(file, [&] {
      check_all_checksums(file.root(), job.ranks());
      check_all_rows(file, job.ranks());
    });
    return check_in_rounds(job, file, options);
  });
}

}  // namespace dualgraph
