// The faces that some cells share, on any ranks. The cells are regions, or facets of regions. A
// face is known by its exact name, so it is counted once however degenerate the network is.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "complex/cell_complex.hpp"
#include "graph/shared_vertices.hpp"
#include "region/outline.hpp"
#include "region/polytope/face_namer.hpp"

namespace dualgraph {

class SharedFaces {
 public:
  struct Contents {
    std::size_t dimension = 0;  ///< of the cells
    bool has_facets = false;    ///< all faces with their facets, and not just the vertices
    /// The vertices' coordinates. A cell's list of them is then in the order of `FaceLattice`.
    bool has_points = false;
  };

  /// The faces of one dimension.
  struct Level {
    Level(std::size_t words, MemoryBudget* budget)
        : faces(words, budget), in_cells(budget), facets(budget) {}

    SharedVertices faces;
    RaggedLists in_cells;  ///< by cell
    RaggedLists facets;    ///< by this rank's number of a face
  };

  /// The problem and a budget must outlive this.
  SharedFaces(const Problem& problem, Contents contents, MemoryBudget* budget);

  /// Adds a region, or one of its facets. What lies at infinity is left out.
  void add(Outline& outline, std::optional<PlaneId> facet = {});
  /// Ends a run: regions that ascend, with none of another rank between them.
  void end_run() { is_in_run_ = false; }
  /// This rank's number for a vertex of the last cell.
  [[nodiscard]] std::uint32_t number_of(std::size_t vertex) const { return numbers_[vertex]; }
  [[nodiscard]] std::size_t cells() const { return levels_.front().in_cells.size(); }
  /// This rank's cells and faces.
  [[nodiscard]] std::uint64_t size() const;

  /// Collective, after the last cell. Without stretches, the ranks' cells follow each other.
  void number(const Team& ranks, std::optional<std::vector<Stretch>> stretches = {});

  // The rest needs `number` to have been called.

  [[nodiscard]] const Level& level(std::size_t dimension) const { return levels_[dimension]; }
  /// By this rank's number of a vertex, in all inputs.
  [[nodiscard]] std::span<const double> points() const { return points_.items(); }
  /// How many faces of each dimension all ranks have, and last the cells.
  [[nodiscard]] std::span<const std::uint64_t> counts() const { return counts_; }
  /// Collective. The facets of the faces that this rank's cells are the first to have, as lists
  /// that are placed by those faces' ids. A vertex lists itself.
  [[nodiscard]] RaggedLists first_faces(const Team& ranks, std::size_t dimension) const;
  /// Collective, if `number` had no stretches. Only rank 0 gets it.
  [[nodiscard]] CellComplex gather(const Team& ranks) const;

 private:
  static constexpr std::uint32_t at_infinity = std::numeric_limits<std::uint32_t>::max();

  void add_vertex(RegionPolytope& polytope, std::size_t vertex);
  std::uint32_t add_face(Outline& outline, std::size_t dimension, SignView face);
  void add_level(Outline& outline, std::size_t dimension);

  std::size_t inputs_;
  Contents contents_;
  MemoryBudget* budget_;
  bool is_bounded_;
  FaceNamer namer_;
  std::deque<Level> levels_;
  std::vector<std::uint64_t> counts_;

  // A vertex's coordinates are computed in its first cell, so that their rounding does not depend
  // on the team.
  GrowingArray<double> points_;
  GrowingArray<std::uint32_t> runs_of_points_;
  std::vector<SignVector> run_starts_;
  bool is_in_run_ = false;

  /// The last cell's faces of one dimension, as sets of its vertices, and their numbers.
  struct Tier {
    NameTable faces{1};
    std::vector<std::uint32_t> numbers;
  };
  Tier upper_;
  Tier lower_;
  std::vector<std::uint32_t> numbers_;
  std::vector<std::uint32_t> vertices_;
  std::vector<PlaneId> holding_;
  std::vector<double> point_;
  SignVector facet_;
};

}  // namespace dualgraph
