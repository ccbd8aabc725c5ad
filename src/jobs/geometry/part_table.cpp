#include "jobs/geometry/part_table.hpp"

#include <algorithm>

namespace dualgraph {

PartTable::PartTable(const Problem& problem, const Metric& metric)
    : inputs_(problem.network.inputs()),
      metric_(metric),
      namer_(problem, classes_of(problem.network)),
      vertices_(namer_.words()) {}

void PartTable::add(RegionId region, RegionPolytope& part) {
  lattice_.assign(part);
  numbers_.resize(part.size());
  for (const std::uint32_t vertex : lattice_.vertices()) {
    numbers_[vertex] = vertices_.add(namer_.name_of(part, vertex));
    vertex_lists_.push_back(numbers_[vertex]);
    if (points_.size() < vertices_.size() * inputs_) {
      append_vertex(part.planes(), part.planes_at(vertex), points_);
    }
  }
  vertex_lists_.end_list();
  regions_.push_back(region);
  classes_.push_back(static_cast<std::int32_t>(part.planes().leader()));
  volumes_.push_back(volume_finder_.of(part, lattice_, metric_));
}

void PartTable::list_facet(PlaneId facet, RaggedLists& lists) const {
  for (const std::uint32_t vertex : lattice_.vertices_on(facet)) {
    lists.push_back(numbers_[vertex]);
  }
  lists.end_list();
}

void PartTable::number_vertices(const Team& ranks) {
  vertex_lists_.place(ranks);
  vertices_.number(ranks, vertex_lists_);
}

PartTable::OwnPoints PartTable::own_points() const {
  OwnPoints own;
  for (std::size_t part = 0; part < vertex_lists_.size(); ++part) {
    vertices_.for_each_new(vertex_lists_, part, [&](std::uint32_t vertex) {
      own.rows.first = vertices_.id_of(vertex) - own.rows.count++;
      std::copy_n(&points_[vertex * inputs_], inputs_, std::back_inserter(own.coordinates));
    });
  }
  return own;
}

}  // namespace dualgraph
