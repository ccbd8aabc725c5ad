#include "cells/vertex_cell.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <utility>

namespace dualgraph {
namespace {

/// Finding edges takes time quadratic in the vertices, so linear programs are faster beyond this.
constexpr std::size_t most_vertices = 2048;
constexpr std::size_t no_owner = std::numeric_limits<std::size_t>::max();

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

VertexCell::VertexCell(const Network& network, const Domain& domain, Chart chart,
                       bool keeps_vertices)
    : network_(network),
      layers_(network.layers()),
      bottlenecks_(find_bottlenecks(network)),
      neurons_(network.neurons()),
      keeps_vertices_(keeps_vertices),
      fallback_(network, std::move(chart)),
      chart_(make_centred_chart(network, domain)),
      hyperplanes_(network, chart_),
      crossing_(network, chart_, hyperplanes_),
      planes_(network, chart_, hyperplanes_),
      table_(chart_.columns()),
      screen_(chart_.columns(), vanishes_at_origin(network, chart_)),
      signs_(table_, planes_),
      double_description_(table_, chart_.dimension()),
      domain_(whole_chart(chart_, table_)),
      has_domain_(cut_out_domain()),
      root_(domain_) {
  owners_.fill(no_owner);
  forks_.push_back(std::make_unique<Fork>());
  move_to_top();
}

bool VertexCell::cut_out_domain() {
  const auto end = static_cast<PlaneId>(neurons_ + chart_.half_spaces.size());
  SignVector unused(words_for(end));
  Screen screen(chart_.columns(), false);
  Fork fork;
  for (auto plane = static_cast<PlaneId>(neurons_); plane < end; ++plane) {
    open_batch(domain_, screen, planes_.domain(), static_cast<PlaneId>(neurons_), plane, plane + 1, unused);
    const Position position = domain_.open == 0 ? Position{} : locate(domain_);
    if (position.reaches(false)) {
      if (!cut(domain_, position, fork)) {
        return false;
      }
      planes_.at(fork.bit) = plane;
      std::swap(domain_, fork.parts[1]);
    }
    domain_.batch = domain_.column = 0;
  }
  domain_end_ = table_.end();
  return true;
}

void VertexCell::move_to_top() {
  if (walls_.empty()) {
    current_ = has_domain_ ? &root_ : nullptr;
  } else {
    Fork& fork = *forks_[walls_.size() - 1];
    current_ = fork.has_parts ? &fork.parts[walls_.back().active ? 1 : 0] : nullptr;
  }
}

void VertexCell::enter_layer(std::size_t layer, SignView signs) {
  hyperplanes_.follow(signs);
  fallback_.hyperplanes().follow(signs);
  planes_.enter_layer(layer);
  if (layer == 0) {
    root_ = domain_;
    table_.truncate(domain_end_);
    crossing_.clear_from(0);
  } else if (current_ != nullptr && bottlenecks_[layer - 1].exists) {
    silence_vertices(layer - 1, signs);
  }
}

/// The facets of all the neurons of a layer that pass anything on, if each of them is a facet.
std::optional<FacetSet> VertexCell::facets_of_output(const Layer& layer, SignView signs) {
  const auto& slopes = std::get<Rectifier>(network_.nodes()[layer.node].operation).slopes;
  FacetSet found = 0;
  for (std::size_t neuron = layer.first_neuron; neuron < layer.end_neuron(); ++neuron) {
    if (is_active(signs, neuron) || slopes[neuron - layer.first_neuron] != 0) {
      const FacetSet facet = planes_.find(static_cast<PlaneId>(neuron), current_->facets);
      if (facet == 0) {
        return std::nullopt;
      }
      found |= facet;
    }
  }
  return found;
}

/// Every later neuron is zero at a vertex where a bottleneck puts out nothing and no bias counts.
/// No error bound could show that. The zero vector has the same values, exactly, so it stands in.
void VertexCell::silence_vertices(std::size_t layer, SignView signs) {
  const bool needs_infinity = bottlenecks_[layer].has_later_biases;
  const auto facets = needs_infinity && chart_.is_bounded() ? std::nullopt : facets_of_output(layers_[layer], signs);
  for (std::size_t vertex = 0; facets && vertex < current_->size; ++vertex) {
    Place& place = current_->places[vertex];
    if ((*facets & ~current_->incidences[vertex]) == 0 &&
        (!needs_infinity || table_.point(place).is_at_infinity())) {
      place = table_.add({});
    }
  }
}

/// Starts the next batch at the plane `first`. It goes on to `end`, or until its columns run out.
/// Row 0 is the plane `first_row`. The planes that get no column have their bits set in `signs`.
void VertexCell::open_batch(Polytope& polytope, Screen& screen, const RoundedRows& rows, PlaneId first_row,
                            PlaneId first, PlaneId end, std::span<Word> signs) {
  constexpr std::size_t step = Screen::rows_at_once;
  if (batches_.size() == ++polytope.batch) {
    batches_.emplace_back();
  }
  Batch& batch = batches_[polytope.batch];
  batch.columns = 0;
  screen.look_at(polytope, table_);
  while (first < end) {
    const std::size_t skipped = (first - first_row) % step;
    const std::size_t count = std::min<std::size_t>(step - skipped, end - first);
    const auto [positive, undecided] = screen.sides(rows, first - first_row - skipped);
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
  batch.keeps_coordinates = end != neurons_ || keeps_vertices_;
  polytope.column = polytope.open = 0;
  if (batch.columns > 0) {
    table_.evaluate(polytope, batch);
    double_description_.summarise(polytope, ~ColumnSet{0} >> (Batch::most_columns - batch.columns));
  }
}

std::size_t VertexCell::settle(std::size_t neuron, std::span<Word> signs) {
  if (current_ == nullptr || chart_.column_of[neuron] != 0) {
    return neuron;
  }
  Polytope& polytope = *current_;
  if (neuron >= batches_[polytope.batch].end) {
    const std::size_t layer = hyperplanes_.layer_of(neuron);
    // A neuron that is a coordinate moves a vertex, so a batch stops before it.
    std::size_t end = layer == 0 ? neuron : layers_[layer].end_neuron();
    while (end < layers_[layer].end_neuron() && chart_.column_of[end] == 0) {
      ++end;
    }
    open_batch(polytope, screen_, hyperplanes_.rounded_layer(layer),
               static_cast<PlaneId>(layers_[layer].first_neuron), static_cast<PlaneId>(neuron),
               static_cast<PlaneId>(end), signs);
  }
  const Batch& batch = batches_[polytope.batch];
  for (; polytope.column < batch.columns; ++polytope.column) {
    if ((polytope.open >> polytope.column & 1U) != 0) {
      return batch.planes[polytope.column];
    }
    set_active(signs, batch.planes[polytope.column],
               (polytope.positive >> polytope.column & 1U) != 0);
  }
  return batch.end;
}

Position VertexCell::locate(Polytope& polytope) {
  if (const Position position = Position::of(polytope); !position.is_in_doubt) {
    return position;
  }
  signs_.decide(polytope, batches_[polytope.batch]);
  return Position::of(polytope);
}

bool VertexCell::cut(const Polytope& polytope, const Position& position, Fork& fork) {
  fork.bit = std::countr_one(polytope.facets);
  if (fork.bit == FacetPlanes::most_facets || polytope.size > most_vertices) {
    return false;
  }
  double_description_.cut(polytope, batches_[polytope.batch], position, FacetSet{1} << fork.bit,
                          fork.parts);
  return true;
}

/// No earlier plane depends on the coordinate, so its direction is still a vertex, and the only one
/// off its face. The cell's other half has the opposite direction.
void VertexCell::reflect(const Polytope& polytope, std::size_t column, Fork& fork) {
  fork.bit = FacetPlanes::bit_of_face(column, false);
  fork.parts[0] = fork.parts[1] = polytope;
  const auto off_face = std::ranges::find(polytope.incidences, 0, [&](FacetSet facets) {
    return facets & face_of(column, false);
  });
  HomogeneousPoint opposite;
  opposite.values[column] = -1;
  opposite.errors[column] = error_floor;
  fork.parts[0].places[off_face - polytope.incidences.begin()] = table_.add(opposite);
}

/// The zeros of a neuron that does not cut make a face. That is a facet if it lies in no other.
void VertexCell::note_zeros(const Polytope& polytope, std::size_t neuron) {
  FacetSet face = polytope.facets;
  for (std::size_t vertex = 0; vertex < polytope.size; ++vertex) {
    if ((polytope.signs[vertex] & either_in(ColumnSet{1} << polytope.column)) == 0) {
      face &= polytope.incidences[vertex];
    }
  }
  if (face == 0) {
    crossing_.note_vanishing(neuron, Crossing::every_facet);
  } else if (const std::size_t wall = owners_[std::countr_zero(face)];
             std::has_single_bit(face) && wall != no_owner) {
    crossing_.note_vanishing(neuron, walls_[wall].neuron);
  }
}

Side VertexCell::side(std::size_t neuron) {
  Fork& fork = *forks_[walls_.size()];
  fork.has_parts = current_ != nullptr;
  if (current_ == nullptr) {
    fallback_.follow(walls_);
    return crossing_.classify(neuron, fallback_.test({neuron, false}),
                              fallback_.test({neuron, true}));
  }
  if (const std::size_t column = chart_.column_of[neuron]; column != 0) {
    reflect(*current_, column, fork);
  } else {
    assert(batches_[current_->batch].planes[current_->column] == neuron);
    const Position position = locate(*current_);
    if (!position.reaches(false) || !position.reaches(true)) {
      if (position.has_zeros) {
        note_zeros(*current_, neuron);
      }
      ++current_->column;
      return position.reaches(true) ? Side::active : Side::inactive;
    }
    fork.has_parts = cut(*current_, position, fork);
  }
  fork.table_end = table_.end();
  return Side::both;
}

void VertexCell::push(std::size_t neuron, bool active) {
  Fork& fork = *forks_[walls_.size()];
  if (fork.has_parts) {
    table_.truncate(fork.table_end);
    fork.earlier_owner = std::exchange(owners_[fork.bit], walls_.size());
    fork.earlier_plane = std::exchange(planes_.at(fork.bit), static_cast<PlaneId>(neuron));
  }
  if (chart_.column_of[neuron] != 0) {
    planes_.orient(chart_.column_of[neuron], active);
  }
  crossing_.clear_from(neuron);
  walls_.push_back({neuron, active});
  if (forks_.size() == walls_.size()) {
    forks_.push_back(std::make_unique<Fork>());
  }
  move_to_top();
}

void VertexCell::pop() {
  assert(!walls_.empty());
  if (const std::size_t column = chart_.column_of[walls_.back().neuron]; column != 0) {
    planes_.orient(column, true);
  }
  walls_.pop_back();
  const Fork& fork = *forks_[walls_.size()];
  if (fork.has_parts) {
    owners_[fork.bit] = fork.earlier_owner;
    planes_.at(fork.bit) = fork.earlier_plane;
  }
  move_to_top();
}

bool VertexCell::is_facet(std::size_t wall) {
  if (current_ == nullptr) {
    fallback_.follow(walls_);
    return fallback_.is_facet(wall);
  }
  const std::size_t bit = forks_[wall]->bit;
  return (current_->facets >> bit & 1U) != 0 && owners_[bit] == wall;
}

void VertexCell::find_neighbours(SignView signs, Neighbours& found) {
  if (current_ == nullptr || crossing_.has_touching()) {
    crossing_.add_neighbours(
        walls_, [this](std::size_t wall) { return is_facet(wall); }, signs, found);
    return;
  }
  // The same for the usual case, without the branches, which could not be predicted.
  std::size_t count = found.flips.size();
  found.flips.resize(count + walls_.size());
  for (std::size_t wall = 0; wall < walls_.size(); ++wall) {
    const std::size_t bit = forks_[wall]->bit;
    found.flips[count] = static_cast<std::uint32_t>(walls_[wall].neuron);
    count += (current_->facets >> bit) & std::size_t{owners_[bit] == wall} & std::size_t{!walls_[wall].active};
  }
  found.flips.resize(count);
}

std::vector<std::vector<double>> VertexCell::vertices() {
  if (current_ == nullptr || !keeps_vertices_ || !chart_.is_bounded()) {
    return {};
  }
  const auto in_unit_cube = [&](const HomogeneousPoint& point) {
    constexpr double accuracy = 0x1p-30;
    std::vector<double> scaled;
    for (std::size_t column = 1; column < chart_.columns(); ++column) {
      const auto [lower, upper] = chart_.coordinates[column].range;
      if (point.is_at_infinity() || !(point.errors[column] <= accuracy * (upper - lower))) {
        return std::vector<double>{};
      }
      scaled.push_back((point.values[column] - lower) / (upper - lower));
    }
    return scaled;
  };
  std::vector<std::vector<double>> points(current_->size);
  for (std::size_t vertex = 0; vertex < points.size(); ++vertex) {
    points[vertex] = in_unit_cube(table_.point(current_->places[vertex]));
    if (points[vertex].empty()) {
      const std::optional<HomogeneousPoint> fresh = planes_.solve(current_->incidences[vertex]);
      points[vertex] = fresh ? in_unit_cube(*fresh) : points[vertex];
    }
    if (points[vertex].empty()) {
      return {};
    }
  }
  return points;
}

}  // namespace dualgraph
