#include "jobs/build/graph_schema.hpp"

#include "dualgraph/error.hpp"
#include "jobs/geometry/detail_schema.hpp"
#include "network/shape.hpp"
#include "network/slice.hpp"
#include "region/measures/witness.hpp"
#include "results/format.hpp"
#include "results/stored_problem.hpp"

namespace dualgraph {
namespace {

void store_header(Schema& file, const GraphHeader& header, const Network& network) {
  file.set_text("edge_mode", std::string(name_of(header.edge_mode)));
  file.set_count("complete", header.complete ? 1 : 0);
  if (header.shard) {
    mark_shard(file, *header.shard);
    file.set_count("measures", header.has_measures ? 1 : 0);
  }
  if (header.shard && header.has_geometry) {
    file.set_count("geometry", 1);
  }
  if (header.shard && header.has_half_spaces) {
    file.set_count("half_spaces", 1);
  }
  if (header.has_measures) {
    mark_metric(file, network, header.metric);
  }
}

void lay_out_regions(Schema& group, const GraphHeader& header, const Problem& problem) {
  const std::uint64_t regions = header.regions;
  reserve_patterns(group, regions, problem.network);
  if (header.is_compact) {
    reserve_bits(group, "facets", header.has_facets() ? regions : 0, problem.network.bits());
  }
  if (header.has_witnesses) {
    group.reserve("witness", NumberType::float64, {regions, problem.network.inputs()});
  }
}

void lay_out_edges(Schema& group, const GraphHeader& header) {
  const auto id_type = needs_wide_ids(header.regions) ? NumberType::uint64 : NumberType::uint32;
  if (header.is_compact) {
    group.set_count("count", header.edges);
    group.reserve("jumps", id_type, {header.jumps, 2});
  } else {
    group.reserve("pairs", id_type, {header.edges, 2});
    group.reserve("neuron", NumberType::int32, {header.edges});
  }
}

}  // namespace

void begin_graph(ResultWriter& writer, const Problem& problem, const GraphHeader& header,
                 const std::function<void(Schema&)>& add_more) {
  const auto describe = [&](Schema& root) {
    store_header(root, header, problem.network);
    store_network(root["network"], problem.network);
    store_domain(root["domain"], problem.domain);
    root.write("domain/centre", domain_centre(problem.domain));
    if (const Array points = slice_points(problem.network); !points.values.empty()) {
      root.write("slice/points", points.shape, points.values);
    }
    lay_out_regions(root["regions"], header, problem);
    lay_out_edges(root["edges"], header);
    if (add_more) {
      add_more(root);
    }
  };
  header.is_compact ? writer.begin("compact", describe) : writer.begin("graph", describe);
}

double graph_bytes(const Problem& problem, GraphHeader header, GraphSize size) {
  Schema without_rows;
  Schema region;
  Schema edge;
  header.regions = 0;
  lay_out_regions(without_rows, header, problem);
  const auto fixed = static_cast<double>(without_rows.value_bytes());
  header.regions = header.edges = header.jumps = 1;
  lay_out_regions(region, header, problem);
  const double details = header.shard ? 0 : detail_bytes_per_region(problem, header);
  header.regions = static_cast<std::uint64_t>(std::min(size.regions, 0x1p63));
  lay_out_edges(edge, header);
  return static_cast<double>(stored_bytes(problem)) + fixed +
         size.regions * (static_cast<double>(region.value_bytes()) - fixed + details) +
         (header.is_compact ? size.jumps : size.edges) * static_cast<double>(edge.value_bytes());
}

void require_shared_store(const Job& job, const Store& store) {
  if (!store.file && job.ranks().processes().size() > 1) {
    throw InputError(
        "on several MPI ranks a graph needs a file as its store, or each would hold it all");
  }
}

}  // namespace dualgraph
