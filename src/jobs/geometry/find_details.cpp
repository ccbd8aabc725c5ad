// The details that `build` can store, for a graph that was built without them.

#include "dualgraph/error.hpp"
#include "dualgraph/graph_jobs.hpp"
#include "jobs/geometry/detail_writer.hpp"
#include "jobs/graphs/loaded_regions.hpp"

namespace dualgraph {

Datasets find_details(const Graph& graph, const DetailOptions& options, const Context& context) {
  const Problem& problem = graph.problem();
  const GraphHeader header{.regions = graph.regions(),
                           .has_measures = options.measures,
                           .has_geometry = options.affine_maps || options.vertices,
                           .metric = options.metric,
                           .omits_maps = !options.affine_maps,
                           .omits_vertices = !options.vertices};
  if (options.vertices && !has_vertices(problem.domain)) {
    throw InputError("vertices need a bounded domain of at most 6 dimensions, as from a `box`");
  }
  return run_job(context, [&](const Job& job) {
    check_details(job, problem, header);
    ResultWriter writer(job, Store(), {});
    const LoadedRegions loaded(job, graph.reader());
    HeldDetails held(problem, header);
    held.complete(job, loaded.regions());
    writer.begin({}, [&](Schema& root) { lay_out_details(root, problem, header, held.sizes()); });
    DetailWriter details(job.ranks(), writer, problem, header, held);
    const Advance advance = loaded.watch_regions({"described", "regions"});
    stream_regions(
        loaded.regions(), [&](const RegionBatch& batch) { details.write(batch, advance); },
        details.row_bytes());
    return writer.commit();
  });
}

}  // namespace dualgraph
