// The serial search, which shows a visitor the regions of a prefix.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "enumeration/search_tree.hpp"
#include "network/domain.hpp"
#include "network/network.hpp"

namespace dualgraph {

class Visitor;

/// What a visitor asks of the search. Each costs time, so a visitor sets only what it uses.
struct Needs {
  /// The search finds `Region::later_neighbours` as it goes.
  bool neighbours = false;
  /// `Visitor::enter` is called, and may prune.
  bool inner_cells = false;
  /// The visitor looks at shapes or outputs. The search then keeps to the domain even where the
  /// graph does not depend on it, and its cell stays in each region while that is visited.
  bool geometry = false;
};

class RegionSearch {
 public:
  virtual ~RegionSearch() = default;

  /// Ascending prefixes that between them hold every region. Every worker gets the same.
  virtual std::vector<Prefix> starting_prefixes() = 0;

  /// The two sides of the first neuron that cuts the cell of `prefix`; or nothing if none does.
  virtual std::optional<std::array<Prefix, 2>> halve(const Prefix& prefix) = 0;

  /// The prefixes of that length within `prefix` that hold regions, ascending; or nothing if there
  /// are more than `most`.
  virtual std::optional<std::vector<Prefix>> refine(const Prefix& prefix, std::size_t length,
                                                    std::size_t most) = 0;

  /// Shows the visitor the regions of `prefix`, and returns false if it said to stop. The search
  /// can then be used again, but not after the visitor has thrown an exception.
  virtual bool run(const Prefix& prefix, Visitor& visitor) = 0;

  /// While a visitor is being called, this takes the largest subtree that has not been started out
  /// of the run. That is the end of the run's range, so a run's regions have consecutive ids.
  virtual std::optional<Prefix> give_away() = 0;

  /// The search may be up to 2^16 regions ahead of what it has shown a visitor.
  [[nodiscard]] virtual std::uint64_t regions_found() const = 0;
  [[nodiscard]] virtual std::uint64_t exact_decisions() const = 0;
};

/// Every kind gives the same graph. Only tests and benchmarks need to choose.
enum class CellKind : std::uint8_t { fastest, dictionary, sandwich, vertex, rational };

/// The default method. If any of its visitors needs geometry, `needs` must say so. The network and
/// the domain must outlive the search. Throws InputError if the domain has no interior, and returns
/// null if the chosen kind of cell cannot handle the problem.
std::unique_ptr<RegionSearch> make_search(const Network& network, const Domain& domain,
                                          Needs needs = {}, CellKind kind = CellKind::fastest);

/// The same for the reference method, which decides in floating point with a tolerance.
std::unique_ptr<RegionSearch> make_reference_search(const Network& network, const Domain& domain);

}  // namespace dualgraph
