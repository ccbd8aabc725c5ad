#include "arrangement/exact_maps.hpp"

#include <algorithm>

namespace dualgraph {
namespace {

void multiply_row(std::span<Integer> row, const Integer& factor) {
  if (factor != 1) {
    for (Integer& entry : row) {
      entry *= factor;
    }
  }
}

Fractions inverses_of(std::span<const double> divisors) {
  std::vector<Rational> inverses;
  inverses.reserve(divisors.size());
  for (const double divisor : divisors) {
    inverses.emplace_back(1 / Rational(divisor));
  }
  return Fractions::of(inverses);
}

void list_nonzero_columns(const ExactRows& rows, std::vector<std::vector<std::size_t>>& lists) {
  lists.resize(rows.size());
  for (std::size_t row = 0; row < lists.size(); ++row) {
    lists[row].clear();
    for (std::size_t column = 0; column < rows.columns; ++column) {
      if (sgn(rows.row(row)[column]) != 0) {
        lists[row].push_back(column);
      }
    }
  }
}

}  // namespace

ExactMaps::ExactMaps(const Network& network, std::size_t columns)
    : network_(network), nodes_(network.nodes().size()) {
  for (State& state : nodes_) {
    state.rows.columns = columns;
  }
}

void ExactMaps::set_inputs(ExactRows inputs) {
  for (State& state : nodes_) {
    state.rows.columns = inputs.columns;
  }
  rows(0) = std::move(inputs);
}

void ExactMaps::evaluate(std::size_t node, SignView signs) {
  evaluate_lazily(node, signs);
  complete(node);
}

void ExactMaps::evaluate_lazily(std::size_t node, SignView signs) {
  const auto& operation = network_.nodes()[node].operation;
  if (const auto* affine = std::get_if<Affine>(&operation)) {
    begin_affine(*affine, nodes_[node]);
  } else {
    const auto layer = std::ranges::find(network_.layers(), node, &Layer::node);
    evaluate_rectifier(std::get<Rectifier>(operation), nodes_[node], layer->first_neuron, signs);
  }
}

std::span<const Integer> ExactMaps::row(std::size_t node, std::size_t index) {
  State& state = nodes_[node];
  if (!state.is_pending.empty() && state.is_pending[index]) {
    compute_row(std::get<Affine>(network_.nodes()[node].operation), state, index);
    state.is_pending[index] = false;
  }
  return state.rows.row(index);
}

void ExactMaps::complete(std::size_t node) {
  for (std::size_t index = 0; index < nodes_[node].is_pending.size(); ++index) {
    row(node, index);
  }
}

void ExactMaps::begin_affine(const Affine& affine, State& state) {
  if (!state.bias) {
    state.bias = Fractions::of(affine.bias);
    state.factors = inverses_of(affine.divisors);
    for (const Term& term : affine.terms) {
      state.terms.emplace_back().weights = Fractions::of(weights_of(term.map));
    }
  }
  bool has_same_denominators = sgn(state.bias_factor) != 0;
  for (std::size_t term = 0; term < affine.terms.size(); ++term) {
    complete(affine.terms[term].source);
    const ExactRows& source = rows(affine.terms[term].source);
    list_nonzero_columns(source, state.terms[term].nonzero_columns);
    has_same_denominators &= source.denominator == state.terms[term].source_denominator;
  }
  if (!has_same_denominators) {
    find_denominator(affine, state);
  }
  state.rows.numerators.resize(affine.bias.size() * state.rows.columns);
  state.is_pending.assign(affine.bias.size(), true);
}

void ExactMaps::find_denominator(const Affine& affine, State& state) {
  Integer common = state.bias->denominator;
  for (std::size_t index = 0; index < affine.terms.size(); ++index) {
    ExactTerm& term = state.terms[index];
    term.source_denominator = rows(affine.terms[index].source).denominator;
    common = lcm(common, term.weights.denominator * term.source_denominator);
  }
  for (ExactTerm& term : state.terms) {
    term.factor = common / (term.weights.denominator * term.source_denominator);
  }
  state.bias_factor = common / state.bias->denominator;
  state.rows.denominator = common * state.factors->denominator;
}

void ExactMaps::compute_row(const Affine& affine, State& state, std::size_t index) {
  const std::span<Integer> sum = state.rows.row(index);
  std::ranges::fill(sum, 0);
  add_product(sum[0], state.bias->numerators[index], state.bias_factor);
  for (std::size_t term = 0; term < affine.terms.size(); ++term) {
    add_term(affine.terms[term], state.terms[term], index, sum);
  }
  if (!affine.divisors.empty()) {
    multiply_row(sum, state.factors->numerators[index]);
  }
}

void ExactMaps::add_term(const Term& term, const ExactTerm& exact, std::size_t index,
                         std::span<Integer> sum) {
  const ExactRows& source = rows(term.source);
  const bool is_scaled = exact.factor != 1;
  const auto add = [&](std::size_t from, std::size_t entry) {
    const Integer& weight = exact.weights.numerators[entry];
    if (exact.nonzero_columns[from].empty() || sgn(weight) == 0) {
      return;
    }
    if (is_scaled) {
      scaled_ = weight * exact.factor;
    }
    for (const std::size_t column : exact.nonzero_columns[from]) {
      add_product(sum[column], is_scaled ? scaled_ : weight, source.row(from)[column]);
    }
  };
  std::visit([&](const auto& map) { for_each_in_row(map, index, add); }, term.map);
}

void ExactMaps::evaluate_rectifier(const Rectifier& rectifier, State& state,
                                   std::size_t first_neuron, SignView signs) {
  if (!state.factors) {
    state.factors = Fractions::of(rectifier.slopes);
  }
  const Fractions& slopes = *state.factors;
  state.rows.numerators.resize(rectifier.slopes.size() * state.rows.columns);
  state.rows.denominator = rows(rectifier.source).denominator * slopes.denominator;
  for (std::size_t index = 0; index < rectifier.slopes.size(); ++index) {
    const Integer& factor =
        is_active(signs, first_neuron + index) ? slopes.denominator : slopes.numerators[index];
    if (sgn(factor) == 0) {
      std::ranges::fill(state.rows.row(index), 0);
    } else {
      std::ranges::copy(row(rectifier.source, index), state.rows.row(index).begin());
      multiply_row(state.rows.row(index), factor);
    }
  }
}

}  // namespace dualgraph
