#include "arrangement/exact_maps.hpp"

#include <algorithm>
#include <cassert>

namespace dualgraph {
namespace {

/// Rows call for earlier rows, so every so many nodes one is computed whole to bound the recursion.
constexpr std::size_t most_lazy_nodes = 512;

Fractions inverses_of(std::span<const double> divisors) {
  std::vector<Rational> inverses;
  inverses.reserve(divisors.size());
  for (const double divisor : divisors) {
    inverses.emplace_back(1 / Rational(divisor));
  }
  return Fractions::of(inverses);
}

}  // namespace

ExactMaps::ExactMaps(const Network& network)
    : network_(network), nodes_(network.nodes().size()), signs_(words_for(network.bits())) {}

void ExactMaps::set(std::size_t node, ExactRows rows) {
  columns_ = rows.columns;
  nodes_[node].rows = std::move(rows);
  nodes_[node].is_given = true;
  prepared_ = 0;
}

void ExactMaps::follow(SignView signs) {
  if (const std::size_t changed = first_difference(signs_, signs); changed < network_.bits()) {
    prepared_ = std::min(prepared_, network_.layers()[network_.layer_of(changed)].node);
    std::ranges::copy(signs.first(signs_.size()), signs_.begin());
  }
}

std::span<const Integer> ExactMaps::row(std::size_t node, std::size_t index) {
  const State& state = prepared(node);
  finish_row(node, index);
  return state.rows.row(index);
}

ExactRows& ExactMaps::rows(std::size_t node) {
  State& state = prepared(node);
  for (std::size_t index = 0; index < state.is_done.size(); ++index) {
    finish_row(node, index);
  }
  return state.rows;
}

std::span<const Integer> ExactMaps::neuron(std::size_t neuron) {
  const Layer& layer = network_.layers()[network_.layer_of(neuron)];
  if (!layer.is_extremum) {
    return row(layer.source, neuron - layer.first_neuron);
  }
  const Choice choice = network_.choice(layer, network_.unit_of(neuron));
  const auto [minuend, subtrahend] = choice.operands(neuron, choice.winner(signs_));
  const std::span<const Integer> left = row(layer.source, minuend);
  const std::span<const Integer> right = row(layer.source, subtrahend);
  nodes_[layer.node].comparisons.resize(layer.width);
  std::vector<Integer>& difference = nodes_[layer.node].comparisons[neuron - layer.first_neuron];
  difference.resize(columns_);
  for (std::size_t column = 0; column < columns_; ++column) {
    if (sgn(left[column]) != 0 || sgn(right[column]) != 0 || sgn(difference[column]) != 0) {
      difference[column] = left[column] - right[column];
    }
  }
  return difference;
}

ExactMaps::State& ExactMaps::prepared(std::size_t node) {
  while (prepared_ <= node) {
    prepare(prepared_++);
  }
  assert(nodes_[node].is_determined);
  return nodes_[node];
}

void ExactMaps::prepare(std::size_t node) {
  const Node& next = network_.nodes()[node];
  State& state = nodes_[node];
  state.is_determined =
      state.is_given || (node > 0 && std::ranges::all_of(next.sources(), [&](std::size_t source) {
                           return nodes_[source].is_determined;
                         }));
  if (!state.is_determined) {
    return;
  }
  state.is_done.assign(next.size(), 0);
  if (!state.is_given && (state.rows.columns != columns_ || state.rows.size() != next.size())) {
    state.rows = {{std::vector<Integer>(next.size() * columns_), state.rows.denominator}, columns_};
    state.nonzero_columns.clear();
  }
  state.nonzero_columns.resize(next.size());
  if (state.is_given) {
    return;
  }
  if (const auto* affine = std::get_if<Affine>(&next.operation)) {
    prepare_affine(*affine, state);
  } else {
    if (const auto* rectifier = std::get_if<Rectifier>(&next.operation); !state.factors) {
      state.factors = rectifier != nullptr ? Fractions::of(rectifier->slopes) : Fractions();
    }
    state.rows.denominator =
        nodes_[layer_at(network_, node).source].rows.denominator * state.factors->denominator;
  }
  if (node % most_lazy_nodes == 0) {
    rows(node);
  }
}

void ExactMaps::prepare_affine(const Affine& affine, State& state) {
  if (!state.bias) {
    state.bias = Fractions::of(affine.bias);
    state.factors = inverses_of(affine.divisors);
    for (const Term& term : affine.terms) {
      state.terms.emplace_back().weights = Fractions::of(weights_of(term.map));
    }
  }
  bool has_same_denominators = sgn(state.bias_factor) != 0;
  for (std::size_t term = 0; term < affine.terms.size(); ++term) {
    has_same_denominators &=
        nodes_[affine.terms[term].source].rows.denominator == state.terms[term].source_denominator;
  }
  if (!has_same_denominators) {
    find_denominator(affine, state);
  }
}

void ExactMaps::find_denominator(const Affine& affine, State& state) {
  Integer common = state.bias->denominator;
  for (std::size_t index = 0; index < affine.terms.size(); ++index) {
    ExactTerm& term = state.terms[index];
    term.source_denominator = nodes_[affine.terms[index].source].rows.denominator;
    common = lcm(common, term.weights.denominator * term.source_denominator);
  }
  for (ExactTerm& term : state.terms) {
    term.factor = common / (term.weights.denominator * term.source_denominator);
  }
  state.bias_factor = common / state.bias->denominator;
  state.rows.denominator = common * state.factors->denominator;
}

void ExactMaps::compute_row(std::size_t node, std::size_t index) {
  State& state = nodes_[node];
  const std::span<Integer> entries = state.rows.row(index);
  std::vector<std::uint32_t>& nonzero = state.nonzero_columns[index];
  if (!state.is_given) {
    for (const std::uint32_t column : nonzero) {
      entries[column] = 0;
    }
    const auto* affine = std::get_if<Affine>(&network_.nodes()[node].operation);
    affine != nullptr ? compute_affine(*affine, state, index)
                      : compute_hidden(layer_at(network_, node), state, index);
  }
  nonzero.clear();
  for (std::uint32_t column = 0; const Integer& entry : entries) {
    if (sgn(entry) != 0) {
      nonzero.push_back(column);
    }
    ++column;
  }
  state.is_done[index] = 1;
}

void ExactMaps::compute_affine(const Affine& affine, State& state, std::size_t index) {
  const std::span<Integer> sum = state.rows.row(index);
  add_product(sum[0], state.bias->numerators[index], state.bias_factor);
  for (std::size_t term = 0; term < affine.terms.size(); ++term) {
    const std::size_t source = affine.terms[term].source;
    const ExactTerm& exact = state.terms[term];
    const bool is_scaled = exact.factor != 1;
    const auto add = [&](std::size_t from, std::size_t entry) {
      const Integer& weight = exact.weights.numerators[entry];
      if (sgn(weight) == 0) {
        return;
      }
      finish_row(source, from);
      if (is_scaled && !nodes_[source].nonzero_columns[from].empty()) {
        scaled_ = weight * exact.factor;
      }
      add_multiple(sum, is_scaled ? scaled_ : weight, source, from);
    };
    std::visit([&](const auto& map) { for_each_in_row(map, index, add); }, affine.terms[term].map);
  }
  for (std::size_t column = 0; !affine.divisors.empty() && column < sum.size(); ++column) {
    if (sgn(sum[column]) != 0) {
      sum[column] *= state.factors->numerators[index];
    }
  }
}

void ExactMaps::compute_hidden(const Layer& layer, State& state, std::size_t unit) {
  const auto [from, factor] = passed_on(network_, layer, unit, signs_);
  if (factor != 0) {
    finish_row(layer.source, from);
    add_multiple(state.rows.row(unit),
                 factor == 1 ? state.factors->denominator : state.factors->numerators[unit],
                 layer.source, from);
  }
}

void ExactMaps::add_multiple(std::span<Integer> sum, const Integer& factor, std::size_t node,
                             std::size_t index) const {
  const std::span<const Integer> entries = nodes_[node].rows.row(index);
  for (const std::uint32_t column : nodes_[node].nonzero_columns[index]) {
    add_product(sum[column], factor, entries[column]);
  }
}

}  // namespace dualgraph
