// The faces of a decision boundary, and the Betti numbers that follow from them. The ranks find and
// number the faces, and rank 0 then gets their incidences alone.
#pragma once

#include <optional>
#include <vector>

#include "complex/shells.hpp"
#include "jobs/boundary/boundary.hpp"
#include "jobs/geometry/shared_faces.hpp"
#include "region/boundary/piece_finder.hpp"

namespace dualgraph {

/// False only if no facet of the cell lies on the domain's border.
bool may_meet_border(CellView& cell);

class BoundaryComplex {
 public:
  /// Rank 0 needs about 60 bytes for each face.
  static constexpr std::uint64_t most_faces = std::uint64_t{1} << 26;
  /// The limit where the classes' Betti numbers need the faces of all parts.
  static constexpr std::uint64_t most_faces_of_parts = std::uint64_t{1} << 24;

  /// The arguments must outlive this. With `force`, the job is not refused on an estimated size.
  BoundaryComplex(const Job& job, const Classifier& classifier, ClassBetti class_betti, bool force,
                  MemoryBudget* budget);

  /// In 3 dimensions a class's Betti numbers follow from its surface, which includes its share of
  /// the domain's border.
  [[nodiscard]] bool needs_border() const { return needs_border_; }
  /// Takes each part that has pieces, and with `needs_border` each on the domain's border. Throws
  /// InputError as soon as there are likely to be too many faces.
  void add(Region& part, Outline& outline, std::span<const Piece> pieces);

  /// Collective, after the last part.
  BoundaryTopology topology();

 private:
  /// The classes on a cell's two sides. On the border, both are the one inside.
  using Sides = std::array<std::uint8_t, 2>;

  void add_cell(Outline& outline, PlaneId facet, std::size_t inside, std::size_t outside);
  void check_size();
  [[nodiscard]] BoundaryTopology of_pieces(const CellComplex& complex,
                                           std::span<const Sides> sides) const;
  [[nodiscard]] std::vector<BettiNumbers> of_surfaces(const CellComplex& complex,
                                                      std::span<const Sides> sides,
                                                      std::span<const Prism> prisms) const;
  [[nodiscard]] std::vector<BettiNumbers> of_parts() const;

  const Job& job_;
  const Classifier& classifier_;
  std::size_t dimension_;
  bool wants_classes_;
  bool needs_border_;
  MemoryBudget* budget_;
  /// The number of cells at which its size is estimated next, or 0 for never.
  std::size_t next_estimate_;
  std::size_t sample_size_;
  std::optional<SharedFaces> faces_;
  std::vector<Sides> sides_;
  std::vector<Prism> prisms_;  ///< if the border is needed
  std::vector<std::array<Rounded, 3>> corners_;
};

}  // namespace dualgraph
