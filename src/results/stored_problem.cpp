#include "results/stored_problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "dualgraph/error.hpp"
#include "network/shape.hpp"

namespace dualgraph {
namespace {

constexpr std::array convolution_counts{
    std::pair{"input_channels", &Convolution::input_channels},
    std::pair{"output_channels", &Convolution::output_channels},
    std::pair{"groups", &Convolution::groups},
};

constexpr std::array convolution_pairs{
    std::pair{"input", &Convolution::input},
    std::pair{"output", &Convolution::output},
    std::pair{"kernel", &Convolution::kernel},
    std::pair{"stride", &Convolution::stride},
    std::pair{"dilation", &Convolution::dilation},
    std::pair{"padding_before", &Convolution::padding_before},
};

/// By `Extremum::Kind`.
constexpr std::array<std::string_view, 3> extremum_names{"max_pool", "max", "min"};

[[noreturn]] void refuse_kind(const Datasets& group) {
  throw InputError(
      fmt::format("{} is of an unexpected kind '{}'", group.path(), group.text("kind")));
}

void store_map(Schema& group, const DenseMap& map) {
  group.set_text("kind", "dense");
  group.write("weights", {map.rows, map.columns}, map.weights);
}

void store_map(Schema& group, const SparseMap& map) {
  group.set_text("kind", "sparse");
  group.set_count("columns", map.columns);
  group.write("row_starts", map.row_starts);
  group.write("column_of", map.column_of);
  group.write("weights", map.weights);
}

void store_map(Schema& group, const Convolution& map) {
  group.set_text("kind", "convolution");
  for (const auto& [name, member] : convolution_counts) {
    group.set_count(name, map.*member);
  }
  for (const auto& [name, member] : convolution_pairs) {
    group.set_counts(name, map.*member);
  }
  group.write("weights",
              {map.output_channels, map.input_channels / map.groups, map.kernel[0], map.kernel[1]},
              map.weights);
}

Convolution load_convolution(const Datasets& group) {
  Convolution map;
  for (const auto& [name, member] : convolution_counts) {
    map.*member = group.count(name);
  }
  for (const auto& [name, member] : convolution_pairs) {
    const std::vector<std::size_t> pair = group.counts(name);
    if (pair.size() != 2) {
      throw InputError(fmt::format("the attribute '{}' of {} is not a pair", name, group.path()));
    }
    checked_size(pair);
    map.*member = {pair[0], pair[1]};
  }
  map.weights = group["weights"].read<double>();
  return map;
}

LinearMap load_map(const Datasets& group) {
  const std::string kind = group.text("kind");
  if (kind == "convolution") {
    return load_convolution(group);
  }
  const Datasets weights = group["weights"];
  if (kind == "dense") {
    const Shape shape = weights.shape(2);
    return DenseMap{shape[0], shape[1], weights.read<double>()};
  }
  if (kind != "sparse") {
    refuse_kind(group);
  }
  return SparseMap{group.count("columns"), group["row_starts"].read<std::size_t>(),
                   group["column_of"].read<std::size_t>(), weights.read<double>()};
}

void store_operation(Schema& group, const Input& /*input*/) {
  group.set_text("kind", "input");
}

void store_operation(Schema& group, const Affine& affine) {
  group.set_text("kind", "affine");
  group.set_count("terms", affine.terms.size());
  for (std::size_t index = 0; index < affine.terms.size(); ++index) {
    Schema& term = group[std::to_string(index)];
    term.set_count("source", affine.terms[index].source);
    std::visit([&](const auto& map) { store_map(term, map); }, affine.terms[index].map);
  }
  group.write("bias", affine.bias);
  group.write("divisors", affine.divisors);
}

void store_operation(Schema& group, const Rectifier& rectifier) {
  group.set_text("kind", "rectifier");
  group.set_count("source", rectifier.source);
  group.write("slopes", rectifier.slopes);
}

void store_operation(Schema& group, const Extremum& pool) {
  group.set_text("kind", std::string(extremum_names[static_cast<std::size_t>(pool.kind)]));
  group.set_count("source", pool.source);
  group.write("window_starts", pool.window_starts);
  group.write("members", pool.members);
}

Affine load_affine(const Datasets& group) {
  Affine affine{{}, group["bias"].read<double>(), group["divisors"].read<double>()};
  for (std::size_t index = 0; index < group.count("terms"); ++index) {
    const Datasets term = group[std::to_string(index)];
    affine.terms.push_back({term.count("source"), load_map(term)});
  }
  return affine;
}

Node load_node(const Datasets& group) {
  Node node{group.text("name"), group.counts("shape"), Input{}};
  checked_size(node.shape);
  const std::string kind = group.text("kind");
  if (kind == "affine") {
    node.operation = load_affine(group);
  } else if (kind == "rectifier") {
    node.operation = Rectifier{group.count("source"), group["slopes"].read<double>()};
  } else if (const auto* name = std::ranges::find(extremum_names, kind);
             name != extremum_names.end()) {
    node.operation = Extremum{group.count("source"), group["window_starts"].read<std::size_t>(),
                              group["members"].read<std::size_t>(),
                              static_cast<Extremum::Kind>(name - extremum_names.begin())};
  } else if (kind != "input") {
    refuse_kind(group);
  }
  return node;
}

}  // namespace

void store_network(Schema& group, const Network& network) {
  group.set_count("nodes", network.nodes().size());
  if (!network.dropped_ending().empty()) {
    group.set_text("dropped_ending", network.dropped_ending());
  }
  for (std::size_t index = 0; const Node& node : network.nodes()) {
    Schema& stored = group[std::to_string(index++)];
    stored.set_text("name", node.name);
    stored.set_counts("shape", node.shape);
    std::visit([&](const auto& operation) { store_operation(stored, operation); }, node.operation);
  }
}

Network load_network(const Datasets& group) {
  Network network(load_node(group["0"]).shape);
  for (std::size_t index = 1; index < group.count("nodes"); ++index) {
    network.add(load_node(group[std::to_string(index)]));
  }
  if (group.has_attribute("dropped_ending")) {
    network.set_dropped_ending(group.text("dropped_ending"));
  }
  return network;
}

void store_domain(Schema& group, const Domain& domain) {
  std::vector<double> normals;
  std::vector<double> offsets;
  for (const HalfSpace& half : domain.half_spaces) {
    normals.insert(normals.end(), half.normal.begin(), half.normal.end());
    offsets.push_back(half.offset);
  }
  group.write("lower", domain.lower);
  group.write("upper", domain.upper);
  group.write("A", {offsets.size(), domain.inputs()}, normals);
  group.write("b", offsets);
}

Domain load_domain(const Datasets& group, std::size_t inputs) {
  Domain domain{group["lower"].read<double>(), group["upper"].read<double>(), {}};
  const Datasets normals = group["A"];
  const std::vector<double> offsets = group["b"].read<double>();
  if (normals.shape() != Shape{offsets.size(), inputs}) {
    throw InputError(fmt::format("{} has the wrong shape", normals.path()));
  }
  for (std::size_t row = 0; row < offsets.size(); ++row) {
    domain.half_spaces.push_back({normals.read<double>({row, 1}), offsets[row]});
  }
  check_domain(domain, inputs);
  return domain;
}

std::uint64_t stored_bytes(const Problem& problem) {
  Schema schema;
  store_network(schema["network"], problem.network);
  store_domain(schema["domain"], problem.domain);
  return schema.bytes();
}

}  // namespace dualgraph
