#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/row_range.hpp"
#include "network/domain.hpp"
#include "network/network.hpp"
#include "results/graph_header.hpp"

namespace dualgraph {

/// Reads the rows of a graph, on any number of threads at once. Everything here throws InputError
/// with a line that names the file.
class GraphReader {
 public:
  /// Checks the format, and that the shapes of the datasets agree.
  explicit GraphReader(const Datasets& root);

  [[nodiscard]] const std::string& name() const { return root_.name(); }
  [[nodiscard]] const GraphHeader& header() const { return header_; }
  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const Network& network() const { return problem_.network; }
  [[nodiscard]] const Domain& domain() const { return problem_.domain; }
  /// For reading the graph's other datasets. Errors from those reads do not name the file.
  [[nodiscard]] const Datasets& root() const { return root_; }
  /// The point inside the domain that data on a boundary is moved towards.
  [[nodiscard]] std::vector<double> centre() const;

  /// bytes_for(neurons) bytes a row.
  [[nodiscard]] std::vector<std::uint8_t> patterns(RowRange regions) const;
  /// A bit for each facet, packed as the patterns are. The header must have `has_facets`.
  [[nodiscard]] std::vector<std::uint8_t> facets(RowRange regions) const;
  /// A row has one number for each input, or all NaN. The header must have `has_witnesses`.
  [[nodiscard]] std::vector<double> witnesses(RowRange regions) const;
  /// For each region of a neighbourhood, whether it may lack a neighbour. Empty for other graphs.
  [[nodiscard]] std::vector<std::uint8_t> rim() const;
  /// Two ids for each listed edge, each checked to name a region.
  [[nodiscard]] std::vector<std::uint64_t> pairs(RowRange edges) const;
  /// Only a plain graph stores these.
  [[nodiscard]] std::vector<std::int32_t> edge_neurons(RowRange edges) const;

 private:
  Datasets root_;
  Problem problem_;
  GraphHeader header_;
  // These stay open, so that a block's checksum is checked only once.
  Datasets patterns_;
  Datasets pairs_;
  Datasets edge_neurons_;
  Datasets facets_;
  Datasets witnesses_;
};

}  // namespace dualgraph
