// Random networks of one architecture, and points on their decision boundaries, for the study of
// expressive power that voronoi.hpp cites.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "dualgraph/topology_jobs.hpp"
#include "network/domain.hpp"
#include "network/network.hpp"
#include "topology/diagram.hpp"

namespace dualgraph {

inline constexpr std::array<std::string_view, 2> boundary_names{"voronoi", "exact"};

/// Throws InputError, naming the option.
void check_sampling(const Sampling& sampling);

struct NetworkSample {
  std::vector<double> parameters;  ///< W1 (row-major), b1, W2, b2, ...
  bool has_boundary = false;
  std::vector<PlanePoint> points;
  Diagram h0;
  Diagram h1;

  // Only of an exact boundary in the plane.
  std::vector<PlanePoint> polylines;  ///< each followed by a point that is NaN
  std::int32_t components = 0;
  std::int32_t loops = 0;

  std::vector<std::int32_t> betti;  ///< only with 3 or 4 inputs
};

/// The weights and biases of one sample. They do not depend on which other samples are made.
std::vector<double> parameters_of(const Sampling& sampling, std::size_t index);
Network network_with(const Sampling& sampling, std::span<const double> parameters);

/// One sample with its Voronoi boundary. Its diagrams are left empty.
NetworkSample sample_voronoi(const Sampling& sampling, std::size_t index);

}  // namespace dualgraph
