#include "jobs/boundary/boundary_shapes.hpp"

#include <algorithm>
#include <cmath>

#include "jobs/geometry/detail_schema.hpp"
#include "jobs/geometry/exact_sum.hpp"

namespace dualgraph {
namespace {

/// Collective. The sum of all ranks' measures, rounded once. It is infinite if any of them is.
double total_measure(const Team& ranks, std::span<const double> measures) {
  Rational sum;
  bool is_infinite = false;
  for (const double measure : measures) {
    is_infinite |= std::isinf(measure);
    sum += is_infinite ? 0 : measure;
  }
  return ranks.any(is_infinite) ? lp::infinity : nearest_double(sum_over_ranks(ranks, sum));
}

}  // namespace

BoundaryShapes::BoundaryShapes(const Classifier& classifier, const Metric& metric,
                               Vertices vertices, MemoryBudget* budget)
    : inputs_(classifier.network().inputs()),
      metric_(metric),
      vertices_among_parts_(budget),
      measures_(budget) {
  if (vertices.of_parts) {
    parts_.emplace(classifier, metric, budget);
  }
  if (vertices.of_pieces) {
    // A domain that is one point has no pieces.
    const std::size_t dimension = std::max<std::size_t>(classifier.domain().dimension(), 1) - 1;
    const SharedFaces::Contents contents{.dimension = dimension, .has_points = true};
    pieces_.emplace(classifier.problem(), contents, budget);
  }
}

double BoundaryShapes::measure_of(Outline& part, PlaneId facet) {
  RegionPolytope& polytope = part.polytope();
  for (std::size_t vertex = 0; vertex < polytope.size(); ++vertex) {
    if (is_active(part.face_on(facet), vertex) && polytope.is_stand_in(vertex)) {
      return lp::infinity;
    }
  }
  return volumes_.of_facet(polytope, part.lattice(), facet, metric_);
}

void BoundaryShapes::add(Outline& part, std::span<const Piece> pieces, RegionId region) {
  if (parts_) {
    parts_->add(region, part);
  }
  for (const Piece& piece : pieces) {
    measures_.push_back(measure_of(part, piece.plane));
    if (parts_) {
      parts_->list_facet(part, piece.plane, vertices_among_parts_);
    }
    if (pieces_) {
      pieces_->add(part, piece.plane);
    }
  }
}

void BoundaryShapes::end_run() {
  if (pieces_) {
    pieces_->end_run();
  }
}

double BoundaryShapes::finish(const Team& ranks, const std::vector<Stretch>& stretches) {
  stretches_ = stretches;
  all_pieces_ = ranks.sum(measures_.size());
  if (parts_) {
    parts_->number_vertices(ranks);
    vertices_among_parts_.place(ranks, stretches);
  }
  if (pieces_) {
    pieces_->number(ranks, stretches);
  }
  return total_measure(ranks, measures_.items());
}

const SharedFaces* BoundaryShapes::stored_vertices() const {
  if (parts_) {
    return &parts_->faces();
  }
  return pieces_ ? &*pieces_ : nullptr;
}

const RaggedLists& BoundaryShapes::stored_lists() const {
  return parts_ ? vertices_among_parts_ : pieces_->level(0).in_cells;
}

void BoundaryShapes::lay_out(Schema& root) const {
  root.reserve("pieces/measure", NumberType::float64, {all_pieces_});
  if (stored_vertices() == nullptr) {
    return;
  }
  const std::uint64_t vertices = stored_vertices()->level(0).faces.total();
  root.reserve("vertices/points", NumberType::float64, {vertices, inputs_});
  lay_out_vertex_lists(root["pieces/vertices"], all_pieces_, {vertices, stored_lists().total()});
  if (parts_) {
    const std::uint64_t parts = parts_->faces().counts().back();
    lay_out_vertex_lists(root["parts/vertices"], parts, {vertices, parts_->vertex_lists().total()});
    root.reserve("parts/region", NumberType::uint64, {parts});
    root.reserve("parts/class", NumberType::int32, {parts});
    root.reserve("parts/volume", NumberType::float64, {parts});
  }
}

void BoundaryShapes::write(const StretchWriter& rows) const {
  rows.write("pieces/measure", stretches_, measures_.items());
  if (const SharedFaces* const vertices = stored_vertices()) {
    rows.write_points(*vertices, inputs_);
    rows.write_lists("pieces/vertices", stored_lists(), vertices->level(0).faces);
  }
  if (parts_) {
    const std::span<const Stretch> own = parts_->vertex_lists().stretches();
    rows.write_lists("parts/vertices", parts_->vertex_lists(), parts_->vertices());
    rows.write("parts/region", own, parts_->regions());
    rows.write("parts/class", own, parts_->classes());
    rows.write("parts/volume", own, parts_->volumes());
  }
}

Surface BoundaryShapes::surface(std::span<const std::int32_t> classes) const {
  return {pieces_->level(0).faces, pieces_->level(0).in_cells, pieces_->points(), classes};
}

}  // namespace dualgraph
