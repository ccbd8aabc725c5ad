// The cell of a given pattern, for jobs that have no whole search to follow. It takes the path that
// the search would take, and keeps the part that it shares with the pattern before.
#pragma once

#include <optional>
#include <vector>

#include "cells/polyhedron.hpp"
#include "region/walled_cell.hpp"

namespace dualgraph {

class LocalCell final : public CellWithRidges {
 public:
  /// Whether the dictionaries, one for each neuron that may be a wall, fit in about 2 GB.
  static bool fits_in_memory(std::size_t walls, const Domain& domain);

  /// The network must outlive this.
  LocalCell(const Network& network, Chart chart);

  [[nodiscard]] std::span<const Wall> walls() const override { return polyhedron_.walls(); }
  bool is_facet(std::size_t wall) override { return polyhedron_.is_facet(wall); }
  bool meet_in_ridge(std::span<const std::size_t> walls) override {
    return polyhedron_.has_interior_beyond(walls);
  }
  Crossing& crossing() override { return crossing_; }

  /// Decides the first `neurons` as in the pattern, and throws Error if that leaves no interior.
  void enter_region(SignView pattern, std::size_t neurons);
  /// Then narrows it to where one value of the next window wins, in place of any that it was given
  /// before. If that leaves no interior, it returns the rival whose comparison emptied the cell.
  std::optional<std::size_t> enter_winner(const Choice& choice, std::size_t winner);

  [[nodiscard]] SignView signs() const { return signs_; }
  [[nodiscard]] Polyhedron& polyhedron() { return polyhedron_; }

 private:
  Side side_of(std::size_t neuron);
  /// Decides one more neuron. If that leaves no interior, it returns false and changes nothing.
  [[nodiscard]] bool narrow(Wall wall);
  /// Goes back to where only that many neurons were decided.
  void rewind(std::size_t decided);

  const Network& network_;
  std::size_t neurons_;
  Polyhedron polyhedron_;
  Crossing crossing_;
  SignVector signs_;
  std::vector<bool> has_cut_;  ///< for each decided neuron
  std::size_t in_order_ = 0;   ///< how many of those `enter_region` decided
};

}  // namespace dualgraph
