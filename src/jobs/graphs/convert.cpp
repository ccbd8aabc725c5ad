// Each rank loads its block of a graph as if its own search had found it, and the writer of `build`
// gives it the other form.

#include <fmt/format.h>

#include <algorithm>

#include "core/about.hpp"
#include "dualgraph/graph_jobs.hpp"
#include "jobs/build/write_graph.hpp"
#include "jobs/graphs/edge_reader.hpp"
#include "results/stored_node.hpp"
#include "results/stored_problem.hpp"

namespace dualgraph {
namespace {

RegionStore load_with_neighbours(const Job& job, const GraphReader& file) {
  const LoadedRegions loaded(job, file);
  const Advance advance = loaded.watch_regions({"read", "regions' edges"});
  const RegionId first = loaded.blocks().own().first;
  RegionStore store(file.network().bits());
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

/// Collective.
void copy_column(const Job& job, const GraphReader& file, const std::string& path,
                 const Shape& shape, ResultWriter& writer) {
  constexpr std::size_t values_per_round = std::size_t{1} << 20;
  const Team& ranks = job.ranks();
  const std::string subject = file.name() + ": is damaged";
  const Datasets column =
      ranks.together([&] { return about(subject, [&] { return file.root()[path]; }); });
  const std::uint64_t step = 1 + values_per_round / (1 + size_of({shape.begin() + 1, shape.end()}));
  for (RowRange rest = Blocks(ranks, shape[0]).own(); ranks.max(rest.count) > 0;) {
    const RowRange rows{rest.first, std::min(step, rest.count)};
    const std::vector<double> values = ranks.together([&] {
      job.check_stop();
      return about(subject, [&] { return column.read<double>(rows); });
    });
    writer.write(path, rows, values);
    rest = {rows.first + rows.count, rest.count - rows.count};
  }
}

/// The details that the file must have, by what it says of itself.
Schema details_in(const GraphReader& file) {
  const Datasets& root = file.root();
  const auto rows_of = [&](const char* path) {
    return root.has(path) ? rows_in(root[path].shape()) : 0;
  };
  Schema possible;
  lay_out_details(possible, file.problem(), file.header(),
                  {rows_of("vertices/points"), rows_of("regions/vertices/ids"),
                   rows_of("regions/half_spaces/b")});
  if (file.header().has_witnesses) {
    possible.reserve("regions/witness", NumberType::float64, root["regions/witness"].shape());
  }
  Schema present;
  possible.for_each_table([&](const std::string& path, const Schema::Table& table) {
    const bool is_after_first_release = path == "regions/spectral_norm" ||
                                        (path == "regions/volume" && file.domain().dimension() > 3);
    if (is_after_first_release && !root.has(path)) {
      return;
    }
    if (root[path].shape() != table.shape) {
      throw InputError(fmt::format("/{} has the shape {}, not {}", path,
                                   describe(root[path].shape()), describe(table.shape)));
    }
    present[path].table = table;
  });
  return present;
}

/// A user may have added datasets, whose types and meaning are unknown here.
void refuse_other_datasets(const GraphReader& file, const Schema& details) {
  std::vector<std::string> known{"regions/nsv",  "regions/units", "regions/facets", "edges/pairs",
                                 "edges/neuron", "edges/jumps",   "domain/centre",  "slice/points"};
  Schema problem = details;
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
    const Schema details = job.ranks().together([&] {
      Schema found = about(file.name() + ": is damaged", [&] { return details_in(file); });
      about(file.name(), [&] { refuse_other_datasets(file, found); });
      return found;
    });
    require_shared_store(job, options.store);
    ResultWriter writer(job, options.store, files_of(graph.problem()));
    const DistributedGraph loaded(job.ranks(), load_with_neighbours(job, file));
    GraphHeader header = file.header();
    header.is_compact = !header.is_compact;
    const auto lay_out = [&](Schema& root) {
      details.for_each_table(
          [&](const std::string& path, const Schema::Table& table) { root[path].table = table; });
    };
    write_graph(job, loaded, writer, file.problem(), header, {.lay_out_copied = lay_out});
    details.for_each_table([&](const std::string& path, const Schema::Table& table) {
      copy_column(job, file, path, table.shape, writer);
    });
    return writer.commit();
  });
}

}  // namespace dualgraph
