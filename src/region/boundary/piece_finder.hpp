// The pieces of a decision boundary are the facets between parts of different classes. Each belongs
// to the part of the lower class, and its key is that part's pattern and then the number of its
// wall. A piece finds the keys of those that adjoin it, as a region finds its neighbours, so the
// pieces make a graph that is stored and numbered like the dual graph.
#pragma once

#include <optional>
#include <vector>

#include "arrangement/ridge_fan.hpp"
#include "arrangement/sketch.hpp"
#include "region/boundary/classifier.hpp"
#include "region/walled_cell.hpp"

namespace dualgraph {

struct Piece {
  std::size_t wall = 0;  ///< its place among the part's walls
  PlaneId plane = 0;     ///< the neuron of that wall
  std::size_t higher_class = 0;
  SignVector beyond;  ///< the part in which that wins
};

/// Its answers are exact.
class PieceFinder {
 public:
  /// The classifier must outlive this. `enter` must be given the same cell object each time.
  explicit PieceFinder(const Classifier& classifier);

  [[nodiscard]] std::size_t key_bits() const { return part_bits_ + wall_bits_; }

  /// Moves to the part that the cell is in. Its pieces ascend by their keys.
  std::span<const Piece> enter(CellWithRidges& cell, SignView part);

  // The rest is about that part.

  /// Whether another class wins beyond any of its facets.
  [[nodiscard]] bool is_on_boundary() const { return is_on_boundary_; }
  [[nodiscard]] SignVector key_of(const Piece& piece) const { return key(pattern_, piece.plane); }
  /// The keys of the later pieces with which it shares a ridge. They are valid until the next call.
  const Neighbours& later_adjoining(const Piece& piece);

 private:
  [[nodiscard]] SignVector key(SignView part, std::size_t wall) const;
  [[nodiscard]] bool is_tie(std::size_t neuron) const { return neuron >= decision_.first_neuron; }
  bool is_facet(std::size_t wall);
  void list_candidates();
  bool is_zero_on_both(std::size_t neuron, std::size_t first, std::size_t second);
  void list_zeros(std::size_t first, std::size_t second);
  bool is_simple_ridge(const Piece& piece, Wall other);
  bool meets_in_ridge(const Piece& piece, std::size_t wall);
  void adjoin_across_wall(const Piece& piece, std::size_t wall);
  void adjoin_across_tie(const Piece& piece, std::size_t wall);
  void adjoin_around(const Piece& piece, std::size_t wall);
  void add_if_later(SignView part, std::size_t wall);

  const Classifier& classifier_;
  Choice decision_;
  std::size_t part_bits_;
  std::size_t wall_bits_;
  // These two are made on first use, since they need the cell's chart.
  std::optional<Sketcher> sketcher_;
  std::optional<RidgeFan> fan_;

  CellWithRidges* cell_ = nullptr;
  SignView pattern_;
  std::size_t class_ = 0;
  bool is_on_boundary_ = false;
  std::vector<Piece> pieces_;
  std::vector<std::optional<bool>> facets_;  ///< by wall
  /// The neurons that may be zero on a ridge of two other walls, and the sketches of all.
  std::vector<std::size_t> candidates_;
  std::vector<Sketch> sketches_;
  std::vector<std::optional<bool>> ridges_of_ties_;  ///< by pair of walls

  std::vector<std::size_t> zeros_;  ///< the candidates that are zero on the last ridge
  SignVector own_key_;
  Neighbours adjoining_;
};

}  // namespace dualgraph
