// A region in plain rationals, to hold the measures against. It shares no code with them: linear
// programs go to the solver of `verify`, and volumes follow Lasserre's recursion.
#pragma once

#include <vector>

#include "core/exact.hpp"
#include "core/sign_vector.hpp"
#include "network/network.hpp"

namespace dualgraph::testing {

/// The constant, then the slopes.
using RationalRow = std::vector<Rational>;
using RationalRows = std::vector<RationalRow>;

RationalRow times(RationalRow row, const Rational& factor);
void add_multiple(RationalRow& sum, const Rational& factor, const RationalRow& row);

/// Of the slopes, to a hundred bits.
Rational length_of_slopes(const RationalRow& row);

class RationalRegion {
 public:
  RationalRegion(const Problem& problem, SignView pattern);

  // In all inputs. A neuron's row is positive inside the region.
  [[nodiscard]] const std::vector<RationalRow>& outputs() const { return outputs_; }
  [[nodiscard]] const RationalRow& neuron(std::size_t number) const { return neurons_[number]; }
  /// In the varying inputs. They are positive inside the region, and none is constant.
  [[nodiscard]] const RationalRows& constraints() const { return constraints_; }

  /// Whether no smaller set of `rows`, in all inputs, gives the region, and they do.
  [[nodiscard]] bool has_facets(const std::vector<RationalRow>& rows) const;
  [[nodiscard]] bool is_bounded() const;
  [[nodiscard]] bool holds_some_ball(const Rational& radius) const;
  /// Whether a function of all inputs is above the level somewhere in the region.
  [[nodiscard]] bool exceeds(RationalRow function, const Rational& level) const;
  /// Of a point, in all inputs, from the border. Negative outside.
  [[nodiscard]] Rational depth_of(const std::vector<double>& point) const;
  /// It must be bounded.
  [[nodiscard]] Rational volume() const;

 private:
  [[nodiscard]] RationalRow on_varying(const RationalRow& row) const;
  /// Adds their neurons, and returns the winners.
  std::vector<RationalRow> add_windows(const Extremum& extremum,
                                       const std::vector<RationalRow>& source, SignView pattern);
  void add_constraint(const RationalRow& row);

  const Domain& domain_;
  std::vector<RationalRow> outputs_;
  std::vector<RationalRow> neurons_;
  std::vector<RationalRow> constraints_;
};

}  // namespace dualgraph::testing
