#include "arrangement/comparisons.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace dualgraph {
namespace {

/// A value that is (weight * one other value + bias) / divisor, as a permutation, a concatenation
/// or a batch normalisation gives.
struct Rescaled {
  std::size_t node = 0;
  double weight = 0;
  double bias = 0;
  double divisor = 1;

  bool operator==(const Rescaled&) const = default;
};

/// If there is one, `value` becomes the place of that other value.
std::optional<Rescaled> as_rescaled(const Affine& affine, std::size_t& value) {
  const std::size_t row = value;
  std::size_t entries = 0;
  Rescaled found{.bias = affine.bias[row],
                 .divisor = affine.divisors.empty() ? 1 : affine.divisors[row]};
  for (const Term& term : affine.terms) {
    const auto* sparse = std::get_if<SparseMap>(&term.map);
    if (sparse == nullptr) {
      return std::nullopt;
    }
    for_each_in_row(*sparse, row, [&](std::size_t column, std::size_t index) {
      ++entries;
      found.node = term.source;
      found.weight = sparse->weights[index];
      value = column;
    });
  }
  return entries == 1 && found.weight != 0 ? std::optional(found) : std::nullopt;
}

/// Returns whether some coefficient of the difference is proved not to be zero.
DUALGRAPH_KERNEL bool subtract_rows(const double* left, const double* right, double* to,
                                    std::size_t stride) {
  simd::Integers is_nonzero{};
  for (std::size_t at = 0; at < stride; at += simd::lanes) {
    const simd::Doubles values = simd::load(left + at) - simd::load(right + at);
    const simd::Doubles inherited =
        simd::load(left + stride + at) + simd::load(right + stride + at);
    const simd::Doubles errors =
        widened(values, inherited, sum_error(2), (values != 0) | (inherited != 0));
    simd::store(to + at, values);
    simd::store(to + stride + at, errors);
    is_nonzero |= simd::abs(values) > errors;
  }
  return simd::any(is_nonzero);
}

}  // namespace

Comparisons::Comparisons(const Network& network, RoundedMaps& rounded, IsZero is_zero)
    : network_(network),
      rounded_(rounded),
      is_zero_(std::move(is_zero)),
      rows_(network.nodes().size()),
      signs_(words_for(network.bits())),
      implied_(signs_),
      implied_signs_(signs_),
      repeated_(has_extrema(network) ? network.bits() : 0) {}

void Comparisons::update(const Layer& layer, SignView signs) {
  if (rows_[layer.node].size() == 0) {
    rows_[layer.node] = RoundedRows(layer.width, rounded_.rows(layer.source).stride());
  }
  ValueSet& changed = rounded_.changes().of_members(layer);
  const auto update_window = [&](std::size_t unit, const auto& is_stale) {
    const Choice choice = network_.choice(layer, unit);
    const std::size_t winner = choice.winner(signs);
    for (std::size_t neuron = choice.first_neuron; neuron < choice.end_neuron(); ++neuron) {
      if (const Choice::Operands values = choice.operands(neuron, winner); is_stale(values)) {
        compare(layer, neuron, values, signs);
      }
    }
  };
  const auto always = [](Choice::Operands /*values*/) { return true; };
  std::size_t latest = no_neuron;
  for_each_difference(
      signs, signs_, layer.first_neuron, layer.end_neuron(), [&](std::size_t neuron) {
        flip(signs_, neuron);
        const std::size_t unit = network_.unit_of(neuron);
        if (std::exchange(latest, unit) != unit && layer.is_many_way && !changed.is_all()) {
          update_window(unit, always);
        }
      });
  if (changed.is_all()) {
    for (std::size_t unit = 0, units = network_.nodes()[layer.node].size(); unit < units; ++unit) {
      update_window(unit, always);
    }
  } else {
    for (const std::size_t value : changed.listed()) {
      for (const std::size_t unit : rounded_.changes().windows_with(layer, value)) {
        update_window(unit, [&](Choice::Operands values) {
          return values.minuend == value || values.subtrahend == value;
        });
      }
    }
  }
  changed.clear();
}

void Comparisons::add_implied_zeros(std::span<Word> zero) const {
  for (std::size_t word = 0; word < implied_.size(); ++word) {
    for (Word rest = implied_[word]; rest != 0; rest &= rest - 1) {
      const std::size_t neuron = (word + 1) * word_bits - 1 - std::countr_zero(rest);
      if (repeated_[neuron] == no_neuron || is_active(zero, repeated_[neuron])) {
        zero[word] |= bit_of(neuron);
      }
    }
  }
}

/// Follows two values back through steps that treat them alike, to a ReLU that sets one of them to
/// zero.
std::optional<Comparisons::Tie> Comparisons::trace(std::size_t node, Choice::Operands values,
                                                   SignView signs) const {
  auto& [left, right] = values;
  bool keeps_order = true;
  while (left != right && node > 0) {
    if (const auto* affine = std::get_if<Affine>(&network_.nodes()[node].operation)) {
      const std::optional<Rescaled> step = as_rescaled(*affine, left);
      if (!step || step != as_rescaled(*affine, right)) {
        return std::nullopt;
      }
      keeps_order = keeps_order == ((step->weight > 0) == (step->divisor > 0));
      node = step->node;
      continue;
    }
    const Layer& layer = layer_at(network_, node);
    const PassedOn first = passed_on(network_, layer, left, signs);
    const PassedOn second = passed_on(network_, layer, right, signs);
    if (first.factor == 0 && second.factor == 0) {
      return Tie{};
    }
    if (first.factor == 0 || second.factor == 0) {
      const std::size_t neuron = layer.first_neuron + (first.factor == 0 ? right : left);
      return is_active(signs, neuron)
                 ? std::optional(Tie{neuron, keeps_order == (second.factor == 0)})
                 : std::nullopt;
    }
    if (!layer.is_extremum) {
      return std::nullopt;
    }
    values = {first.source, second.source};
    node = layer.source;
  }
  return left == right ? std::optional(Tie{}) : std::nullopt;
}

void Comparisons::compare(const Layer& layer, std::size_t neuron, Choice::Operands values,
                          SignView signs) {
  const RoundedRows& source = rounded_.rows(layer.source);
  RoundedRows& rows = rows_[layer.node];
  const std::size_t index = neuron - layer.first_neuron;
  const bool is_nonzero = subtract_rows(source.data(values.minuend), source.data(values.subtrahend),
                                        rows.data(index), rows.stride());
  std::optional<Tie> tie = trace(layer.source, values, signs);
  if (!is_nonzero && (!tie || tie->repeated != no_neuron) &&
      (rows.row(index).is_exact_zero() || is_zero_(neuron))) {
    tie = Tie{};
  }
  if (tie && tie->repeated == no_neuron) {
    std::fill_n(rows.data(index), 2 * rows.stride(), 0.0);
  }
  set_active(implied_, neuron, tie.has_value());
  set_active(implied_signs_, neuron, tie && tie->is_positive);
  repeated_[neuron] = tie ? tie->repeated : no_neuron;
}

}  // namespace dualgraph
