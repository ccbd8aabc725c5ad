// The neighbour across a facet: the pattern at (a point inside the facet) + epsilon * (the outward
// normal). On the far side, each neuron that is zero all over the facet is a multiple of the
// facet's own function, and the sign of that multiple is its bit.
//
// The lowest of them that is not zero everywhere is the wall. A later neuron that vanishes there
// cannot have cut the cell, yet touches its closure, so only such neurons are tested.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>

#include "arrangement/pattern_beyond.hpp"
#include "arrangement/walls.hpp"
#include "enumeration/cell.hpp"
#include "lp/constraints.hpp"

namespace dualgraph {

class Crossing {
 public:
  enum class Arithmetic : std::uint8_t { rounded_first, exact_only };

  static constexpr std::size_t every_facet = std::numeric_limits<std::size_t>::max();

  /// A column in which a facet's function is not zero, and the way out of the cell along it.
  struct Normal {
    std::size_t column;
    int sign;
  };

  Crossing(const Network& network, const Chart& chart, Hyperplanes& hyperplanes,
           Arithmetic arithmetic = Arithmetic::rounded_first);

  /// The cell's side of a neuron, given what is left of the cell on either side. Every neuron that
  /// is decided must pass through here, since this records which ones touch the cell.
  Side classify(std::size_t neuron, lp::Proof inactive, lp::Proof active) {
    const bool touches = inactive == lp::Proof::no_interior || active == lp::Proof::no_interior;
    set_active(touching_, neuron, touches);
    if (touches) {
      vanishing_[neuron] = unknown_facets;
    }
    if (active != lp::Proof::has_interior) {
      return Side::inactive;
    }
    return inactive == lp::Proof::has_interior ? Side::both : Side::active;
  }

  /// The side of a neuron that is an implied tie. It then needs no `classify`.
  std::optional<Side> implied_side(std::size_t neuron) {
    const std::optional<bool> active = may_round_ ? here_.implied_sign(neuron) : std::nullopt;
    if (!active) {
      return std::nullopt;
    }
    return note_stable(neuron, *active ? Side::active : Side::inactive);
  }
  /// In place of `classify`, for a neuron that is known to have a strict sign on the cell's
  /// closure.
  Side note_stable(std::size_t neuron, Side side) {
    set_active(touching_, neuron, false);
    return side;
  }

  // A cell that knows the facets on which neurons vanish calls these two in place of `classify`.
  /// Marks this neuron and all later ones as vanishing on none.
  void clear_from(std::size_t neuron);
  /// `facet` is the neuron of a wall, or `every_facet`.
  void note_vanishing(std::size_t neuron, std::size_t facet) {
    set_active(touching_, neuron, true);
    vanishing_[neuron] = facet;
  }

  /// From this neuron on, neighbours that differ in one bit may be left out.
  void skip_flips_from(std::size_t neuron) { first_skipped_ = neuron; }

  /// Adds the later neighbours across the cell's walls for which `is_facet(index)`.
  template <class IsFacet>
  void add_neighbours(std::span<const Wall> walls, const IsFacet& is_facet, SignView signs,
                      Neighbours& found) {
    const bool only_flips = has_only_flips();
    const std::size_t end = only_flips ? first_skipped_ : end_of_wanted_neurons();
    for (std::size_t index = 0; index < walls.size() && walls[index].neuron < end; ++index) {
      // The last wall cut the cell that this one is half of.
      if ((walls[index].active && (only_flips || !has_touching_rival(walls[index].neuron))) ||
          (index + 1 < walls.size() && !is_facet(index))) {
        continue;
      }
      if (only_flips) {
        found.flips.push_back(static_cast<std::uint32_t>(walls[index].neuron));
      } else if (const SignView beyond = neighbour(walls[index].neuron, signs);
                 !walls[index].active || std::ranges::lexicographical_compare(signs, beyond)) {
        found.add(signs, beyond);
      }
    }
  }

  /// The neighbour across this wall's facet, which is valid until the next call.
  SignView neighbour(std::size_t wall, SignView signs);

  /// Whether a neuron that does not cut the cell may be zero on its closure.
  bool may_touch(std::size_t neuron) {
    return is_active(touching_, neuron) || (may_round_ && here_.implied_sign(neuron).has_value());
  }
  /// True if each facet is known to flip its wall alone.
  bool has_only_flips() { return !has_rivals_ && !has_any(touching_) && !has_implied(); }
  Normal outward_normal(Wall wall);
  /// Whether the neuron is a multiple of the facet's function.
  bool vanishes_on(std::size_t neuron, std::size_t facet, Normal normal);

  [[nodiscard]] const Chart& chart() const { return chart_; }
  /// The hyperplanes on this side of the facets, which follow the cell's signs.
  [[nodiscard]] Hyperplanes& hyperplanes() const { return here_; }
  [[nodiscard]] std::uint64_t exact_decisions() const { return exact_decisions_; }

 private:
  static constexpr std::size_t unknown_facets = every_facet - 1;

  static bool has_any(SignView bits) {
    return std::ranges::any_of(bits, [](Word word) { return word != 0; });
  }
  bool has_implied() {
    const Comparisons* comparisons = may_round_ ? here_.all_comparisons() : nullptr;
    return comparisons != nullptr && has_any(comparisons->implied());
  }
  [[nodiscard]] bool has_touching_rival(std::size_t wall) const;
  /// The bit beyond the facet of a neuron that vanishes on it, given the earlier layers' bits
  /// there.
  bool is_active_across(std::size_t neuron, Normal normal, SignView neighbour);
  bool is_active_along(Hyperplanes& hyperplanes, std::size_t neuron, Normal normal);
  [[nodiscard]] std::size_t end_of_wanted_neurons() const;
  Normal normal_of(std::size_t facet);

  const Network& network_;
  const Chart& chart_;
  Hyperplanes& here_;
  std::optional<Hyperplanes> across_;
  bool may_round_;
  bool has_rivals_;  ///< some layer is many-way
  std::size_t first_skipped_;
  SignVector touching_;  ///< neurons that do not cut, but may be zero on the cell's closure
  std::vector<std::size_t> vanishing_;  ///< by touching neuron: the facet on which it is zero
  std::vector<std::size_t> on_facet_;
  PatternBeyond beyond_;
  std::uint64_t exact_decisions_ = 0;
};

}  // namespace dualgraph
