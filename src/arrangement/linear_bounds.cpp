#include "arrangement/linear_bounds.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/rounded_arithmetic.hpp"

namespace dualgraph {
namespace {

constexpr lp::Bounds unknown_range{-lp::infinity, lp::infinity};
constexpr std::size_t most_entries = std::size_t{1} << 26;
/// The time grows with the cube of their number, and is about a second at this limit.
constexpr std::size_t most_rectifiers = 3072;

/// No sum has more terms. Only a sparse row may repeat a column.
std::size_t most_terms(const Network& network) {
  std::size_t count = network.bits();
  for (const Node& node : network.nodes()) {
    count += node.size();
    if (const auto* affine = std::get_if<Affine>(&node.operation)) {
      for (const Term& term : affine->terms) {
        const bool is_sparse = std::holds_alternative<SparseMap>(term.map);
        count += is_sparse ? weights_of(term.map).size() : columns_of(term.map);
      }
    }
  }
  return count;
}

/// It is rounded up, so that the cube covers the box.
double step_between(double lower, double upper) {
  return std::nextafter(upper - lower, lp::infinity);
}

bool has_both_signs(lp::Bounds range) {
  return range.lower < 0 && range.upper > 0;
}

}  // namespace

LinearBounds::LinearBounds(const Network& network, bool ends_in_copy)
    : network_(network),
      ends_in_copy_(ends_in_copy),
      rounding_(sum_error(most_terms(network))),
      symbols_(rounding_),
      nodes_(network.nodes().size()),
      readers_(nodes_.size()) {
  for (const Node& node : network.nodes()) {
    for (const std::size_t source : node.sources()) {
      ++readers_[source];
    }
  }
}

void LinearBounds::restart(std::size_t coordinates, const Cell& cell) {
  symbols_.restart(coordinates);
  cell_ = cell;
  is_known_.assign(nodes_.size(), false);
  next_node_ = 1;
  entries_ = 0;
  has_failed_ = false;
  ranges_.assign(cell.known.begin(), cell.known.end());
  ranges_.resize(network_.bits(), unknown_range);
  cuts_.clear();
  cut_cube_.reset();
}

void LinearBounds::start(const Domain& domain, const Cell& cell) {
  restart(domain.dimension(), cell);
  has_failed_ = domain.inputs() > most_entries / symbols_.columns();
  if (has_failed_) {
    return;
  }
  SymbolicRows& inputs = nodes_.front();
  inputs.reset(domain.inputs(), symbols_.columns());
  for (std::size_t input = 0, column = 1; input < domain.inputs(); ++input) {
    inputs.add(input, 0, domain.lower[input], 0);
    if (!domain.is_fixed(input)) {
      inputs.add(input, column++, step_between(domain.lower[input], domain.upper[input]), 0);
    }
  }
  has_failed_ = !inputs.seal(rounding_);
  is_known_.front() = true;
  for (const auto& [normal, offset] : domain.half_spaces) {
    SymbolicRows& cut = cuts_.emplace_back();
    cut.reset(1, symbols_.columns());
    cut.add(0, 0, offset, rounding_ * std::abs(offset));
    for (std::size_t input = 0; input < normal.size(); ++input) {
      cut.add(0, -normal[input], inputs, input);
    }
    add_cut();
  }
}

void LinearBounds::start(std::span<const Rounded> vertices, std::size_t dimension,
                         const Cell& cell) {
  restart(dimension, cell);
  origin_.assign(dimension, lp::infinity);
  steps_.assign(dimension, -lp::infinity);
  for (std::size_t at = 0; const auto [value, error] : vertices) {
    const std::size_t axis = at++ % dimension;
    has_failed_ |= !std::isfinite(value + error);
    origin_[axis] = std::min(origin_[axis], value - error);
    steps_[axis] = std::max(steps_[axis], value + error);
  }
  for (std::size_t axis = 0; axis < dimension; ++axis) {
    origin_[axis] = std::nextafter(origin_[axis], -lp::infinity);
    steps_[axis] = step_between(origin_[axis], std::nextafter(steps_[axis], lp::infinity));
  }
  corners_.clear();
  for (const Rounded coordinate : vertices) {
    const std::size_t axis = corners_.size() % dimension;
    corners_.push_back((coordinate - Rounded{origin_[axis]}) * inverse_of({steps_[axis]}));
  }
  symbols_.set_corners(corners_);
}

void LinearBounds::assume(std::size_t node, const RoundedRows& values) {
  SymbolicRows& rows = nodes_[node];
  rows.reset(values.size(), symbols_.columns());
  for (std::size_t index = 0; index < values.size(); ++index) {
    const RoundedRow row = values.row(index);
    const auto doubt = [&](std::size_t column) {
      return row.errors[column] + rounding_ * std::abs(row.values[column]);
    };
    double constant = row.values[0];
    double error = doubt(0) + error_floor;
    for (std::size_t axis = 0; axis < steps_.size(); ++axis) {
      rows.row(index)[1 + axis] = row.values[1 + axis] * steps_[axis];
      constant += row.values[1 + axis] * origin_[axis];
      error += doubt(1 + axis) * (std::abs(origin_[axis]) + steps_[axis]);
    }
    rows.add(index, 0, constant, error);
  }
  has_failed_ |= !rows.seal(rounding_);
  is_known_[node] = true;
}

std::vector<Rounded> LinearBounds::floors(const SymbolicRows& rows) {
  std::vector<Rounded> functions = symbols_.floors(rows);
  for (auto row = functions.begin(); row != functions.end(); row += 1 + std::ssize(steps_)) {
    for (std::size_t axis = 0; Rounded & slope : std::span(row + 1, steps_.size())) {
      slope = slope * inverse_of({steps_[axis]});
      *row += -slope * Rounded{origin_[axis++]};
    }
  }
  return functions;
}

void LinearBounds::start(const Chart& chart) {
  assert(std::ranges::all_of(chart.bounds(), &lp::Bounds::is_standard) && chart.is_bounded());
  restart(chart.dimension(), {});
  for (const auto& [node, exact] : chart.roots) {
    SymbolicRows& rows = nodes_[node];
    rows.reset(exact.size(), chart.columns());
    for (std::size_t index = 0; index < exact.size(); ++index) {
      for (std::size_t column = 0; column < chart.columns(); ++column) {
        const Rounded entry = rounded_quotient(exact.row(index)[column], exact.denominator);
        rows.add(index, column, entry.value, entry.error);
      }
    }
    has_failed_ |= !rows.seal(rounding_);
    is_known_[node] = true;
  }
}

/// Finishes the last of `cuts_`.
void LinearBounds::add_cut() {
  SymbolicRows& cut = cuts_.back();
  has_failed_ |= !cut.seal(rounding_);
  if (!cut_cube_) {
    cut_cube_.emplace(symbols_.coordinates());
  }
  cut_cube_->add(cut.row(0), cut.doubt(0));
}

bool LinearBounds::relax_through(std::size_t node) {
  for (; next_node_ <= node && !has_failed_; ++next_node_) {
    const Node& next = network_.nodes()[next_node_];
    const auto is_known = [&](std::size_t source) -> bool { return is_known_[source]; };
    if (is_known(next_node_) || !std::ranges::all_of(next.sources(), is_known)) {
      continue;
    }
    const Layer* layer = is_hidden(next) ? &layer_at(network_, next_node_) : nullptr;
    const std::size_t columns = symbols_.columns();
    SymbolicRows& rows = nodes_[next_node_];
    if (entries_ + next.size() * columns > most_entries) {
      has_failed_ = true;
    } else if (layer == nullptr) {
      list_wanted_rows(next_node_);
      has_failed_ = !evaluate(std::get<Affine>(next.operation), rows);
    } else {
      add_walls(*layer);
      has_failed_ |=
          !(layer->is_extremum ? relax_windows(*layer, rows) : relax_rectifiers(*layer, rows));
    }
    entries_ += rows.size() * rows.width();
    is_known_[next_node_] = true;
  }
  return !has_failed_;
}

/// A ReLU that is known to be off all over the cell's closure needs no argument.
void LinearBounds::list_wanted_rows(std::size_t node) {
  wanted_.resize(network_.nodes()[node].size());
  std::iota(wanted_.begin(), wanted_.end(), 0);
  if (ends_in_copy_ || readers_[node] != 1 || node + 1 == nodes_.size()) {
    return;
  }
  const auto* reader = std::get_if<Rectifier>(&network_.nodes()[node + 1].operation);
  if (reader != nullptr && reader->source == node) {
    const std::size_t first = layer_at(network_, node + 1).first_neuron;
    std::erase_if(wanted_, [&](std::size_t unit) {
      return ranges_[first + unit].upper < 0 && reader->slopes[unit] == 0;
    });
  }
}

bool LinearBounds::evaluate(const Affine& affine, SymbolicRows& rows) {
  rows.reset(affine.bias.size(), symbols_.columns());
  for (std::size_t index = 0; index < rows.size(); ++index) {
    rows.add(index, 0, affine.bias[index], rounding_ * std::abs(affine.bias[index]));
  }
  for (const Term& term : affine.terms) {
    rows.add_image(term.map, nodes_[term.source], wanted_);
  }
  rows.divide(affine.divisors);
  return rows.seal(rounding_);
}

// All neurons before a wall are decided, so it depends on the coordinates alone.
void LinearBounds::add_walls(const Layer& layer) {
  const SymbolicRows& source = nodes_[layer.source];
  for (const auto [neuron, active] : cell_.walls) {
    if (neuron < layer.first_neuron || neuron >= layer.end_neuron()) {
      continue;
    }
    assert(neuron < cell_.decided && symbols_.rectifiers() == 0);
    const double sign = active ? 1 : -1;
    SymbolicRows& cut = cuts_.emplace_back();
    cut.reset(1, symbols_.columns());
    if (layer.is_extremum) {
      const Choice choice = network_.choice(layer, network_.unit_of(neuron));
      const auto [minuend, subtrahend] = choice.operands(neuron, choice.winner(cell_.signs));
      cut.add(0, sign, source, minuend);
      cut.add(0, -sign, source, subtrahend);
    } else {
      cut.add(0, sign, source, neuron - layer.first_neuron);
    }
    add_cut();
  }
}

void LinearBounds::narrow(const SymbolicRows& rows, std::span<Symbols::Enclosure> enclosures) {
  symbols_.narrow(rows, enclosures, cut_cube_ ? &*cut_cube_ : nullptr);
}

void LinearBounds::take_positive_parts(const SymbolicRows& rows, const Layer* original) {
  // A rectifier that bends this near to the end of its range is not worth a symbol.
  constexpr double negligible = 0x1p-36;
  unstable_.clear();
  for (auto& [row, range] : open_) {
    if (has_both_signs(range)) {
      const lp::Bounds plain = rows.range(row);
      range = {std::max(range.lower, plain.lower), std::min(range.upper, plain.upper)};
    }
  }
  const auto rest = std::ranges::partition(open_, has_both_signs, &Symbols::Enclosure::range);
  narrow(rows, {open_.begin(), rest.begin()});
  for (const auto& [row, range] : open_) {
    const double bend = std::max(0.0, std::min(-range.lower, range.upper));
    if (bend <= negligible * (range.upper - range.lower) + 4 * rows.doubt(row)) {
      parts_[row] = {.is_row = range.upper > -range.lower, .error = bend};
    } else {
      unstable_.push_back({row, range});
    }
  }
  has_failed_ |= entries_ + rows.size() * unstable_.size() > most_entries ||
                 symbols_.rectifiers() + unstable_.size() > most_rectifiers;
  if (has_failed_) {
    return;
  }
  if (original != nullptr) {
    follow_originals(rows, *original);
  }
  for (std::size_t column = symbols_.columns(); const auto& [row, range] : unstable_) {
    parts_[row] = {.of_symbol = range.upper, .column = column++};
  }
  symbols_.add_rectifiers(rows, unstable_);
}

const Layer* LinearBounds::original_of(const Layer& layer) const {
  const std::span layers = network_.layers();
  const std::size_t half = layers.size() / 2;
  if (!ends_in_copy_ || &layer < &layers[half] || half == 0) {
    return nullptr;
  }
  const Layer* original = &layer - half;
  const auto* rectifier = std::get_if<Rectifier>(&network_.nodes()[original->node].operation);
  const auto& own = std::get<Rectifier>(network_.nodes()[layer.node].operation);
  return rectifier != nullptr && rectifier->slopes == own.slopes ? original : nullptr;
}

// If two arguments differ by d, their positive parts differ by d / 2, give or take as much again.
// Where that is less than the triangle leaves open, the unit follows its original. The idea is from
// Paulsen, Wang and Wang, "ReluDiff: Differential Verification of Deep Neural Networks", ICSE,
// 2020.
void LinearBounds::follow_originals(const SymbolicRows& rows, const Layer& original) {
  std::vector<Symbols::Enclosure> differences;
  differences.reserve(unstable_.size());
  leads_.reset(rows.size(), symbols_.columns());
  for (const auto& [row, range] : unstable_) {
    leads_.add(row, 1, rows, row);
    leads_.add(row, -1, nodes_[original.source], row);
    differences.push_back({row, unknown_range});
  }
  has_failed_ |= !leads_.seal(rounding_);
  symbols_.narrow(leads_, differences, nullptr);
  std::size_t kept = 0;
  std::size_t followers = 0;
  for (std::size_t index = 0; index < unstable_.size(); ++index) {
    const auto [row, range] = unstable_[index];
    const double apart = std::max(-differences[index].range.lower, differences[index].range.upper);
    if (apart < -range.lower * range.upper / (range.upper - range.lower)) {
      parts_[row] = {
          .of_symbol = apart, .column = symbols_.columns() + followers++, .follows_original = true};
    } else {
      unstable_[kept++] = unstable_[index];
    }
  }
  unstable_.resize(kept);
  symbols_.add_unknowns(followers);
}

/// Adds its symbol and its error.
void LinearBounds::add_positive_part(SymbolicRows& sum, std::size_t row, double factor) const {
  const PositivePart& part = parts_[row];
  const double weight = factor * part.of_symbol;
  sum.add(row, part.column, weight, rounding_ * std::abs(weight) + std::abs(factor) * part.error);
}

// With the slope s below zero, a unit is s z + (1 - s) max(z, 0).
bool LinearBounds::relax_rectifiers(const Layer& layer, SymbolicRows& rows) {
  const SymbolicRows& source = nodes_[layer.source];
  parts_.resize(layer.width);
  open_.clear();
  for (std::size_t unit = 0; unit < layer.width; ++unit) {
    if (const std::size_t neuron = layer.first_neuron + unit; neuron < cell_.decided) {
      parts_[unit] = {.is_row = is_active(cell_.signs, neuron)};
    } else {
      open_.push_back({unit, ranges_[neuron]});
    }
  }
  const Layer* original = original_of(layer);
  take_positive_parts(source, original);
  if (has_failed_) {
    return false;
  }
  for (const auto& [unit, range] : open_) {
    ranges_[layer.first_neuron + unit] = range;
  }
  const auto& slopes = std::get<Rectifier>(network_.nodes()[layer.node].operation).slopes;
  rows.reset(layer.width, symbols_.columns());
  for (std::size_t unit = 0; unit < layer.width; ++unit) {
    if (const PositivePart& part = parts_[unit]; part.follows_original) {
      const double start = -(1 - slopes[unit]) * part.of_symbol / 2;
      rows.add(unit, 0, start, rounding_ * std::abs(start));
      rows.add(unit, 1, nodes_[original->node], unit);
      rows.add(unit, (1 + slopes[unit]) / 2, leads_, unit);
    } else {
      rows.add(unit, part.is_row ? 1 : slopes[unit], source, unit);
    }
    add_positive_part(rows, unit, 1 - slopes[unit]);
  }
  return rows.seal(rounding_);
}

/// Sets `leads_` and `open_`: how far that member of each open window is ahead of those before it.
void LinearBounds::compare_member(const Layer& layer, std::size_t member,
                                  const SymbolicRows& leaders) {
  leads_.reset(leaders.size(), symbols_.columns());
  parts_.assign(leaders.size(), {});
  open_.clear();
  for (std::size_t unit = 0; unit < leaders.size(); ++unit) {
    const Choice choice = network_.choice(layer, unit);
    if (choice.end_neuron() > cell_.decided && member < choice.members.size()) {
      const double sign = choice.takes_least ? -1 : 1;
      leads_.add(unit, sign, nodes_[layer.source], choice.members[member]);
      leads_.add(unit, -sign, leaders, unit);
      open_.push_back({unit, ranges_[choice.first_neuron]});
    }
  }
  has_failed_ |= !leads_.seal(rounding_);
}

// The members are met in turn, and max(a, b) is a + max(b - a, 0).
bool LinearBounds::relax_windows(const Layer& layer, SymbolicRows& rows) {
  const SymbolicRows& source = nodes_[layer.source];
  const std::size_t windows = network_.nodes()[layer.node].size();
  const double sign = network_.choice(layer, 0).takes_least ? -1 : 1;
  rows.reset(windows, symbols_.columns());
  for (std::size_t unit = 0; unit < windows; ++unit) {
    const Choice choice = network_.choice(layer, unit);
    const bool is_decided = choice.end_neuron() <= cell_.decided;
    rows.add(unit, 1, source, choice.members[is_decided ? choice.winner(cell_.signs) : 0]);
  }
  for (std::size_t member = 1; rows.seal(rounding_); ++member) {
    compare_member(layer, member, rows);
    take_positive_parts(leads_);
    if (open_.empty() || has_failed_) {
      return !has_failed_;
    }
    for (std::size_t index = 0; !layer.is_many_way && index < open_.size(); ++index) {
      ranges_[network_.choice(layer, open_[index].row).first_neuron] = open_[index].range;
    }
    std::swap(leaders_, rows);
    rows.reset(windows, symbols_.columns());
    for (std::size_t unit = 0; unit < windows; ++unit) {
      if (parts_[unit].is_row) {
        rows.add(unit, 1, source, network_.choice(layer, unit).members[member]);
      } else {
        rows.add(unit, 1, leaders_, unit);
      }
      add_positive_part(rows, unit, sign);
    }
  }
  return false;
}

lp::CubeProgram LinearBounds::program() const {
  lp::CubeProgram program(symbols_.columns() - 1);
  for (const SymbolicRows& cut : cuts_) {
    program.add(cut.row(0), cut.doubt(0));
  }
  symbols_.add_triangles(program);
  return program;
}

}  // namespace dualgraph
