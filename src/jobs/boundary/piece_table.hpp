// The pieces of a decision boundary, numbered in the order of their keys, and which of them adjoin.
#pragma once

#include <optional>
#include <vector>

#include "dualgraph/shape_jobs.hpp"
#include "graph/components.hpp"
#include "jobs/geometry/stretch_writer.hpp"
#include "region/boundary/piece_finder.hpp"

namespace dualgraph {

/// From `connect` on, calls are collective.
class PieceTable {
 public:
  /// The job and a budget must outlive this.
  PieceTable(const Job& job, std::size_t key_bits, MemoryBudget* budget)
      : job_(job), store_(key_bits, budget), classes_(budget) {}

  /// For a piece of the part that the finder is in.
  void add(PieceFinder& finder, const Piece& piece, std::size_t lower_class);
  void end_run() { store_.end_run(); }

  /// After the last piece.
  BoundaryResult::Pieces connect(std::size_t round_bytes);
  [[nodiscard]] const std::vector<Stretch>& stretches() const { return stretches_; }
  /// Two for each of this rank's pieces.
  [[nodiscard]] std::span<const std::int32_t> classes() const { return classes_.items(); }

  void lay_out(Schema& root) const;
  void write(const StretchWriter& rows) const;

 private:
  /// Returns a collective callback for progress, which takes the number of pairs that this rank has
  /// handled in a round.
  [[nodiscard]] std::function<void(std::uint64_t)> watch(const char* activity,
                                                         std::uint64_t passes) const;

  const Job& job_;
  RegionStore store_;
  GrowingArray<std::int32_t> classes_;
  std::optional<DistributedGraph> graph_;
  std::optional<Components> components_;
  std::vector<Stretch> stretches_;
};

}  // namespace dualgraph
