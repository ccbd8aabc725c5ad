#include "jobs/boundary/boundary_shapes.hpp"

#include <algorithm>
#include <cmath>

#include "jobs/geometry/detail_schema.hpp"
#include "jobs/geometry/list_rows.hpp"
#include "parallel/delivery.hpp"
#include "results/format.hpp"

namespace dualgraph {
namespace {

/// A few doubles with the same exact sum as many that are not negative, or else infinity.
std::vector<double> distilled(std::span<const double> terms) {
  Rational rest;
  for (const double term : terms) {
    if (std::isinf(term)) {
      return {term};
    }
    rest += term;
  }
  std::vector<double> parts;
  while (rest != 0 && (parts.empty() || std::isfinite(parts.back()))) {
    parts.push_back(nearest_double(rest));
    rest -= std::isfinite(parts.back()) ? parts.back() : 0;
  }
  return parts;
}

/// It is rounded only once, so it does not depend on how the terms are shared out.
double sum_over_ranks(const Team& ranks, std::span<const double> terms) {
  const std::vector<double> parts = distilled(ranks.concatenate<double>(distilled(terms)).items);
  return parts.empty() ? 0 : parts.front();
}

}  // namespace

BoundaryShapes::BoundaryShapes(const Team& ranks, const Problem& problem, SliceMetric metric)
    : ranks_(ranks),
      problem_(problem),
      choice_(metric),
      metric_(metric_of(problem.network, problem.domain, metric)) {
  if (has_vertices(problem.domain)) {
    parts_.emplace(problem, metric_);
  }
}

void BoundaryShapes::add(RegionId id, Region& region, const RegionDecisions& decisions,
                         WinningParts& parts) {
  if (!parts_) {
    for (const BoundaryPiece& piece : decisions.pieces) {
      measures_.push_back(parts.measure_of(region, piece, metric_));
    }
    return;
  }
  auto piece = decisions.pieces.begin();
  for (const std::int32_t winner : decisions.winners) {
    RegionPolytope* const part = parts.part_of(winner);
    assert(part != nullptr);
    parts_->add(id, *part);
    for (; piece != decisions.pieces.end() && piece->lower_class == winner; ++piece) {
      const PlaneId facet = WinningParts::plane_of(region.planes(), *piece);
      parts_->list_facet(facet, piece_vertices_);
      measures_.push_back(parts_->measure_facet(*part, facet));
    }
  }
}

double BoundaryShapes::finish() {
  all_pieces_ = ranks_.sum(measures_.size());
  if (parts_) {
    all_parts_ = ranks_.sum(parts_->regions().size());
    parts_->number_vertices(ranks_);
    piece_vertices_.place(ranks_);
  }
  return sum_over_ranks(ranks_, measures_);
}

void BoundaryShapes::lay_out(Schema& root) const {
  mark_metric(root, problem_.network, choice_);
  root.reserve("pieces/measure", NumberType::float64, {all_pieces_});
  if (!parts_) {
    return;
  }
  const std::uint64_t vertices = parts_->vertices().total();
  root.reserve("vertices/points", NumberType::float64, {vertices, problem_.network.inputs()});
  lay_out_vertex_lists(root["pieces/vertices"], all_pieces_, {vertices, piece_vertices_.total()});
  lay_out_vertex_lists(root["parts/vertices"], all_parts_,
                       {vertices, parts_->vertex_lists().total()});
  root.reserve("parts/region", NumberType::uint64, {all_parts_});
  root.reserve("parts/class", NumberType::int32, {all_parts_});
  root.reserve("parts/volume", NumberType::float64, {all_parts_});
}

void BoundaryShapes::write_lists(ResultWriter& writer, const std::string& group,
                                 const RaggedLists& lists, std::uint64_t all_lists) const {
  ListRows rows;
  std::vector<std::uint64_t> ids;
  ranks_.together([&] {
    if (all_lists == 0 && ranks_.is_root()) {
      rows.add_none();
    }
    for (std::size_t index = 0; index < lists.size(); ++index) {
      rows.add(lists, index, lists.stretches().front().rows.first + index);
      for (const std::uint32_t vertex : lists[index]) {
        ids.push_back(parts_->vertices().id_of(vertex));
      }
    }
  });
  rows.write_offsets(writer, group);
  writer.write(group + "/ids", rows.items(), ids);
}

void BoundaryShapes::write(ResultWriter& writer) const {
  writer.write("pieces/measure", place_rows(ranks_, measures_.size()), measures_);
  if (!parts_) {
    return;
  }
  const PartTable::OwnPoints points = ranks_.together([&] { return parts_->own_points(); });
  writer.write("vertices/points", points.rows, points.coordinates);
  write_lists(writer, "pieces/vertices", piece_vertices_, all_pieces_);
  write_lists(writer, "parts/vertices", parts_->vertex_lists(), all_parts_);
  const RowRange own = parts_->vertex_lists().stretches().front().rows;
  writer.write("parts/region", own, parts_->regions());
  writer.write("parts/class", own, parts_->classes());
  writer.write("parts/volume", own, parts_->volumes());
}

}  // namespace dualgraph
