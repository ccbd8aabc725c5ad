// All that there is to say about one region. Each process finds it for itself, on one thread.

#include <fmt/format.h>

#include <tuple>

#include "dualgraph/error.hpp"
#include "dualgraph/local_jobs.hpp"
#include "jobs/graphs/locate.hpp"
#include "parallel/job.hpp"
#include "parallel/stopwatch.hpp"
#include "region/measures/witness.hpp"
#include "region/region.hpp"
#include "results/format.hpp"
#include "results/graph_rows.hpp"
#include "results/result_writer.hpp"

namespace dualgraph {
namespace {

void store_facets(Schema& root, std::span<const Facet> facets, std::size_t inputs) {
  std::vector<double> normals;
  std::vector<double> offsets;
  std::vector<std::int32_t> neurons;
  for (const auto& [half_space, neuron] : facets) {
    normals.insert(normals.end(), half_space.normal.begin(), half_space.normal.end());
    offsets.push_back(half_space.offset);
    neurons.push_back(neuron);
  }
  root.write("A", {facets.size(), inputs}, normals);
  root.write("b", offsets);
  root.write("neuron", neurons);
}

void store_measures(Schema& root, const Measures& measures) {
  root.set_count("bounded", measures.is_bounded ? 1 : 0);
  root.set_real("inradius", measures.inradius);
  root.set_real("jacobian_norm", measures.jacobian_norm);
  root.set_real("spectral_norm", measures.spectral_norm);
  if (measures.volume) {
    root.set_real("volume", *measures.volume);
  }
  root.write("centre", measures.centre);
}

AffineMap as_rows(const AffinePiece& piece) {
  AffineMap map{{}, piece.bias};
  for (auto row = piece.weights.weights.begin(); row != piece.weights.weights.end();
       row += piece.weights.columns) {
    map.weights.emplace_back(row, row + piece.weights.columns);
  }
  return map;
}

RegionResult describe_pattern(const Job& job, const Problem& problem, SignView pattern,
                              SliceMetric metric, ResultWriter writer) {
  const Network& network = problem.network;
  std::ignore = metric_of(network, problem.domain, metric);

  Region region(network, problem.domain);
  job.announce("preparing the constraints");
  // The facets come first, since they refuse a network that is too large.
  const std::vector<Facet> facets = job.ranks().together([&] {
    const Stopwatch watch(job.ranks());
    return region.move_to(pattern).facets([&](std::size_t tested, std::size_t tests) {
      job.check_stop();
      job.report({"tested", "constraints", tested, watch.seconds(),
                  static_cast<double>(tested) / static_cast<double>(tests)});
    });
  });
  job.announce("measuring the region");
  const AffinePiece map = job.ranks().together([&] { return region.affine_map(); });
  const Measures measures = job.ranks().together([&] { return region.measures(metric); });

  writer.begin("region", [&](Schema& root) {
    root.write("weights", {network.outputs(), network.inputs()}, map.weights.weights);
    root.write("bias", map.bias);
    store_facets(root, facets, network.inputs());
    store_measures(root, measures);
    mark_metric(root, network, metric);
    reserve_patterns(root, 1, network);
  });
  std::vector<std::uint8_t> packed;
  if (job.ranks().is_root()) {
    append_packed(pattern, network.bits(), packed);
  }
  writer.write("nsv", RowRange{0, job.ranks().is_root() ? 1U : 0U}, packed);

  std::vector<HalfSpace> half_spaces(facets.size());
  std::ranges::transform(facets, half_spaces.begin(), &Facet::half_space);
  return {to_text(pattern, network.bits()),
          as_rows(map),
          std::move(half_spaces),
          measures.is_bounded,
          measures.inradius,
          measures.volume,
          measures.jacobian_norm,
          writer.commit(),
          measures.spectral_norm};
}

}  // namespace

AffineMap Graph::affine_map(std::uint64_t region) const {
  return as_rows(Region(problem().network, problem().domain)
                     .move_to(pattern_of(reader(), region))
                     .affine_map());
}

RegionResult describe_region(const Problem& problem, const Points& at, const RegionOptions& options,
                             const Context& context) {
  check_domain(problem.domain, problem.network.inputs());
  if (at.size() != 1) {
    throw InputError(fmt::format("`at` needs one point, not {}; choose it with `rows`", at.size()));
  }
  const auto describe = [&](const Job& job) {
    return describe_pattern(job, problem,
                            locate_points(job, problem, domain_centre(problem.domain), at),
                            options.metric, {job, options.store, files_of(problem, at)});
  };
  return run_job(context, describe, 1);
}

RegionResult describe_region(const Graph& graph, std::uint64_t id, const RegionOptions& options,
                             const Context& context) {
  const SignVector pattern =
      processes_of(context).together([&] { return pattern_of(graph.reader(), id); });
  return run_job(
      context,
      [&](const Job& job) {
        return describe_pattern(job, graph.problem(), pattern, options.metric,
                                {job, options.store, graph.problem().files});
      },
      1);
}

}  // namespace dualgraph
