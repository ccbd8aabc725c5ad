// The job `faces`, whose file docs/files.md describes.

#include <fmt/format.h>

#include "dualgraph/shape_jobs.hpp"
#include "graph/rows.hpp"
#include "jobs/build/memory_plan.hpp"
#include "jobs/build/size_guess.hpp"
#include "jobs/faces/whole_complex.hpp"
#include "jobs/geometry/detail_schema.hpp"
#include "jobs/geometry/stretch_writer.hpp"
#include "results/format.hpp"
#include "results/stored_problem.hpp"

namespace dualgraph {
namespace {

Datasets write_incidences(const Job& job, const Problem& problem, const DistributedGraph& regions,
                          const SharedFaces& faces, ResultWriter& writer) {
  const std::span<const std::uint64_t> counts = faces.counts();
  const std::size_t top = counts.size() - 1;
  std::vector<RaggedLists> inner;
  inner.reserve(top);
  for (std::size_t dimension = 1; dimension < top; ++dimension) {
    inner.push_back(faces.first_faces(job.ranks(), dimension));
  }
  const auto lists_of = [&](std::size_t dimension) -> const RaggedLists& {
    return dimension == top ? faces.level(top - 1).in_cells : inner[dimension - 1];
  };
  writer.begin("faces", [&](Schema& root) {
    root.set_counts("faces", counts);
    store_domain(root["domain"], problem.domain);
    root.reserve("vertices/points", NumberType::float64, {counts[0], problem.network.inputs()});
    reserve_patterns(root["regions"], counts[top], problem.network);
    for (std::size_t dimension = 1; dimension <= top; ++dimension) {
      lay_out_vertex_lists(root[fmt::format("faces/{}", dimension)], counts[dimension],
                           {counts[dimension - 1], lists_of(dimension).total()});
    }
  });
  job.announce("writing the faces");
  const StretchWriter rows(job, writer, regions.store().budget());
  rows.write_points(faces, problem.network.inputs());
  for (std::size_t dimension = 1; dimension <= top; ++dimension) {
    rows.write_lists(fmt::format("faces/{}", dimension), lists_of(dimension),
                     faces.level(dimension - 1).faces, StretchWriter::Order::ascending);
  }
  stream_regions(regions, [&](const RegionBatch& batch) {
    writer.write("regions/nsv", batch.rows, batch.patterns);
  });
  return writer.commit();
}

FacesResult faces_on_team(const Job& job, const Problem& problem, const FacesOptions& options) {
  const Team& ranks = job.ranks();
  std::optional<ResultWriter> writer;
  if (options.incidences) {
    writer.emplace(job, options.store, problem.files);
  }
  if (!options.force) {
    ranks.together([&] { refuse_if_hopeless(problem); });
  }
  MemoryPlan memory = plan_memory(
      ranks, {.memory = options.memory, .scratch = options.scratch, .store = options.store});
  MemoryBudget* const budget = memory.budget_or_null();
  SharedFaces faces(problem, {problem.domain.dimension(), true, options.incidences}, budget);
  RegionStore store(problem.network.bits(), budget);
  collect_faces(job, problem, faces, store);
  const DistributedGraph regions(ranks, std::move(store), memory.round_bytes);
  faces.number(ranks, stretches_of(regions));
  return {{faces.counts().begin(), faces.counts().end()},
          writer ? write_incidences(job, problem, regions, faces, *writer) : Datasets()};
}

}  // namespace

FacesResult find_faces(const Problem& problem, const FacesOptions& options,
                       const Context& context) {
  check_domain(problem.domain, problem.network.inputs());
  require_few_dimensions(problem.domain, "'faces'");
  return run_job(context, [&](const Job& job) { return faces_on_team(job, problem, options); });
}

}  // namespace dualgraph
