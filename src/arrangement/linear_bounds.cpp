// Rounding. The weights of a combination are taken as exact, so a substitution errs only in the
// sums of products that make the next weights and the constant. Each sum is off by at most
// `relative_error_` of the sizes of its products, and each weight multiplies a value of known size.
// So `relative_error_` times the sum of weight times mass covers it all. Every factor in that sum
// is at least `error_floor`, which covers underflow. After an overflow it is not finite.
#include "arrangement/linear_bounds.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

namespace dualgraph {
namespace {

constexpr lp::Bounds unknown_range{-lp::infinity, lp::infinity};

double largest_size(lp::Bounds range) {
  return std::max(-range.lower, range.upper) + error_floor;
}

/// No weight or constant is a sum of more products. Only a sparse row may repeat a column.
std::size_t most_products(const Network& network) {
  std::size_t count = 0;
  for (const Node& node : network.nodes()) {
    count += node.size();
    if (const auto* affine = std::get_if<Affine>(&node.operation)) {
      for (const Term& term : affine->terms) {
        const bool is_sparse = std::holds_alternative<SparseMap>(term.map);
        count += is_sparse ? weights_of(term.map).size() : node.size();
      }
    }
  }
  return count;
}

template <class Map>
void add_transposed(const Map& map, std::span<const double> weights, std::span<double> sums) {
  for (std::size_t row = 0; row < weights.size(); ++row) {
    if (const double weight = weights[row]; weight != 0) {
      for_each_in_row(map, row, [&](std::size_t column, std::size_t index) {
        sums[column] += weight * map.weights[index];
      });
    }
  }
}

}  // namespace

// Each term is lowest at one end of its coordinate, and highest at the other. The floor outweighs
// any underflow.
DUALGRAPH_KERNEL lp::Bounds range_over_box(const Chart& chart, RoundedRow function) {
  assert(chart.lower_corner.size() == function.values.size());
  simd::Doubles lows{};
  simd::Doubles highs{};
  simd::Doubles sizes{};
  simd::Doubles errors{};
  for (std::size_t at = 0; at < function.values.size(); at += simd::lanes) {
    const simd::Doubles slopes = simd::load(&function.values[at]);
    const simd::Doubles doubts = simd::load(&function.errors[at]);
    const simd::Doubles lower = simd::load(&chart.lower_corner[at]);
    const simd::Doubles upper =
        simd::without((slopes == 0) & (doubts == 0), simd::load(&chart.upper_corner[at]));
    const simd::Doubles reach = simd::max(-lower, upper);
    lows += simd::min(slopes * lower, slopes * upper);
    highs += simd::max(slopes * lower, slopes * upper);
    sizes += simd::abs(slopes) * reach;
    errors += doubts * reach;
  }
  const double size = simd::sum(sizes + errors);
  if (!std::isfinite(size)) {
    return unknown_range;
  }
  const double error = simd::sum(errors) + sum_error(2 * chart.columns()) * size + error_floor;
  return {simd::sum(lows) - error, simd::sum(highs) + error};
}

LinearBounds::LinearBounds(const Network& network, const Chart& chart, Hyperplanes& hyperplanes)
    : network_(network),
      chart_(chart),
      hyperplanes_(hyperplanes),
      relative_error_(sum_error(most_products(network))),
      nodes_(network.nodes().size()),
      ranges_(network.bits(), unknown_range),
      function_(1, chart.columns()) {
  set_cell({}, 0);
}

void LinearBounds::set_cell(SignView signs, std::size_t decided, Highest highest) {
  assert(decided <= network_.bits());
  signs_.assign(signs.begin(), signs.end());
  decided_ = decided;
  highest_ = std::move(highest);
  prepared_ = 0;
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    nodes_[node].rows = chart_.roots.contains(node) ? &hyperplanes_.rounded_root(node) : nullptr;
  }
  const std::span layers = network_.layers();
  for (std::size_t layer = 0; layer < layers.size() && layers[layer].first_neuron <= decided;
       ++layer) {
    nodes_[layers[layer].source].rows = &hyperplanes_.rounded_source(layer);
  }
}

lp::Bounds LinearBounds::range(std::size_t neuron) {
  prepare_up_to(network_.layers()[hyperplanes_.layer_of(neuron)].node);
  return ranges_[neuron];
}

double LinearBounds::highest(std::size_t node, std::span<const double> weights) {
  assert(weights.size() == network_.nodes()[node].size());
  prepare_up_to(node);
  std::ranges::copy(weights, weights_of_node(node).begin());
  return substitute_back(node);
}

void LinearBounds::prepare_up_to(std::size_t node) {
  for (; prepared_ <= node; ++prepared_) {
    const Node& next = network_.nodes()[prepared_];
    State& state = nodes_[prepared_];
    state.sizes.assign(next.size(), lp::infinity);
    state.masses.resize(next.size());
    state.weights.resize(next.size());
    if (is_hidden(next)) {
      relax(layer_at(network_, prepared_), state);
    } else if (state.rows != nullptr) {
      measure_rows(state);
    } else if (const auto* affine = std::get_if<Affine>(&next.operation)) {
      measure_affine(*affine, state);
    }
  }
}

