#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "jobs/geometry/part_table.hpp"
#include "jobs/graphs/loaded_regions.hpp"
#include "region/boundary/winning_parts.hpp"
#include "search/visitor.hpp"

namespace dualgraph {

/// What the cells of one region share.
struct RegionData {
  std::size_t degree;
  double volume;
  double inradius;
  double jacobian_norm;
  double spectral_norm;
};

/// The cells of this rank's regions.
struct MeshCells final : Visitor {
  MeshCells(const LoadedRegions& its_graph, Winner winner, SliceMetric its_choice)
      : graph(its_graph),
        choice(its_choice),
        metric(metric_of(graph.network(), graph.domain(), choice)),
        winning_parts(winner),
        parts(graph.problem(), metric) {}

  Next leaf(Region& region) override {
    const Measures measures = region.measures(choice);
    const std::vector<PlaneId> facets = region.facet_planes();
    const std::size_t degree =
        std::ranges::lower_bound(facets, region.planes().first_half_space()) - facets.begin();
    const RegionId id = graph.blocks().id_of(regions.size());
    regions.push_back({degree, *measures.volume, measures.inradius, measures.jacobian_norm,
                       measures.spectral_norm});
    winning_parts.enter(region);
    for (std::size_t leader = 0; leader < classes; ++leader) {
      if (RegionPolytope* part = winning_parts.part_of(leader)) {
        by_size[part->size()].push_back(parts.regions().size());
        parts.add(id, *part);
        add_faces();
      }
    }
    advance(1);
    return Next::proceed;
  }

  void add_faces() {
    if (is_solid) {
      for (const PlaneId facet : parts.lattice().facets()) {
        parts.list_facet(facet, faces);
      }
      first_faces.push_back(faces.size());
    }
  }

  [[nodiscard]] const RegionData& region_of(std::size_t cell) const {
    return regions[graph.blocks().slot_of(parts.regions()[cell])];
  }

  const LoadedRegions& graph;
  SliceMetric choice;
  Metric metric;
  WinningParts winning_parts;
  PartTable parts;
  std::size_t classes = classes_of(graph.network());
  bool is_solid = graph.domain().dimension() == 3;
  std::vector<RegionData> regions;
  std::map<std::size_t, std::vector<std::size_t>> by_size;
  RaggedLists faces;
  std::vector<std::size_t> first_faces{0};  ///< by cell, and then the end
  Advance advance = graph.watch_regions({"meshed", "regions"});
};

}  // namespace dualgraph
