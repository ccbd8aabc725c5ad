// Finding the rows of a graph file, and going through them.
#pragma once

#include <cstdint>
#include <vector>

#include "core/sign_vector.hpp"
#include "results/graph_reader.hpp"

namespace dualgraph {

/// Reads in blocks. Throws InputError if the rows do not ascend, since whatever joins or searches
/// them would then be silently wrong.
class RegionRows {
 public:
  RegionRows(const GraphReader& graph, RowRange rows);

  [[nodiscard]] bool is_done() const { return id_ == end_; }
  [[nodiscard]] std::uint64_t id() const { return id_; }
  [[nodiscard]] SignView pattern() const { return pattern_; }
  void advance();

 private:
  void load();

  const GraphReader& graph_;
  std::uint64_t id_;
  std::uint64_t end_;
  RowRange block_;
  std::vector<std::uint8_t> bytes_;
  SignVector pattern_;
  SignVector previous_;
};

/// Throws InputError if no region has that id.
SignVector pattern_of(const GraphReader& graph, std::uint64_t id);

/// The first region whose pattern is not before this one, or the number of regions.
std::uint64_t first_region_from(const GraphReader& graph, SignView pattern);
/// The first listed edge whose lower end is at least this region, or their number.
std::uint64_t first_edge_from(const GraphReader& graph, std::uint64_t region);

}  // namespace dualgraph
