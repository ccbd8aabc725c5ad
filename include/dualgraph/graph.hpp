#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "dualgraph/build_types.hpp"
#include "dualgraph/datasets.hpp"
#include "dualgraph/network.hpp"

namespace dualgraph {

class GraphReader;

/// A dual graph or a part of one, in memory or in a file. Copies share it. A region's id is its
/// place in the order of the sign vectors.
class Graph {
 public:
  /// From the datasets of `build`, `merge`, `convert` or `explore`. Throws InputError if they are
  /// no graph.
  explicit Graph(const Datasets& datasets);

  /// Its network and its domain.
  [[nodiscard]] const Problem& problem() const&;
  [[nodiscard]] Problem problem() const&& { return problem(); }
  [[nodiscard]] std::uint64_t regions() const;
  /// Absent for a shard, and with EdgeMode::none.
  [[nodiscard]] std::optional<std::uint64_t> edges() const;
  [[nodiscard]] EdgeMode edge_mode() const;
  /// False for a shard or a neighbourhood.
  [[nodiscard]] bool is_complete() const;
  [[nodiscard]] std::optional<Shard> shard() const;
  [[nodiscard]] bool is_compact() const;
  /// The edges are "edges/pairs" among these, or if it is compact "regions/facets" and
  /// "edges/jumps".
  [[nodiscard]] Datasets datasets() const;

  // These throw InputError if there is no such region.
  /// Such as "0110", with 1 for an active neuron.
  [[nodiscard]] std::string sign_vector(std::uint64_t region) const;
  /// The network on that region, computed exactly and rounded once.
  [[nodiscard]] AffineMap affine_map(std::uint64_t region) const;

  /// For the library's own use; it may change in any release.
  [[nodiscard]] const GraphReader& reader() const { return *reader_; }

 private:
  std::shared_ptr<const GraphReader> reader_;
};

}  // namespace dualgraph