void LinearBounds::measure_rows(State& state) const {
  for (std::size_t index = 0; index < state.sizes.size(); ++index) {
    state.sizes[index] = largest_size(range_over_box(chart_, state.rows->row(index)));
  }
}

void LinearBounds::measure_affine(const Affine& affine, State& state) {
  for (std::size_t index = 0; index < affine.bias.size(); ++index) {
    state.masses[index] = std::abs(affine.bias[index]) + error_floor;
  }
  for (const Term& term : affine.terms) {
    const std::span weights = weights_of(term.map);
    const std::span sizes(nodes_[term.source].sizes);
    for_each_entry(term.map, [&](std::size_t row, std::size_t column, std::size_t index) {
      state.masses[row] += weights[index] == 0 ? 0 : magnitude_of(weights[index]) * sizes[column];
    });
  }
  const double rounding = 1 + relative_error_;
  for (std::size_t index = 0; index < affine.bias.size(); ++index) {
    const double divisor = affine.divisors.empty() ? 1 : std::abs(affine.divisors[index]);
    state.sizes[index] = state.masses[index] / divisor * rounding + error_floor;
  }
}

// A line of any slope is above a rectifier once it is so at both ends of the range and at 0. The
// gaps at the ends are each a difference and a product, so their rounding is relative.
LinearBounds::Relaxation LinearBounds::relaxation_of(double slope, lp::Bounds range,
                                                     std::size_t source) {
  const auto [lower, upper] = range;
  if (lower >= 0 || upper <= 0) {
    const Line line{lower >= 0 ? 1 : slope, 0, source};
    return {line, line};
  }
  const auto line = [&](double tilt, double side) {
    const double left = side * (slope - tilt) * range.lower;
    const double right = side * (1 - tilt) * range.upper;
    const double gap = std::isfinite(left + right) ? std::max({0.0, left, right}) : lp::infinity;
    return Line{tilt, side * (gap * (1 + sum_error(2)) + error_floor), source};
  };
  const double chord = (upper - slope * lower) / (upper - lower);
  const double tangent = upper > -lower ? 1 : slope;
  const bool is_convex = slope <= 1;
  return {line(is_convex ? tangent : chord, -1), line(is_convex ? chord : tangent, 1)};
}

void LinearBounds::relax(const Layer& layer, State& state) {
  State& source = nodes_[layer.source];
  std::vector<lp::Bounds> ranges(source.sizes.size());
  for (std::size_t index = 0; index < ranges.size(); ++index) {
    // A layer that is decided needs only sizes, for which the box will do.
    ranges[index] = layer.end_neuron() <= decided_ ? range_over_box(chart_, source.rows->row(index))
                                                   : range_of_value(layer.source, index);
    source.sizes[index] = std::min(source.sizes[index], largest_size(ranges[index]));
  }
  const auto mass_of = [&](Line line) {
    return (line.slope == 0 ? 0 : magnitude_of(line.slope) * source.sizes[line.source]) +
           std::abs(line.intercept);
  };
  state.relaxations.resize(state.sizes.size());
  for (std::size_t unit = 0; unit < state.sizes.size(); ++unit) {
    const auto [below, above] = state.relaxations[unit] =
        layer.is_extremum ? relax_window(layer, unit, ranges)
                          : relax_rectifier(layer, unit, ranges[unit]);
    // The values lie between the lines.
    state.masses[unit] = mass_of(below) + mass_of(above) + error_floor;
    state.sizes[unit] = state.masses[unit] * (1 + relative_error_);
  }
}

LinearBounds::Relaxation LinearBounds::relax_rectifier(const Layer& layer, std::size_t unit,
                                                       lp::Bounds range) {
  const std::size_t neuron = layer.first_neuron + unit;
  if (neuron < decided_ && is_active(signs_, neuron)) {
    range.lower = std::max(range.lower, 0.0);
  } else if (neuron < decided_) {
    range.upper = std::min(range.upper, 0.0);
  }
  ranges_[neuron] = range;
  return relaxation_of(std::get<Rectifier>(network_.nodes()[layer.node].operation).slopes[unit],
                       range, unit);
}

