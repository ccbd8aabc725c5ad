#include "jobs/geometry/detail_schema.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "dualgraph/error.hpp"
#include "region/region.hpp"

namespace dualgraph {
namespace {

void lay_out_measures(Schema& group, std::uint64_t regions, const Domain& domain) {
  group.reserve("bounded", NumberType::uint8, {regions});
  group.reserve("centre", NumberType::float64, {regions, domain.inputs()});
  for (const char* name : {"inradius", "jacobian_norm", "spectral_norm"}) {
    group.reserve(name, NumberType::float64, {regions});
  }
  if (has_volumes(domain)) {
    group.reserve("volume", NumberType::float64, {regions});
  }
}

void lay_out_half_spaces(Schema& group, std::uint64_t regions, std::uint64_t count,
                         std::size_t inputs) {
  group.reserve("A", NumberType::float64, {count, inputs});
  group.reserve("b", NumberType::float64, {count});
  group.reserve("neuron", NumberType::int32, {count});
  group.reserve("offsets", NumberType::uint64, {regions + 1});
}

}  // namespace

bool stores_vertices(const GraphHeader& header, const Domain& domain) {
  return header.has_geometry && !header.omits_vertices && has_vertices(domain);
}

void lay_out_vertex_lists(Schema& group, std::uint64_t lists, ListSizes sizes) {
  group.reserve("ids", needs_wide_ids(sizes.vertices) ? NumberType::uint64 : NumberType::uint32,
                {sizes.vertex_ids});
  group.reserve("offsets", NumberType::uint64, {lists + 1});
}

void lay_out_details(Schema& root, const Problem& problem, const GraphHeader& header,
                     ListSizes sizes) {
  const std::uint64_t regions = header.regions;
  const std::size_t inputs = problem.network.inputs();
  const std::size_t outputs = problem.network.outputs();
  if (header.has_measures) {
    lay_out_measures(root["regions"], regions, problem.domain);
  }
  if (header.has_geometry && !header.omits_maps) {
    root.reserve("regions/weights", NumberType::float64, {regions, outputs, inputs});
    root.reserve("regions/bias", NumberType::float64, {regions, outputs});
  }
  if (stores_vertices(header, problem.domain)) {
    root.reserve("vertices/points", NumberType::float64, {sizes.vertices, inputs});
    lay_out_vertex_lists(root["regions/vertices"], regions, sizes);
  }
  if (header.has_half_spaces) {
    lay_out_half_spaces(root["regions/half_spaces"], regions, sizes.half_spaces, inputs);
  }
}

// In an arrangement of many planes, the average cell has the faces of a cube, and there are as many
// vertices as cells. With many inputs a region reaches most faces of the box.
ListSizes typical_lists(const Problem& problem) {
  const Domain& domain = problem.domain;
  const std::size_t dimension = domain.dimension();
  ListSizes sizes{1, 0, std::min(problem.network.bits(), 2 * dimension)};
  if (has_volumes(domain)) {
    sizes.vertex_ids = std::uint64_t{1} << dimension;
  } else {
    for (const std::size_t input : domain.varying_inputs()) {
      sizes.half_spaces += (std::isfinite(domain.lower[input]) ? 1 : 0) +
                           (std::isfinite(domain.upper[input]) ? 1 : 0);
    }
  }
  return sizes;
}

double detail_bytes_per_region(const Problem& problem, GraphHeader header) {
  const auto bytes_with = [&](std::uint64_t regions, ListSizes lists) {
    Schema root;
    header.regions = regions;
    lay_out_details(root, problem, header, lists);
    return static_cast<double>(root.value_bytes());
  };
  return bytes_with(1, typical_lists(problem)) - bytes_with(0, {});
}

void check_details(const Job& job, const Problem& problem, const GraphHeader& header) {
  std::ignore = metric_of(problem.network, problem.domain, header.metric);
  if (header.metric != SliceMetric::slice && !header.has_measures) {
    throw InputError("`metric` needs `measures`; points and maps are in the slice's coordinates");
  }
  if (header.has_geometry && !header.omits_maps &&
      !fits_in_chart(problem.network, problem.network.inputs())) {
    throw InputError(
        "the network is too large for affine maps in all its inputs; take a `slice` instead");
  }
  if (header.has_half_spaces && !Region::can_find_facets(problem.network, problem.domain)) {
    Region(problem.network, problem.domain).prepare_facets();
  }
  if (header.has_geometry && !header.omits_vertices && has_volumes(problem.domain) &&
      !has_vertices(problem.domain)) {
    job.note("the domain is unbounded, so the geometry has no vertices; a `box` would give them");
  }
}

}  // namespace dualgraph
