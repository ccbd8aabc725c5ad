#include "results/format.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/sign_vector.hpp"
#include "dualgraph/error.hpp"
#include "network/slice.hpp"
#include "results/graph_header.hpp"
#include "results/stored_node.hpp"

namespace dualgraph {
namespace {

constexpr std::string_view format_prefix = "dualgraph-";
constexpr std::size_t format_version = 1;

void reserve_layers(Schema& group, const std::string& name, std::uint64_t rows,
                    const Network& network, bool with_pooling) {
  Schema& patterns =
      reserve_bits(group, name, rows, with_pooling ? network.bits() : network.neurons());
  Shape widths;
  Shape nodes;
  for (const Layer& layer : network.layers()) {
    if (with_pooling || !is_max_pool(network.nodes()[layer.node])) {
      widths.push_back(layer.width);
      nodes.push_back(layer.node);
    }
  }
  patterns.set_counts("layer_widths", widths);
  patterns.set_counts("layer_nodes", nodes);
}

}  // namespace

void mark_result(Schema& root, const std::string& kind, const std::string& command_line) {
  root.set_text("format", std::string(format_prefix) + kind);
  root.set_count("format_version", format_version);
  root.set_text("program_version", DUALGRAPH_VERSION);
  root.attributes["command_line"] = Schema::Text{command_line, true};
}

std::optional<std::string> result_kind(const Datasets& root) {
  const bool has_format = root.has_attribute("format") && root.node().has_text("format");
  const std::string format = has_format ? root.text("format") : "";
  return format.starts_with(format_prefix) ? std::optional(format.substr(format_prefix.size()))
                                           : std::nullopt;
}

bool is_graph(const Datasets& root) {
  const std::optional<std::string> kind = result_kind(root);
  return kind == "graph" || kind == "compact";
}

void check_result_version(const Datasets& root) {
  if (!result_kind(root)) {
    return;
  }
  if (const std::size_t version = root.count("format_version"); version != format_version) {
    throw InputError(fmt::format("has format version {}, but this dualgraph reads version {}{}",
                                 version, format_version,
                                 version > format_version ? "; use a newer one" : ""));
  }
}

void mark_winner(Schema& root, Winner winner) {
  root.set_count("lowest_wins", winner == Winner::lowest ? 1 : 0);
}

void mark_metric(Schema& root, const Network& network, SliceMetric metric) {
  if (is_slice(network)) {
    root.set_text("metric", std::string(metric_names[static_cast<std::size_t>(metric)]));
  }
}

SliceMetric load_metric(const Datasets& root) {
  const std::string name = root.has_attribute("metric") ? root.text("metric") : "slice";
  const auto* found = std::ranges::find(metric_names, name);
  if (found == metric_names.end()) {
    throw InputError(fmt::format("the metric '{}' is unknown", name));
  }
  return static_cast<SliceMetric>(found - metric_names.begin());
}

void check_shard(Shard shard) {
  if (shard.count == 0 || shard.count > most_shards) {
    throw InputError(
        fmt::format("a graph can have 1 to {} shards, not {}", most_shards, shard.count));
  }
  if (shard.index >= shard.count) {
    throw InputError(fmt::format("there is no shard {}/{}: they count from 0 to {}", shard.index,
                                 shard.count, shard.count - 1));
  }
}

void mark_shard(Schema& root, Shard shard) {
  root.set_count("shard", shard.index);
  root.set_count("shards", shard.count);
}

std::optional<Shard> load_shard(const Datasets& root) {
  if (!root.has_attribute("shard")) {
    return std::nullopt;
  }
  const Shard shard{root.count("shard"), root.count("shards")};
  check_shard(shard);
  return shard;
}

Schema& reserve_bits(Schema& group, const std::string& name, std::uint64_t rows,
                     std::size_t neurons) {
  // Long patterns that follow each other differ in few bits, and would be most of the file.
  constexpr std::size_t most_plain_bytes = 64;
  const std::size_t bytes = bytes_for(neurons);
  Schema& dataset = group.reserve(name, NumberType::uint8, {rows, bytes});
  dataset.table->is_compressed = bytes > most_plain_bytes && rows > 1;
  dataset.set_count("neurons", neurons);
  return dataset;
}

std::vector<std::size_t> units_of_bits(const Network& network) {
  std::vector<std::size_t> units;
  for (const Layer& layer : network.layers()) {
    for (std::size_t neuron = layer.first_neuron; neuron < layer.end_neuron(); ++neuron) {
      units.insert(units.end(), {layer.node, network.unit_of(neuron)});
    }
  }
  return units;
}

void reserve_patterns(Schema& group, std::uint64_t rows, const Network& network,
                      const std::string& name) {
  reserve_layers(group, name, rows, network, true);
  if (has_extrema(network)) {
    group.write("units", {network.bits(), 2}, units_of_bits(network));
  }
}

void reserve_neuron_signs(Schema& group, std::uint64_t rows, const Network& network) {
  reserve_layers(group, "nsv", rows, network, false);
}

}  // namespace dualgraph
