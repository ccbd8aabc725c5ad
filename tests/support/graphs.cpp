#include "support/graphs.hpp"

#include <algorithm>
#include <fstream>
#include <stdexcept>

#include "io/networks/network_file.hpp"
#include "search/visitor.hpp"

namespace dualgraph::testing {
namespace {

struct TextVisitor : Visitor {
  explicit TextVisitor(std::size_t neuron_count) : neurons(neuron_count) {}

  [[nodiscard]] Needs needs() const override { return {.neighbours = true}; }

  Next leaf(Region& region) override {
    const SignView pattern = region.pattern();
    const Neighbours& neighbours = region.later_neighbours();
    const std::string text = to_text(pattern, neurons);
    for (const std::size_t neuron : neighbours.flips) {
      edges.emplace_back(regions.size(), text).second[neuron] = '1';
    }
    for (std::size_t at = 0; at < neighbours.patterns.size(); at += pattern.size()) {
      edges.emplace_back(regions.size(),
                         to_text(SignView(neighbours.patterns).subspan(at), neurons));
    }
    regions.push_back(text);
    return Next::proceed;
  }

  std::size_t neurons;
  std::vector<std::string> regions;
  std::vector<std::pair<std::size_t, std::string>> edges;
};

}  // namespace

std::filesystem::path data_file(const std::string& name) {
  return std::filesystem::path(DUALGRAPH_SOURCE_DIR) / "tests" / "data" / name;
}

std::vector<std::string> known_graph_names() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(data_file("exact"))) {
    if (entry.path().extension() == ".npz") {
      names.push_back(entry.path().stem());
    }
  }
  std::ranges::sort(names);
  return names;
}

KnownGraph known_graph(const std::string& name) {
  KnownGraph known{data_file("exact/" + name + ".npz"), {}, {}};
  std::ifstream file(data_file("exact/" + name + ".graph.txt"));
  file.exceptions(std::ios::failbit);
  std::string heading;
  std::size_t count = 0;
  file >> heading >> known.box >> heading >> count;
  if (known.box == "none") {
    known.box = "-inf:inf";
  }
  known.graph.regions.resize(count);
  for (std::string& region : known.graph.regions) {
    file >> region;
  }
  file >> heading >> count;
  known.graph.edges.resize(count);
  for (auto& [from, to] : known.graph.edges) {
    file >> from >> to;
  }
  return known;
}

SmallGraph collect_graph(RegionSearch& search, std::size_t neurons) {
  TextVisitor visitor(neurons);
  search.run(Prefix::root(neurons), visitor);
  SmallGraph graph{std::move(visitor.regions), {}};
  for (const auto& [from, pattern] : visitor.edges) {
    const auto to = std::ranges::lower_bound(graph.regions, pattern);
    if (to == graph.regions.end() || *to != pattern) {
      throw std::logic_error("the neighbour " + pattern + " of " + graph.regions[from] +
                             " is no region");
    }
    graph.edges.emplace_back(from, to - graph.regions.begin());
  }
  std::ranges::sort(graph.edges);
  return graph;
}

std::optional<SmallGraph> graph_with(CellKind kind, const Network& network, const Domain& domain) {
  const auto search = make_search(network, domain, {}, kind);
  return search ? std::optional(collect_graph(*search, network.bits())) : std::nullopt;
}

Network relu_network(const std::vector<Rows>& layers) {
  Network network({layers.front().front().size() - 1});
  for (const Rows& rows : layers) {
    DenseMap map{rows.size(), network.outputs(), {}};
    std::vector<double> bias;
    for (const auto& row : rows) {
      map.weights.insert(map.weights.end(), row.begin(), row.end() - 1);
      bias.push_back(row.back());
    }
    network.add_dense("dense", std::move(map), std::move(bias));
    network.add_rectifier("relu");
  }
  return network;
}

Network read_network(const std::filesystem::path& file) {
  return load_network_file(file).network;
}

SignVector signs_from_text(std::string_view text) {
  SignVector signs(words_for(text.size()));
  for (std::size_t neuron = 0; neuron < text.size(); ++neuron) {
    set_active(signs, neuron, text[neuron] == '1');
  }
  return signs;
}

}  // namespace dualgraph::testing