// A maximum is at least any member, and at most the highest end of their ranges.
LinearBounds::Relaxation LinearBounds::relax_window(const Layer& layer, std::size_t unit,
                                                    std::span<const lp::Bounds> ranges) {
  const Choice choice = network_.choice(layer, unit);
  if (!layer.is_many_way && choice.members.size() == 2) {
    const auto [minuend, subtrahend] = choice.operands(choice.first_neuron, 0);
    ranges_[choice.first_neuron] = {
        std::nextafter(ranges[minuend].lower - ranges[subtrahend].upper, -lp::infinity),
        std::nextafter(ranges[minuend].upper - ranges[subtrahend].lower, lp::infinity)};
  }
  if (choice.end_neuron() <= decided_) {
    const Line winner{1, 0, choice.members[choice.winner(signs_)]};
    return {winner, winner};
  }
  const auto worst = [&](std::size_t value) {
    return choice.takes_least ? -ranges[value].upper : ranges[value].lower;
  };
  const auto best = [&](std::size_t value) {
    return choice.takes_least ? -ranges[value].lower : ranges[value].upper;
  };
  const Line leader{1, 0, std::ranges::max(choice.members, {}, worst)};
  const bool always_wins = std::ranges::all_of(choice.members, [&](std::size_t value) {
    return value == leader.source || best(value) <= worst(leader.source);
  });
  const double limit = best(std::ranges::max(choice.members, {}, best));
  const Line outer = always_wins ? leader : Line{0, choice.takes_least ? -limit : limit, 0};
  return choice.takes_least ? Relaxation{outer, leader} : Relaxation{leader, outer};
}

lp::Bounds LinearBounds::range_of_value(std::size_t node, std::size_t index) {
  const auto highest_multiple = [&](double weight) {
    weights_of_node(node)[index] = weight;
    return substitute_back(node);
  };
  return {-highest_multiple(-1), highest_multiple(1)};
}

std::span<double> LinearBounds::weights_of_node(std::size_t node) {
  nodes_[node].has_weights = true;
  return nodes_[node].weights;
}

double LinearBounds::substitute_back(std::size_t node) {
  std::fill_n(function_.data(0), 2 * function_.stride(), 0.0);
  Remainder remainder;
  for (std::size_t next = node + 1; next-- > 0;) {
    if (std::exchange(nodes_[next].has_weights, false)) {
      substitute(next, remainder);
      std::ranges::fill(nodes_[next].weights, 0.0);
    }
  }
  const RoundedRow function = function_.row(0);
  const auto is_finite = [](double number) { return std::isfinite(number); };
  if (!std::isfinite(remainder.mass) || !std::ranges::all_of(function.values, is_finite) ||
      !std::ranges::all_of(function.errors, is_finite)) {
    return lp::infinity;
  }
  const double top = highest_ ? highest_(function) : range_over_box(chart_, function).upper;
  const double bound =
      top + remainder.constant + (relative_error_ * (remainder.mass + std::abs(top)) + error_floor);
  return std::isfinite(bound) ? bound : lp::infinity;
}

void LinearBounds::substitute(std::size_t node, Remainder& remainder) {
  State& state = nodes_[node];
  const auto& operation = network_.nodes()[node].operation;
  if (state.rows != nullptr) {
    substitute_rows(state);
  } else if (const auto* affine = std::get_if<Affine>(&operation)) {
    substitute_affine(*affine, state, remainder);
  } else if (is_hidden(network_.nodes()[node])) {
    substitute_lines(layer_at(network_, node), state, remainder);
  } else if (std::ranges::any_of(state.weights, [](double weight) { return weight != 0; })) {
    remainder.mass = lp::infinity;
  }
}

// The usual bound for a sum of rows, as in rounded_term.hpp.
DUALGRAPH_KERNEL void LinearBounds::substitute_rows(const State& state) {
  const std::size_t stride = function_.stride();
  double* sum = function_.data(0);
  for (std::size_t index = 0; index < state.weights.size(); ++index) {
    const double weight = state.weights[index];
    for (std::size_t at = 0; weight != 0 && at < stride; at += simd::lanes) {
      const simd::Doubles values = simd::load(state.rows->data(index) + at);
      const simd::Doubles errors = simd::load(state.rows->data(index) + stride + at);
      const simd::Doubles bounds =
          widened(values, errors, relative_error_, (values != 0) | (errors != 0));
      simd::store(sum + at, simd::load(sum + at) + weight * values);
      simd::store(sum + stride + at, simd::load(sum + stride + at) + magnitude_of(weight) * bounds);
    }
  }
}

void LinearBounds::substitute_affine(const Affine& affine, State& state, Remainder& remainder) {
  for (std::size_t index = 0; index < state.weights.size(); ++index) {
    if (double& weight = state.weights[index]; weight != 0) {
      weight /= affine.divisors.empty() ? 1 : affine.divisors[index];
      remainder.constant += weight * affine.bias[index];
      remainder.mass += (std::abs(weight) + error_floor) * state.masses[index];
    }
  }
  for (const Term& term : affine.terms) {
    const std::span sums = weights_of_node(term.source);
    std::visit([&](const auto& map) { add_transposed(map, state.weights, sums); }, term.map);
  }
}

void LinearBounds::substitute_lines(const Layer& layer, const State& state, Remainder& remainder) {
  const std::span sums = weights_of_node(layer.source);
  for (std::size_t index = 0; index < state.weights.size(); ++index) {
    if (const double weight = state.weights[index]; weight != 0) {
      const Relaxation& relaxation = state.relaxations[index];
      const Line line = weight > 0 ? relaxation.above : relaxation.below;
      sums[line.source] += weight * line.slope;
      remainder.constant += weight * line.intercept;
      remainder.mass += magnitude_of(weight) * state.masses[index];
    }
  }
}

}  // namespace dualgraph
