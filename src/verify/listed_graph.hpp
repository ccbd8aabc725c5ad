#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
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

/// Looks up the rows of a well-formed file, through a cache of bounded size. A view that it returns
/// is valid until the next call of the same kind.
class ListedGraph {
 public:
  /// `file` must outlive this.
  explicit ListedGraph(const GraphReader& file);

  SignView pattern(std::uint64_t region);
  /// Is fastest if the answer is close to `near`, which is a region.
  std::optional<std::uint64_t> find_region(SignView signs, std::uint64_t near);

  /// The neurons whose flip is listed as a facet. There are none unless the graph is compact.
  SignView facets(std::uint64_t region);
  std::span<const double> witness(std::uint64_t region);

  /// These three are about the edges that have rows, which in a compact graph are the jumps.
  ListedEdge edge(std::uint64_t row);
  /// The first row that is not before (from, to).
  std::uint64_t first_edge_from(std::uint64_t from, std::uint64_t to);
  bool has_edge(std::uint64_t from, std::uint64_t to);

 private:
  template <class Value>
  struct Page {
    std::uint64_t first = 0;
    std::vector<Value> values;
  };

  const GraphReader& file_;
  std::size_t words_;
  std::vector<Page<Word>> pattern_pages_;
  std::vector<Page<Word>> facet_pages_;
  std::vector<Page<ListedEdge>> edge_pages_;
  std::vector<Page<double>> witness_pages_;
  SignVector no_facets_;
  std::uint64_t latest_edge_ = 0;
};

}  // namespace dualgraph::verification
