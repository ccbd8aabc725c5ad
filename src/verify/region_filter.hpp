// Proves what it can about a region in ball arithmetic, in either of two systems of coordinates:
// the box's own, and an `Orthant`. Where a box has many more inputs than the first layer has
// neurons, the orthant leaves it out. A redundant neuron is then still redundant, and a point
// counts once it has a preimage in the box.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "verify/ball_network.hpp"
#include "verify/ball_system.hpp"
#include "verify/coordinates.hpp"
#include "verify/orthant.hpp"
#include "verify/preimage.hpp"

namespace dualgraph::verification {

class RegionFilter {
 public:
  /// The network has a hidden layer, and must outlive this.
  RegionFilter(const Network& network, const Domain& domain, const Coordinates& coordinates);

  /// Adds to the findings.
  void examine(SignView pattern, Findings& findings);
  /// Tries again with the neurons' exact forms in the coordinates, since radii grow with depth.
  void examine(SignView pattern, std::span<const Form* const> forms, Findings& findings);

  /// True only if the neuron is zero everywhere.
  [[nodiscard]] bool always_vanishes(std::size_t neuron) const { return always_vanishes_[neuron]; }
  /// True only if the half-spaces, and the neurons that do not vanish, hold strictly at the inputs.
  bool has_signs_at(std::span<const double> point, SignView pattern,
                    const std::vector<bool>& vanishes);

 private:
  struct View {
    BallNetwork network;
    std::vector<Axis> axes;
    BallSystem system = {};

    void load(SignView pattern, Findings& findings);
    void settle(double margin);
  };

  void add_box(const Domain& domain, const Coordinates& coordinates);
  void add_orthant(const Domain& domain);
  void add_preimage();
  void examine_by_preimages(SignView pattern, Findings& findings);
  void examine_in_orthant(SignView pattern, Findings& findings);

  const Network& network_;
  std::optional<View> in_box_;
  std::optional<View> in_orthant_;
  std::optional<Orthant> orthant_;
  std::optional<Domain> orthant_domain_;  ///< until the orthant is made
  std::size_t regions_before_orthant_ = 0;
  std::optional<Preimage> preimage_;  ///< if the orthant leaves out the box
  std::vector<double> axis_scales_;   ///< then each coordinate's neuron, as a multiple of it
  BallNetwork at_point_;
  std::vector<bool> always_vanishes_;
  Balls rounded_;
};

}  // namespace dualgraph::verification
