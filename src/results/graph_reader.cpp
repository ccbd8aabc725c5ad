#include "results/graph_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/about.hpp"
#include "core/sign_vector.hpp"
#include "network/shape.hpp"
#include "results/format.hpp"
#include "results/sink.hpp"
#include "results/stored_problem.hpp"

namespace dualgraph {
namespace {

EdgeMode load_edge_mode(const Datasets& file) {
  const std::string name = file.text("edge_mode");
  const auto* found = std::ranges::find(edge_mode_names, name);
  if (found == edge_mode_names.end()) {
    throw InputError(fmt::format("the edge mode '{}' is unknown", name));
  }
  return static_cast<EdgeMode>(found - edge_mode_names.begin());
}

void require_shape(const Datasets& dataset, const Shape& shape) {
  if (dataset.shape() != shape) {
    throw InputError(fmt::format("{} has the shape {}, not {}", dataset.path(),
                                 describe(dataset.shape()), describe(shape)));
  }
}

void check_layers(const Datasets& patterns, const Network& network) {
  for (const auto& [name, member] :
       {std::pair{"layer_widths", &Layer::width}, {"layer_nodes", &Layer::node}}) {
    if (!std::ranges::equal(patterns.counts(name), network.layers(), {}, {}, member)) {
      throw InputError(fmt::format("the regions' {} are not those of the network", name));
    }
  }
}

GraphHeader load_header(const Datasets& file, const Network& network) {
  const std::size_t neurons = network.bits();
  const Datasets patterns = file["regions"]["nsv"];
  const bool is_compact = result_kind(file) == "compact";
  const Datasets pairs = file["edges"][is_compact ? "jumps" : "pairs"];
  GraphHeader header{
      .regions = patterns.shape(2)[0],
      .edges = is_compact ? file["edges"].count("count") : pairs.shape(2)[0],
      .edge_mode = load_edge_mode(file),
      .complete = file.count("complete") != 0,

      .has_witnesses = file["regions"].has("witness"),
      .has_measures = file.has_attribute("measures") ? file.count("measures") != 0
                                                     : file["regions"].has("inradius"),
      .has_rim = file["regions"].has("rim"),
      .shard = load_shard(file),
      .is_compact = is_compact,
      .jumps = is_compact ? pairs.shape(2)[0] : 0,
      .has_geometry = file["regions"].has("weights") || file.has_attribute("geometry"),
      .has_half_spaces = file["regions"].has("half_spaces") || file.has_attribute("half_spaces"),
      .metric = load_metric(file)};
  if (patterns.count("neurons") != neurons) {
    throw InputError("the regions and the network differ in their number of neurons");
  }
  check_layers(patterns, network);
  if (has_extrema(network) && file["regions/units"].read<std::size_t>() != units_of_bits(network)) {
    throw InputError("the regions' units are not those of the network");
  }
  require_shape(patterns, {header.regions, bytes_for(neurons)});
  require_shape(pairs, {header.listed_edges(), 2});
  if (!is_compact) {
    require_shape(file["edges"]["neuron"], {header.edges});
  } else if (!header.complete || header.jumps > header.edges) {
    throw InputError("a compact graph must be whole, and count its jumps among its edges");
  } else {
    require_shape(file["regions"]["facets"],
                  {header.has_facets() ? header.regions : 0, bytes_for(neurons)});
  }
  if (header.has_witnesses) {
    require_shape(file["regions/witness"], {header.regions, network.inputs()});
  }
  if (header.has_rim) {
    require_shape(file["regions/rim"], {header.regions});
  }
  return header;
}

template <class T>
void require_below(const std::vector<T>& values, std::uint64_t end, std::string_view what) {
  for (const T value : values) {
    if (std::cmp_less(value, 0) || std::cmp_greater_equal(value, end)) {
      throw InputError(
          fmt::format("is damaged: an edge names {} {}, but there are {}", what, value, end));
    }
  }
}

Problem load_graph_problem(const Datasets& root) {
  if (root.name().empty()) {
    throw InputError("the job kept no graph in memory; read its file, if it wrote one");
  }
  if (!about(root.name(), [&] { return is_graph(root); })) {
    throw InputError(root.name() + ": is not a graph written by dualgraph");
  }
  return about(root.name() + ": is damaged", [&] {
    Problem problem{load_network(root["network"])};
    problem.domain = load_domain(root["domain"], problem.network.inputs());
    if (schema_in_memory(root) == nullptr) {
      problem.files = {root.name()};
    }
    return problem;
  });
}

}  // namespace

GraphReader::GraphReader(const Datasets& root) : root_(root), problem_(load_graph_problem(root)) {
  about(name() + ": is damaged", [&] {
    header_ = load_header(root, network());
    // A damaged text is refused now, and not only by the job that shows it.
    std::ignore = root.text("program_version") + root.text("command_line");
    patterns_ = root["regions/nsv"];
    pairs_ = root[header_.is_compact ? "edges/jumps" : "edges/pairs"];
    edge_neurons_ = header_.is_compact ? Datasets() : root["edges/neuron"];
    facets_ = header_.is_compact ? root["regions/facets"] : Datasets();
    witnesses_ = header_.has_witnesses ? root["regions/witness"] : Datasets();
  });
}

std::vector<double> GraphReader::centre() const {
  return about(name(), [&] {
    const Datasets dataset = root_["domain/centre"];
    require_shape(dataset, {network().inputs()});
    return dataset.read<double>();
  });
}

std::vector<std::uint8_t> GraphReader::patterns(RowRange regions) const {
  return about(name(), [&] { return patterns_.read<std::uint8_t>(regions); });
}

std::vector<std::uint8_t> GraphReader::facets(RowRange regions) const {
  return about(name(), [&] { return facets_.read<std::uint8_t>(regions); });
}

std::vector<double> GraphReader::witnesses(RowRange regions) const {
  return about(name(), [&] { return witnesses_.read<double>(regions); });
}

std::vector<std::uint8_t> GraphReader::rim() const {
  return about(name(), [&] {
    return header().has_rim ? root_["regions/rim"].read<std::uint8_t>()
                            : std::vector<std::uint8_t>();
  });
}

std::vector<std::uint64_t> GraphReader::pairs(RowRange edges) const {
  return about(name(), [&] {
    auto ids = pairs_.read<std::uint64_t>(edges);
    require_below(ids, header().regions, "region");
    return ids;
  });
}

std::vector<std::int32_t> GraphReader::edge_neurons(RowRange edges) const {
  return about(name(), [&] {
    auto neurons = edge_neurons_.read<std::int32_t>(edges);
    require_below(neurons, network().bits(), "neuron");
    return neurons;
  });
}

}  // namespace dualgraph
