// Each rank loads its block of a graph as if its own search had found it, and the writer of `build`
// gives it the other form.

#include <fmt/format.h>

#include <algorithm>

#include "core/about.hpp"
#include "dualgraph/graph_jobs.hpp"
#include "jobs/build/write_graph.hpp"
#include "jobs/graphs/edge_reader.hpp"
#include "results/stored_problem.hpp"

namespace dualgraph {
namespace {

RegionStore load_with_neighbours(const Job& job, const GraphReader& file) {
  const LoadedRegions loaded(job, file);
  const Advance advance = loaded.watch_regions({"read", "regions' edges"});
  const RegionId first = loaded.blocks().own().first;
  RegionStore store(file.network().neurons());
  Neighbours neighbours;
  for (EdgeReader reader(loaded); reader.next();) {
    const EdgeBatch& edges = reader.batch();
    const std::vector<Word> far_words = loaded.patterns_of(edges.targets);
    job.ranks().together([&] {
      const PatternList far_ends(far_words, store.words());
      const std::size_t before = store.size();
      for (std::size_t edge = 0; first + store.size() < reader.done_up_to();) {
        const SignView pattern = loaded.own_patterns()[store.size()];
        neighbours.clear();
        for (; edge < edges.size() && edges.sources[edge] == first + store.size(); ++edge) {
          neighbours.add(pattern, far_ends[edge]);
        }
        std::ranges::reverse(neighbours.flips);
        store.add(pattern, neighbours);
      }
      advance(store.size() - before);
    });
  }
  return store;
}

/// Collective. Copies a dataset with a row for each region.
void copy_column(const Job& job, const GraphReader& file, const std::string& path,
                 ResultWriter& writer) {
  constexpr std::size_t values_per_round = std::size_t{1} << 20;
  const Team& ranks = job.ranks();
  const std::string subject = file.name() + ": is damaged";
  const Datasets column =
      ranks.together([&] { return about(subject, [&] { return file.root()[path]; }); });
  const std::uint64_t step = 1 + values_per_round / file.network().inputs();
  for (RowRange rest = Blocks(ranks, file.header().regions).own(); ranks.max(rest.count) > 0;) {
    const RowRange rows{rest.first, std::min(step, rest.count)};
    const std::vector<double> values = ranks.together([&] {
      job.check_stop();
      return about(subject, [&] { return column.read<double>(rows); });
    });
    writer.write(path, rows, values);
    rest = {rows.first + rows.count, rest.count - rows.count};
  }
}

std::vector<std::string> detail_paths(const GraphReader& file) {
  std::vector<std::string> paths;
  if (file.header().has_witnesses) {
    paths.emplace_back("regions/witness");
  }
  if (file.header().has_measures) {
    paths.insert(paths.end(), {"regions/bounded", "regions/inradius", "regions/centre",
                               "regions/jacobian_norm"});
    if (has_volumes(file.domain())) {
      paths.emplace_back("regions/volume");
    }
  }
  return paths;
}

/// A user may have added datasets, whose types and meaning are unknown here.
void refuse_other_datasets(const GraphReader& file, std::vector<std::string> known) {
  known.insert(known.end(), {"regions/nsv", "regions/facets", "edges/pairs", "edges/neuron",
                             "edges/jumps", "domain/centre", "slice/points"});
  Schema problem;
  store_network(problem["network"], file.network());
  store_domain(problem["domain"], file.domain());
  problem.for_each_table([&](const std::string& path, const auto&) { known.push_back(path); });
  for (const std::string& path : file.root().dataset_paths()) {
    if (std::ranges::count(known, path) == 0) {
      throw InputError(fmt::format("has the dataset /{}, which a conversion would lose", path));
    }
  }
}

}  // namespace

Datasets convert(const Graph& graph, const ConvertOptions& options, const Context& context) {
  const GraphReader& file = graph.reader();
  if (!file.header().complete) {
    throw InputError(file.name() + ": is only a part of a graph, which has no compact form");
  }
  return run_job(context, [&](const Job& job) {
    const std::vector<std::string> details = detail_paths(file);
    job.ranks().together(
        [&] { about(file.name(), [&] { refuse_other_datasets(file, details); }); });
    require_shared_store(job, options.store);
    ResultWriter writer(job, options.store, files_of(graph.problem()));
    const DistributedGraph loaded(job.ranks(), load_with_neighbours(job, file));
    GraphHeader header = file.header();
    header.is_compact = !header.is_compact;
    write_graph(job, loaded, writer, file.problem(), header,
                {.witnesses = false, .measures = false});
    for (const std::string& path : details) {
      copy_column(job, file, path, writer);
    }
    return writer.commit();
  });
}

}  // namespace dualgraph
