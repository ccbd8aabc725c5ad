#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "core/sign_vector.hpp"

namespace dualgraph {
class GraphReader;
}

namespace dualgraph::verification {

struct ListedEdge {
  std::uint64_t from = 0;
  std::uint64_t to = 0;
  std::optional<std::size_t> neuron;  ///< a jump names none
};

/// Looks up the rows of a well-formed file, through a cache of bounded size.
class ListedGraph {
 public:
  /// `file` must outlive this.
  explicit ListedGraph(const GraphReader& file) : file_(file) {}

  SignVector pattern(std::uint64_t region);
  std::optional<std::uint64_t> find_region(SignView signs);

  /// The neurons whose flip is listed as a facet. There are none unless the graph is compact.
  SignVector facets(std::uint64_t region);

  /// These three are about the edges that have rows, which in a compact graph are the jumps.
  ListedEdge edge(std::uint64_t row);
  /// The first row that is not before (from, to).
  std::uint64_t first_edge_from(std::uint64_t from, std::uint64_t to);
  bool has_edge(std::uint64_t from, std::uint64_t to);

 private:
  const std::uint8_t* bytes_of(std::uint64_t region);

  const GraphReader& file_;
  std::unordered_map<std::uint64_t, std::vector<std::uint8_t>> pattern_pages_;
  std::unordered_map<std::uint64_t, std::vector<std::uint8_t>> facet_pages_;
  std::unordered_map<std::uint64_t, std::vector<ListedEdge>> edge_pages_;
};

}  // namespace dualgraph::verification
