// Coordinates that are themselves neurons of the first hidden layer, or slacks of half-spaces. Each
// region then lies in an orthant, where a ball's sign bounds a function even in an unbounded
// domain. The change is exact, by the fraction-free pivots that margin_simplex.hpp cites.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/sign_vector.hpp"
#include "verify/ball_network.hpp"
#include "verify/ball_system.hpp"
#include "verify/coordinates.hpp"

namespace dualgraph::verification {

class Orthant {
 public:
  /// The domain has only half-spaces, of which none holds everywhere, and fixed inputs. Returns
  /// nothing if those and the first layer do not determine all that the network sees of a point.
  static std::optional<Orthant> of(const Network& network, IntegerNetwork& integers,
                                   const Domain& domain);

  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  /// Gives `network` the inputs and the first layer as functions of the coordinates.
  void start(BallNetwork& network) const;

  /// Makes active neurons the coordinates as far as it can, so that the later layers have exact
  /// zeros in the others. Returns whether it changed any.
  bool prefer_active(SignView pattern);

 private:
  [[nodiscard]] std::size_t system_row(std::size_t candidate) const;
  [[nodiscard]] long size_of_pivot(std::size_t candidate, std::size_t axis) const;
  template <class IsAllowed>
  bool pivot_on_largest(std::size_t candidates, const IsAllowed& is_allowed);
  void pivot(std::size_t candidate, std::size_t axis);
  [[nodiscard]] Balls enclose_rows(std::size_t first, std::size_t count,
                                   const Integer& denominator) const;

  std::size_t width_ = 0;  ///< of the first layer
  std::size_t neurons_ = 0;
  /// The first layer and the half-spaces, which are the candidates, and then the inputs.
  std::vector<Form> rows_;
  std::vector<long> bits_;  ///< by candidate: of its largest coefficient at the start
  Integer determinant_ = 1;
  Integer layer_denominator_;
  Integer input_denominator_;
  std::vector<Axis> axes_;
  std::vector<long> axis_bits_;  ///< a coordinate is its candidate over 2 to this power
};

}  // namespace dualgraph::verification
