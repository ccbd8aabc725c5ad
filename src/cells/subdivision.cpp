#include "cells/subdivision.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "arrangement/bottlenecks.hpp"
#include "core/rounded_arithmetic.hpp"

namespace dualgraph {
namespace {

/// Finding edges takes time quadratic in the vertices, so linear programs are faster beyond this.
constexpr std::size_t most_vertices = 2048;

FacetSet face_of(std::size_t column, bool is_upper) {
  return FacetSet{1} << FacetPlanes::bit_of_face(column, is_upper);
}

/// The corners of the chart's box, and a direction for each coordinate that is unbounded.
Polytope whole_chart(const Chart& chart, VertexTable& table) {
  Polytope polytope;
  const auto add = [&](const HomogeneousPoint::Line& values, FacetSet facets) {
    HomogeneousPoint point{values, {}};
    std::ranges::transform(values, point.errors.begin(),
                           [](double value) { return value == 0 ? 0 : error_floor; });
    polytope.resize(polytope.size + 1);
    polytope.places[polytope.size - 1] = table.add(point);
    polytope.incidences[polytope.size - 1] = facets;
    polytope.facets |= facets;
  };
  std::size_t bounded = 0;  // a bit for each such column
  for (std::size_t column = 1; column < chart.columns(); ++column) {
    bounded |= std::size_t{chart.coordinates[column].is_bounded()} << column;
  }
  for (std::size_t uppers = 0; uppers <= bounded; ++uppers) {
    HomogeneousPoint::Line corner{1};
    FacetSet facets = 0;
    for (std::size_t column = 1; column < chart.columns(); ++column) {
      const bool is_upper = (uppers >> column & 1U) != 0;
      const lp::Bounds range = chart.coordinates[column].range;
      corner[column] = is_upper ? range.upper : range.lower;
      facets |= face_of(column, is_upper);
    }
    if ((uppers & ~bounded) == 0) {
      add(corner, facets);
    }
  }
  // The two faces of a bounded coordinate meet at infinity, which is then no facet.
  polytope.facets |= bounded == 0 ? FacetSet{1} << FacetPlanes::bit_of_infinity : 0;
  for (std::size_t column = 1; column < chart.columns(); ++column) {
    if (!chart.coordinates[column].is_bounded()) {
      HomogeneousPoint::Line direction{};
      direction[column] = 1;
      add(direction, polytope.facets & ~face_of(column, false));
    }
  }
  return polytope;
}

/// Sets `count` bits from `first` on to the highest of `bits`.
void write_bits(std::span<Word> signs, std::size_t first, std::size_t count, Word bits) {
  const Word mask = ~(~Word{0} >> count);
  const std::size_t shift = first % word_bits;
  Word* word = &signs[first / word_bits];
  word[0] = (word[0] & ~(mask >> shift)) | (bits & mask) >> shift;
  if (shift + count > word_bits) {
    word[1] = (word[1] & ~(mask << (word_bits - shift))) | (bits & mask) << (word_bits - shift);
  }
}

}  // namespace

Subdivision::Subdivision(const Network& network, const Chart& chart, Hyperplanes& hyperplanes,
                         bool keeps_vertices)
    : chart_(chart),
      neurons_(static_cast<PlaneId>(network.bits())),
      keeps_vertices_(keeps_vertices),
      repeats_last_neuron_(!network.layers().empty() && network.layers().back().is_many_way),
      planes_(network, chart, hyperplanes),
      table_(chart.columns()),
      screen_(chart.columns(), false),
      tie_screen_(screen_),
      signs_(table_, planes_),
      double_description_(table_, chart.dimension()),
      domain_(cut_out_domain()),
      domain_end_(table_.end()) {
  // The domain's half-spaces need not vanish at the origin, even if the neurons do.
  screen_ = Screen(chart.columns(), vanishes_at_origin(network, chart));
  if (domain_ && OriginTies::can_serve(network, chart)) {
    origin_ties_.emplace(network, chart);
    domain_->holds_origin = true;
  }
}

std::optional<Polytope> Subdivision::cut_out_domain() {
  Polytope domain = whole_chart(chart_, table_);
  const auto end = static_cast<PlaneId>(neurons_ + chart_.half_spaces.size());
  SignVector unused(words_for(end));
  Cut last;
  for (PlaneId plane = neurons_; plane < end; ++plane) {
    open_batch(domain, planes_.domain(), neurons_, plane, plane + 1, unused);
    const Position position = domain.open == 0 ? Position{} : locate(domain);
    if (position.reaches(false)) {
      if (!cut(domain, position, last)) {
        return std::nullopt;
      }
      planes_.at(last.bit) = plane;
      std::swap(domain, last.parts[1]);
    }
    domain.batch = domain.column = 0;
  }
  return domain;
}

Polytope* Subdivision::restart() {
  table_.truncate(domain_end_);
  return domain_ ? &(root_ = *domain_) : nullptr;
}

void Subdivision::open_batch(Polytope& polytope, const RoundedRows& rows, PlaneId first_row,
                             PlaneId first, PlaneId end, std::span<Word> signs) {
  constexpr std::size_t step = Screen::rows_at_once;
  if (batches_.size() == ++polytope.batch) {
    batches_.emplace_back();
  }
  Batch& batch = batches_[polytope.batch];
  batch.columns = 0;
  screen_.look_at(polytope, table_);
  while (first < end) {
    const std::size_t skipped = (first - first_row) % step;
    const std::size_t count = std::min<std::size_t>(step - skipped, end - first);
    const auto [positive, undecided] = screen_.sides(rows, first - first_row - skipped);
    write_bits(signs, first, count, Word{positive} << (word_bits - step + skipped));
    for (Word rest = Word{undecided} << (word_bits - step + skipped) & ~(~Word{0} >> count);
         rest != 0; rest ^= std::bit_floor(rest)) {
      const PlaneId plane = first + std::countl_zero(rest);
      if (batch.columns == Batch::most_columns) {
        end = plane;
        break;
      }
      batch.planes[batch.columns] = batch.multiple_of[batch.columns] = plane;
      batch.rows[batch.columns++] = rows.row(plane - first_row);
    }
    first += count;
  }
  batch.end = end;
  batch.keeps_coordinates = end != neurons_ || repeats_last_neuron_;
  batch.keeps_vertices = batch.keeps_coordinates || keeps_vertices_;
  polytope.may_have_contacts |= screen_.vertices() < polytope.size;
  polytope.column = polytope.open = 0;
  if (batch.columns > 0) {
    table_.evaluate(polytope, batch);
    double_description_.summarise(polytope, ~ColumnSet{0} >> (Batch::most_columns - batch.columns));
  }
}

std::size_t Subdivision::first_unconfirmed(Polytope& polytope, const Layer& layer,
                                           std::size_t first, const Comparisons& comparisons,
                                           SignView signs) {
  constexpr std::size_t step = Screen::rows_at_once;
  const bool has_origin = polytope.origin() < polytope.size;
  screen_.look_at(polytope, table_);
  polytope.may_have_contacts |= has_origin || screen_.vertices() < polytope.size;
  if (has_origin) {
    tie_screen_.look_at(polytope, table_, true);
  }
  for (std::size_t skipped = (first - layer.first_neuron) % step, start = first - skipped;
       start < layer.end_neuron(); start += step, skipped = 0) {
    const auto bits_in = [&](SignView all) {
      return static_cast<std::uint32_t>(bits_from(all, start) >> step);
    };
    const std::uint32_t wanted = ~std::uint32_t{0} >> skipped;
    const std::uint32_t implied = bits_in(comparisons.implied());
    std::uint32_t wrong = implied & (bits_in(comparisons.implied_signs()) ^ bits_in(signs));
    const std::uint32_t tied = has_origin ? bits_in(origin_ties_->zeros()) : 0;
    for (const auto& [screen, rows] : {std::pair{&screen_, wanted & ~implied & ~tied},
                                       {&tie_screen_, wanted & ~implied & tied}}) {
      if (rows != 0) {
        const auto [positive, undecided] =
            screen->sides(comparisons.rows(layer), start - layer.first_neuron, ~rows);
        wrong |= rows & (undecided | (positive ^ bits_in(signs)));
      }
    }
    if ((wrong & wanted) != 0) {
      return std::min(start + std::countl_zero(wrong & wanted), layer.end_neuron());
    }
  }
  return layer.end_neuron();
}

bool Subdivision::is_zero_at_origin(const Polytope& polytope) const {
  return polytope.holds_origin &&
         is_active(origin_ties_->zeros(), batch_of(polytope).planes[polytope.column]);
}

Position Subdivision::locate(Polytope& polytope) {
  Position position = Position::of(polytope);
  if (position.is_in_doubt) {
    if (const std::size_t origin = polytope.origin();
        origin < polytope.size && is_zero_at_origin(polytope)) {
      table_.set_value(polytope.places[origin], batch_of(polytope), polytope.column, {});
    }
    signs_.decide(polytope, batches_[polytope.batch]);
    position = Position::of(polytope);
  }
  polytope.may_have_contacts |= position.has_zeros;
  return position;
}

bool Subdivision::cut(const Polytope& polytope, const Position& position, Cut& cut) {
  cut.bit = std::countr_one(polytope.facets);
  if (cut.bit == FacetPlanes::most_facets || polytope.size > most_vertices) {
    return false;
  }
  double_description_.cut(polytope, batch_of(polytope), position, FacetSet{1} << cut.bit,
                          cut.parts);
  cut.table_end = table_.end();
  if (origin_ties_) {
    const FacetSet facet = FacetSet{1} << cut.bit;
    const bool is_through = is_zero_at_origin(polytope);
    const std::optional<bool> side = batch_of(polytope).rows[polytope.column][0].is_positive();
    for (const bool is_positive : {false, true}) {
      Polytope& part = cut.parts[is_positive ? 1 : 0];
      part.holds_origin = is_through || (polytope.holds_origin && side == is_positive);
      part.through_origin =
          part.holds_origin ? (polytope.through_origin & ~facet) | (is_through ? facet : 0) : 0;
    }
  }
  return true;
}

// The coordinate's direction is still a vertex, and the only one off its face. The negative part
// has the opposite direction.
void Subdivision::reflect(const Polytope& polytope, std::size_t column, Cut& cut) {
  cut.bit = FacetPlanes::bit_of_face(column, false);
  cut.parts[0] = cut.parts[1] = polytope;
  const auto off_face = std::ranges::find_if(
      polytope.incidences, [&](FacetSet facets) { return (facets & face_of(column, false)) == 0; });
  HomogeneousPoint opposite;
  opposite.values[column] = -1;
  opposite.errors[column] = error_floor;
  cut.parts[0].places[off_face - polytope.incidences.begin()] = table_.add(opposite);
  cut.table_end = table_.end();
}

// No error bound could show those zeros. The zero vector has the same values exactly, so it stands
// in for the vertex, which no later plane can cut off.
void Subdivision::zero_later_planes(Polytope& polytope, FacetSet facets, bool only_at_infinity) {
  for (std::size_t vertex = 0; vertex < polytope.size; ++vertex) {
    Place& place = polytope.places[vertex];
    if ((facets & ~polytope.incidences[vertex]) == 0 &&
        (!only_at_infinity || table_.point(place).is_at_infinity())) {
      place = table_.add({});
    }
  }
}

bool Subdivision::list_vertices(const Polytope& polytope, std::vector<Rounded>& coordinates) const {
  if (!batch_of(polytope).keeps_coordinates) {
    return false;
  }
  const bool is_box = chart_.is_bounded();
  for (const Place place : std::span(polytope.places).first(polytope.size)) {
    const auto [values, errors] = table_.point(place);
    const Rounded weight{values[0], errors[0]};
    if (!weight.is_proved_nonzero()) {
      return false;
    }
    for (std::size_t column = 1; column < chart_.columns(); ++column) {
      const Rounded coordinate{values[column], errors[column]};
      coordinates.push_back(is_box ? coordinate : coordinate * inverse_of(weight));
    }
  }
  return true;
}

std::optional<VertexIncidences> Subdivision::incidences(const Polytope& polytope) const {
  if (!keeps_vertices_ || !chart_.is_bounded()) {
    return std::nullopt;
  }
  return {{chart_.dimension(), std::span(polytope.incidences).first(polytope.size), polytope.facets,
           planes_.by_bit(), polytope.may_have_contacts}};
}

}  // namespace dualgraph
