// Coordinates for the domain, chosen in exact arithmetic so that every cell lies in an orthant.
//
// A bounded input becomes its distance from a bound, scaled to [0, 1] if it has two. Unbounded
// inputs are replaced by the first independent half-spaces and first-layer neurons, and whatever
// the network cannot see is dropped: 196 free inputs into 11 neurons leave 11 coordinates. In an
// orthant, "this cell is empty" has a certificate of inequalities alone, which rounding cannot
// spoil.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "arrangement/exact_maps.hpp"
#include "lp/standard_form.hpp"
#include "network/domain.hpp"
#include "network/network.hpp"

namespace dualgraph {

struct Coordinate {
  static constexpr std::size_t no_neuron = std::numeric_limits<std::size_t>::max();

  /// The coordinate is a positive multiple of this neuron. With no neuron, it is never negative.
  std::size_t neuron = no_neuron;
  /// Once it is given the sign of its neuron. Only a centred chart has other ends than 0, 1 and
  /// none.
  lp::Bounds range{0, lp::infinity};
  /// A free variable is split in two: its positive part, and in the next column its negative part.
  bool is_negative_part = false;
  /// Its place among the inputs that are not fixed, unless a neuron or a half-space has replaced
  /// it.
  std::optional<std::size_t> axis = std::nullopt;

  [[nodiscard]] bool is_bounded() const { return range.upper < lp::infinity; }
};

struct Chart {
  /// By column of a row. Column 0 holds the constant, and its entry here means nothing.
  std::vector<Coordinate> coordinates;
  /// The ends of their ranges again, as padded rows with 1 for the constant.
  std::vector<double> lower_corner{1};
  std::vector<double> upper_corner{1};
  /// By neuron: the column of the coordinate that it is, or 0.
  std::vector<std::size_t> column_of;
  /// The rest of the domain: where these are all at least 0.
  ExactRows half_spaces;
  /// By node: the affine functions of the input from which the hidden layers are computed.
  std::map<std::size_t, ExactRows> roots;
  /// By layer: the further nodes to compute, in order, to get its pre-activations.
  std::vector<std::vector<std::size_t>> steps;

  [[nodiscard]] std::size_t columns() const { return coordinates.size(); }
  [[nodiscard]] std::size_t dimension() const { return columns() - 1; }
  /// The range of each coordinate, once it is given the sign of its neuron.
  [[nodiscard]] std::vector<lp::Bounds> bounds() const;
  /// Once all the coordinates are there.
  void set_corners();
  /// Whether it is a box.
  [[nodiscard]] bool is_bounded() const {
    return std::ranges::all_of(std::span(coordinates).subspan(1), &Coordinate::is_bounded);
  }
};

/// Whether its affine maps in that many inputs fit in memory. If not, making a chart throws
/// InputError.
bool fits_in_chart(const Network& network, std::size_t varying);

Chart make_chart(const Network& network, const Domain& domain);
/// Whether that replaces free inputs by elimination in integers, which is slow if they are many.
bool needs_elimination(const Network& network, const Domain& domain);

/// The same chart without its box, if its one root is the first layer, whose neurons are
/// independent or constant.
Chart chart_of_neurons(const Chart& box);

/// The same, but an input with bounds on both sides of 0 stays as it is. Regions near the origin of
/// a huge box then lose no digits. These cells lie in no orthant, so no linear program can use it.
Chart make_centred_chart(const Network& network, const Domain& domain);

/// The inputs that are not fixed, in order and as they are. These coordinates lie in no orthant
/// and ignore the box, so they serve `Hyperplanes` but no cell.
Chart make_input_chart(const Network& network, const Domain& domain);

}  // namespace dualgraph
