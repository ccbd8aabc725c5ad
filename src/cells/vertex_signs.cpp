#include "cells/vertex_signs.hpp"

#include <bit>
#include <cmath>

namespace dualgraph {

void VertexSigns::record(std::size_t vertex, int sign) {
  const ColumnSet column = ColumnSet{1} << polytope_->column;
  polytope_->signs[vertex] &=
      ~((sign <= 0 ? positive_in(column) : 0) | (sign >= 0 ? negative_in(column) : 0));
}

void VertexSigns::record_zero(std::size_t vertex) {
  table_.set_value(polytope_->places[vertex], *batch_, polytope_->column, {});
  record(vertex, 0);
}

bool VertexSigns::decide_if_below_gap(std::size_t vertex) {
  if (!planes_.is_below_gap(value_at(vertex), plane_, polytope_->incidences[vertex])) {
    return false;
  }
  record_zero(vertex);
  return was_proved_by_gap_ = true;
}

bool VertexSigns::decide_as_known(std::size_t vertex) {
  const Rounded value = value_at(vertex);
  if (value.is_exact_zero() || (polytope_->incidences[vertex] & same_plane_) != 0) {
    record_zero(vertex);
    return true;
  }
  // Another cell with this vertex may have improved it already.
  if (std::abs(value.value) > VertexTable::clearance * value.error) {
    record(vertex, value.value > 0 ? 1 : -1);
    return true;
  }
  return was_proved_by_gap_ && !value.is_proved_nonzero() && decide_if_below_gap(vertex);
}

bool VertexSigns::decide_afresh(std::size_t vertex) {
  if (const auto point = planes_.solve(polytope_->incidences[vertex])) {
    table_.improve(polytope_->places[vertex], *batch_, *point);
  }
  if (const Rounded value = value_at(vertex); value.is_proved_nonzero()) {
    record(vertex, value.value > 0 ? 1 : -1);
    return true;
  }
  was_proved_by_gap_ = false;
  return decide_if_below_gap(vertex);
}

/// If a plane is zero at several vertices, it mostly holds the smallest face that has them all.
bool VertexSigns::decide_as_one_face() {
  const Signs either = either_in(ColumnSet{1} << polytope_->column);
  FacetSet face = polytope_->facets;
  for (std::size_t vertex = 0; vertex < polytope_->size; ++vertex) {
    if (std::popcount(polytope_->signs[vertex] & either) != 1) {
      face &= polytope_->incidences[vertex];
    }
  }
  was_proved_by_face_ = planes_.holds_face(plane_, face);
  if (!was_proved_by_face_) {
    return false;
  }
  if (std::has_single_bit(face)) {
    batch_->multiple_of[polytope_->column] = planes_.at(std::countr_zero(face));
  }
  for (const std::size_t vertex : doubted_) {
    record_zero(vertex);
  }
  return true;
}

void VertexSigns::decide(Polytope& polytope, Batch& batch) {
  polytope_ = &polytope;
  batch_ = &batch;
  plane_ = batch.planes[polytope.column];
  const PlaneId known_multiple = batch.multiple_of[polytope.column];
  same_plane_ = known_multiple == plane_ ? 0 : planes_.find(known_multiple, polytope.facets);

  const Signs either = either_in(ColumnSet{1} << polytope.column);
  doubted_.clear();
  for (std::size_t vertex = 0; vertex < polytope.size; ++vertex) {
    if ((polytope.signs[vertex] & either) == either && !decide_as_known(vertex)) {
      doubted_.push_back(vertex);
    }
  }
  const bool tries_face_first = was_proved_by_face_ && doubted_.size() > 1;
  if (tries_face_first && decide_as_one_face()) {
    return;
  }
  std::erase_if(doubted_, [this](std::size_t vertex) { return decide_afresh(vertex); });
  if (!tries_face_first && doubted_.size() > 1 && decide_as_one_face()) {
    return;
  }
  for (const std::size_t vertex : doubted_) {
    const auto [sign, value] = planes_.value_at_vertex(plane_, polytope.incidences[vertex]);
    table_.set_value(polytope.places[vertex], batch, polytope.column, value);
    record(vertex, sign);
  }
}

}  // namespace dualgraph
