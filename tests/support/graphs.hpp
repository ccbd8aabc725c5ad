// Whole small graphs as text, to compare with known answers.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "search/search.hpp"

namespace dualgraph::testing {

struct SmallGraph {
  std::vector<std::string> regions;                        ///< ascending, such as "0110"
  std::vector<std::pair<std::size_t, std::size_t>> edges;  ///< ascending, first < second

  bool operator==(const SmallGraph&) const = default;
};

/// A case from tests/data/exact, whose graph was computed in rational arithmetic.
struct KnownGraph {
  std::filesystem::path network_file;
  std::string box;  ///< as for --box
  SmallGraph graph;
};

std::filesystem::path data_file(const std::string& name);
std::vector<std::string> known_graph_names();
KnownGraph known_graph(const std::string& name);

/// Runs the whole search. Throws if a neighbour is not among the regions.
SmallGraph collect_graph(RegionSearch& search, std::size_t neurons);

/// The same with that kind of cell, or nothing if it does not suit the problem.
std::optional<SmallGraph> graph_with(CellKind kind, const Network& network, const Domain& domain);

/// A ReLU network from rows of weights, each with its bias last. It ends in a hidden layer.
using Rows = std::vector<std::vector<double>>;
Network relu_network(const std::vector<Rows>& layers);

Network read_network(const std::filesystem::path& file);
/// Such as "0110".
SignVector signs_from_text(std::string_view text);

}  // namespace dualgraph::testing
