// A revised dual simplex method that looks for a point of a zonotope on given sides of some walls.
//
// The unknowns are the inputs of the box, but all except a few sit at a bound, where only the sum
// of their generators matters. So the tableau has a column for each coordinate of that sum and for
// each tight wall, and none for the inputs. A pivot passes over the generators once, in single
// precision, and its long-step ratio test moves many inputs from one bound to the other. See Maros,
// "A generalized dual phase-2 simplex algorithm", European Journal of Operational Research 149,
// 2003. Nothing here is trusted: `Zonotope` checks the preimage or the multipliers.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cells/half_lines.hpp"
#include "cells/zonotope.hpp"

namespace dualgraph {

class ZonotopeSimplex {
 public:
  /// The zonotope must outlive this.
  explicit ZonotopeSimplex(const Zonotope& zonotope);

  /// Starts with the coordinates as the only variables, at the corner of the box that has the signs
  /// of `unclipped_inputs`. The inputs that are nearest to 0 there are moved first.
  void reset(std::span<const float> unclipped_inputs);
  /// Before `solve`, adds an affine function of the coordinates as the next variable.
  void append(std::span<const double> row);
  /// Brings each variable into its range, and holds as many pinned ones at their bounds as it can.
  Feasibility solve(const HalfLines& ranges, CoordinateSet pinned);

  /// After `feasible`: the preimage.
  [[nodiscard]] const Zonotope::Face& face() const { return face_; }
  std::span<const Zonotope::FreeInput> free_inputs();
  /// After `infeasible`: by variable, a combination that is too small all over the zonotope.
  void get_multipliers(std::span<double> multipliers) const;

 private:
  /// A variable's number, or the complement of an input's. 0 is for none.
  using Label = std::int32_t;

  // Column 0 has the basic variables' values. The next have their slopes along the coordinates of
  // the face's image, and the rest along the tight variables. Rows are stored in blocks of a
  // vector.
  [[nodiscard]] std::size_t column_of_tight(std::size_t index) const {
    return 1 + dimension_ + index;
  }
  [[nodiscard]] std::size_t columns() const { return column_of_tight(tight_count_); }
  [[nodiscard]] std::size_t block_size() const { return (2 + 2 * dimension_) * simd::lanes; }
  double& entry(std::size_t row, std::size_t column) {
    return entries_[row / simd::lanes * block_size() + column * simd::lanes + row % simd::lanes];
  }

  void set_bounds(std::size_t row);
  bool choose_leaving_row();
  double price_inputs();
  Label flip_inputs();
  void update_costs(std::size_t entering);
  [[nodiscard]] std::size_t best_tight(CoordinateSet excluded) const;
  bool unpin_leaving();
  void eliminate(std::span<const double> generator, std::size_t column, double old_value);
  void pivot(Label entering, std::size_t tight);

  const Zonotope& zonotope_;
  std::size_t dimension_;
  const HalfLines* ranges_ = nullptr;
  CoordinateSet pinned_ = 0;

  Zonotope::Face face_;
  simd::Array<double> entries_;
  std::vector<Label> basic_;  ///< by row
  simd::Array<double> lower_;
  simd::Array<double> upper_;
  std::vector<Label> tight_;
  std::size_t tight_count_ = 0;

  std::size_t leaving_ = 0;
  double direction_ = 0;       ///< in which the leaving variable must move
  double shortfall_ = 0;       ///< and how far
  simd::Array<double> row_;    ///< its row of the tableau
  simd::Array<double> shift_;  ///< of the face's image, by the flips of this pivot

  simd::Array<float> costs_;   ///< by input: reduced costs
  simd::Array<float> rates_;   ///< what the leaving variable gains as the input leaves its bound
  simd::Array<float> keys_;    ///< rate over cost, with the input in the last bits
  simd::Array<float> maxima_;  ///< of the keys that are left, by block and lane
  std::uint32_t input_mask_;
  std::vector<Zonotope::FreeInput> free_inputs_;
};

}  // namespace dualgraph
