#include "io/graph_writer.hpp"

#include <fmt/core.h>

#include "core/sign_vector.hpp"
#include "geometry/witness/witness.hpp"
#include "io/result_file.hpp"
#include "io/stored_problem.hpp"
#include "network/slice.hpp"
#include "parallel/communicator.hpp"

namespace dualgraph {
namespace {

/// In bytes. Long patterns in a row differ in few bits, and would be most of the file.
constexpr std::size_t longest_plain_pattern = 64;

void store_header(const hdf5::Group& file, const GraphHeader& header) {
  mark_result(file, "graph", header.command_line);
  file.set_text("edge_mode", std::string(name_of(header.edge_mode)));
  file.set_count("complete", header.complete ? 1 : 0);
  if (header.shard) {
    file.set_count("shard", header.shard->index);
    file.set_count("shards", header.shard->count);
  }
}

void lay_out_regions(const hdf5::Group& group, const GraphHeader& header, const Network& network) {
  std::vector<std::size_t> widths;
  std::vector<std::size_t> nodes;
  for (const Layer& layer : network.layers()) {
    widths.push_back(layer.width);
    nodes.push_back(layer.node);
  }
  const std::size_t bytes = bytes_for(network.neurons());
  const hdf5::Dataset patterns =
      bytes > longest_plain_pattern && header.regions > 0
          ? group.add_compressed("nsv", header.regions, bytes)
          : group.add_dataset("nsv", hdf5::Type::uint8, {header.regions, bytes});
  patterns.set_count("neurons", network.neurons());
  patterns.set_counts("layer_widths", widths);
  patterns.set_counts("layer_nodes", nodes);
  if (header.has_witnesses) {
    group.reserve("witness", hdf5::Type::float64, {header.regions, network.inputs()});
  }
}

void lay_out_edges(const hdf5::Group& group, const GraphHeader& header) {
  const auto id_type = needs_wide_ids(header.regions) ? hdf5::Type::uint64 : hdf5::Type::uint32;
  group.reserve("pairs", id_type, {header.edges, 2});
  group.reserve("neuron", hdf5::Type::int32, {header.edges});
}

}  // namespace

struct GraphWriter::State {
  const Communicator& ranks;
  const Network& network;
  const Domain& domain;
  ResultFile file;
  GraphHeader header{};
  std::uint64_t regions_written = 0;  ///< by this rank
  std::uint64_t edges_written = 0;

  void write_edges(std::span<const RowRange> ranges, hdf5::Values pairs, hdf5::Values neurons) {
    file.write("edges/pairs", ranges, pairs);
    file.write("edges/neuron", ranges, neurons);
    edges_written += neurons.count;
  }
};

GraphWriter::GraphWriter(const Communicator& ranks, const std::filesystem::path& file,
                         const Network& network, const Domain& domain,
                         const std::vector<std::filesystem::path>& inputs)
    : state_(new State{ranks, network, domain, ResultFile(ranks, file, inputs)}) {}

GraphWriter::~GraphWriter() = default;

void GraphWriter::begin(const GraphHeader& header, std::uint64_t appendix_bytes,
                        const std::function<void(const hdf5::Group&)>& lay_out_appendix) {
  state_->header = header;
  const std::uint64_t edge_bytes = needs_wide_ids(header.regions) ? 2 * 8 + 4 : 2 * 4 + 4;
  const std::uint64_t region_bytes =
      bytes_for(state_->network.neurons()) +
      (header.has_witnesses ? sizeof(double) * state_->network.inputs() : 0);
  const std::uint64_t bytes = header.regions * region_bytes + header.edges * edge_bytes +
                              stored_bytes(state_->network, state_->domain);
  state_->file.lay_out(bytes + appendix_bytes, [&](const hdf5::Group& file) {
    store_header(file, header);
    store_network(file.add_group("network"), state_->network);
    store_domain(file.add_group("domain"), state_->domain);
    file.group("domain").write("centre", domain_centre(state_->domain));
    if (const Array points = slice_points(state_->network); !points.values.empty()) {
      file.write("slice/points", points.shape, points.values);
    }
    lay_out_regions(file.add_group("regions"), header, state_->network);
    lay_out_edges(file.add_group("edges"), header);
    if (lay_out_appendix) {
      lay_out_appendix(file);
    }
  });
}

void GraphWriter::write_regions(std::span<const RowRange> ranges,
                                std::span<const std::uint8_t> patterns) {
  state_->file.write("regions/nsv", ranges, patterns);
  state_->regions_written += rows_in(ranges);
}

void GraphWriter::write_witnesses(std::span<const RowRange> ranges,
                                  std::span<const double> points) {
  state_->file.write("regions/witness", ranges, points);
}

void GraphWriter::write_edges(std::span<const RowRange> ranges,
                              std::span<const std::uint32_t> pairs,
                              std::span<const std::int32_t> neurons) {
  state_->write_edges(ranges, pairs, neurons);
}

void GraphWriter::write_edges(std::span<const RowRange> ranges,
                              std::span<const std::uint64_t> pairs,
                              std::span<const std::int32_t> neurons) {
  state_->write_edges(ranges, pairs, neurons);
}

void GraphWriter::write_appendix(const std::string& dataset, std::span<const RowRange> ranges,
                                 hdf5::Values values) {
  state_->file.write(dataset, ranges, values);
}

void GraphWriter::commit() {
  const std::uint64_t regions = state_->ranks.sum(state_->regions_written);
  const std::uint64_t edges = state_->ranks.sum(state_->edges_written);
  if (regions != state_->header.regions || edges != state_->header.edges) {
    throw Error(fmt::format("only {} of {} regions and {} of {} edges were written", regions,
                            state_->header.regions, edges, state_->header.edges));
  }
  state_->file.commit();
}

}  // namespace dualgraph
