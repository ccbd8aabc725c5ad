#include "jobs/expressivity/sample.hpp"

#include <algorithm>
#include <limits>

#include "jobs/boundary/boundary.hpp"
#include "topology/polylines.hpp"

namespace dualgraph {
namespace {

/// The polylines have the positive class on their left. A random network's output is not zero at a
/// vertex of a region, so they do not branch.
std::vector<Polyline> polylines_of(const Datasets& boundary) {
  const auto coordinates = boundary["vertices/points"].read<double>();
  std::vector<PlanePoint> points;
  for (std::size_t at = 0; at < coordinates.size(); at += 2) {
    points.push_back({coordinates[at], coordinates[at + 1]});
  }
  const auto ends = boundary["pieces/vertices/ids"].read<std::uint64_t>();
  std::vector<Arrow> arrows;
  for (std::size_t at = 0; at < ends.size(); at += 2) {
    arrows.push_back({ends[at + 1], ends[at]});
  }
  return join_arrows(points, arrows);
}

void add_polylines(std::span<const Polyline> lines, std::size_t points, NetworkSample& sample) {
  constexpr double gap = std::numeric_limits<double>::quiet_NaN();
  sample.points = sample_evenly(lines, points);
  for (const Polyline& line : lines) {
    std::ranges::copy(line.corners, std::back_inserter(sample.polylines));
    sample.polylines.push_back({gap, gap});
    ++sample.components;
    sample.loops += line.is_loop ? 1 : 0;
  }
}

}  // namespace

NetworkSample sample_boundary(const Job& job, const Sampling& sampling, std::size_t index) {
  if (sampling.boundary == BoundaryKind::voronoi) {
    return sample_voronoi(sampling, index);
  }
  NetworkSample sample;
  sample.parameters = parameters_of(sampling, index);
  const bool is_planar = sampling.is_planar();
  // `check_sampling` has limited the size, so no sample needs an estimate of its own.
  const BoundaryResult found = trace_boundary(
      job.alone(), {network_with(sampling, sample.parameters), sampling.box},
      {.betti = !is_planar, .count_only = !is_planar, .force = true}, ClassBetti::skipped);
  sample.has_boundary = found.pieces.value().count > 0;
  if (is_planar) {
    add_polylines(polylines_of(found.datasets), sampling.points, sample);
  } else {
    const BettiNumbers& betti = found.topology.value().betti;
    sample.betti.assign(betti.begin(), betti.end());
  }
  return sample;
}

}  // namespace dualgraph
