#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "arrangement/walls.hpp"
#include "region/polytope/input_planes.hpp"

namespace dualgraph {

struct Facet {
  static constexpr std::int32_t of_domain = -1;

  HalfSpace half_space;             ///< in all inputs
  std::int32_t neuron = of_domain;  ///< the lowest whose hyperplane holds it
};

/// A callback for progress: the number of constraints tested so far, and a bound on their total.
using CountTests = std::function<void(std::size_t, std::size_t)>;

/// Says whether the lower or the upper face of the box along an axis is a facet, if it can.
using IsBoxFacet = std::function<std::optional<bool>(std::size_t axis, bool is_upper)>;

/// The planes of the region's irredundant half-spaces, ascending. `neuron_facets` are the walls of
/// its cell that are facets, and are not counted among the tests.
std::vector<PlaneId> facet_planes_of(InputPlanes& planes, std::span<const Wall> neuron_facets,
                                     const CountTests& count_tests, const IsBoxFacet& is_box_facet);

/// How the half-space of a neuron is computed.
enum class Rounding : std::uint8_t {
  once,     ///< in integers
  bounded,  ///< by `accurate_row` where that can
};

Facet facet_on(InputPlanes& planes, PlaneId plane, Rounding rounding);

}  // namespace dualgraph
