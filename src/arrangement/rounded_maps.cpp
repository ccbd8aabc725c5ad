#include "arrangement/rounded_maps.hpp"

#include <algorithm>

namespace dualgraph {
namespace {

using simd::Doubles;
using simd::lanes;

/// Multiplies a row by factor / divisor, of which one is 1.
DUALGRAPH_KERNEL void scale_row(const double* from, double* to, std::size_t stride, double factor,
                                double divisor) {
  for (std::size_t at = 0; at < stride; at += lanes) {
    const Doubles values = simd::load(from + at);
    const Doubles errors = simd::load(from + stride + at);
    const Doubles scaled = values * factor / divisor;
    simd::store(to + at, scaled);
    simd::store(to + stride + at, widened(scaled, simd::abs(errors * factor / divisor),
                                          sum_error(1), (values != 0) | (errors != 0)));
  }
}

DUALGRAPH_KERNEL void copy_multiple(const double* from, double* to, std::size_t stride,
                                    double factor) {
  if (factor != 0 && factor != 1) {
    scale_row(from, to, stride, factor, 1);
    return;
  }
  const simd::Integers keep = simd::Integers{} - static_cast<std::int64_t>(factor == 1);
  for (std::size_t at = 0; at < 2 * stride; at += lanes) {
    simd::store(to + at, keep ? simd::load(from + at) : Doubles{});
  }
}

/// The most products that are summed for one output.
std::size_t fan_in(const Affine& affine) {
  std::vector<std::size_t> counts(affine.bias.size());
  for (const Term& term : affine.terms) {
    const auto weights = weights_of(term.map);
    for_each_entry(term.map, [&](std::size_t row, std::size_t /*column*/, std::size_t index) {
      counts[row] += weights[index] != 0 ? 1 : 0;
    });
  }
  return std::ranges::max(counts);
}

}  // namespace

RoundedMaps::RoundedMaps(const Network& network, std::size_t columns)
    : network_(network), columns_(columns), nodes_(network.nodes().size()) {
  for (const Layer& layer : network.layers()) {
    const auto* rectifier = std::get_if<Rectifier>(&network.nodes()[layer.node].operation);
    State& state = nodes_[layer.node];
    state.layer = &layer;
    state.is_relu = rectifier != nullptr &&
                    std::ranges::all_of(rectifier->slopes, [](double slope) { return slope == 0; });
    state.needs_rows = false;
    nodes_[layer.source].needs_rows = true;
  }
  bool is_local = has_extrema(network);
  for (const Node& node : network.nodes()) {
    if (const auto* affine = std::get_if<Affine>(&node.operation)) {
      for (const Term& term : affine->terms) {
        nodes_[term.source].needs_rows |= !can_read_through(term);
        is_local |= std::holds_alternative<Convolution>(term.map);
      }
    }
  }
  if (is_local) {
    changes_.emplace(network);
  }
}

bool RoundedMaps::can_read_through(const Term& term) const {
  return nodes_[term.source].is_relu && std::holds_alternative<DenseMap>(term.map);
}

RoundedMaps::State& RoundedMaps::prepared(std::size_t node) {
  State& state = nodes_[node];
  if (state.rows.size() != 0) {
    return state;
  }
  state.rows = RoundedRows(network_.nodes()[node].size(), columns_);
  if (const auto* affine = std::get_if<Affine>(&network_.nodes()[node].operation)) {
    const double relative_error = sum_error(fan_in(*affine));
    state.bias = state.rows;
    for (std::size_t row = 0; row < affine->bias.size(); ++row) {
      state.bias.set(row, 0, {affine->bias[row], relative_error * magnitude_of(affine->bias[row])});
    }
    for (const Term& term : affine->terms) {
      state.terms.emplace_back(term.map, columns_, relative_error);
    }
  }
  return state;
}

void RoundedMaps::evaluate(std::size_t node, SignView signs) {
  if (const Layer* layer = nodes_[node].layer) {
    for (std::size_t unit = 0, units = prepared(node).rows.size(); unit < units; ++unit) {
      evaluate_unit(*layer, unit, signs);
    }
  } else {
    evaluate_affine(node, {});
  }
}

void RoundedMaps::evaluate_steps(std::span<const std::size_t> steps, SignView signs) {
  for (const std::size_t node : steps) {
    const Layer* layer = nodes_[node].layer;
    const ValueSet* changed = changes_ ? &changes_->advance(node, signs) : nullptr;
    const bool is_whole = changed == nullptr || changed->is_all();
    if (layer == nullptr) {
      is_whole ? evaluate_affine(node, signs) : update_affine(node, changed->listed());
    } else if (nodes_[node].needs_rows && is_whole) {
      evaluate(node, signs);
    } else if (nodes_[node].needs_rows) {
      for (const std::uint32_t unit : changed->listed()) {
        evaluate_unit(*layer, unit, signs);
      }
    }
  }
}

void RoundedMaps::evaluate_unit(const Layer& layer, std::size_t unit, SignView signs) {
  const RoundedRows& source = rows(layer.source);
  const auto [from, factor] = passed_on(network_, layer, unit, signs);
  copy_multiple(source.data(from), rows(layer.node).data(unit), source.stride(), factor);
}

// Each row gets the digits that `evaluate_affine` gives it.
void RoundedMaps::update_affine(std::size_t node, std::span<const std::uint32_t> changed) {
  const auto& affine = std::get<Affine>(network_.nodes()[node].operation);
  State& state = nodes_[node];
  RoundedRows& sum = state.rows;
  for (const std::uint32_t row : changed) {
    copy_multiple(state.bias.data(row), sum.data(row), sum.stride(), 1);
  }
  for (std::size_t index = 0; index < affine.terms.size(); ++index) {
    state.terms[index].add_to(rows(affine.terms[index].source), changed, sum);
  }
  for (std::size_t at = 0; !affine.divisors.empty() && at < changed.size(); ++at) {
    const std::uint32_t row = changed[at];
    scale_row(sum.data(row), sum.data(row), sum.stride(), 1, affine.divisors[row]);
  }
}

void RoundedMaps::evaluate_affine(std::size_t node, SignView signs) {
  const auto& affine = std::get<Affine>(network_.nodes()[node].operation);
  State& state = prepared(node);
  RoundedRows& sum = state.rows;
  const std::size_t stride = sum.stride();
  sum = state.bias;
  for (std::size_t index = 0; index < affine.terms.size(); ++index) {
    const Term& term = affine.terms[index];
    if (!signs.empty() && can_read_through(term)) {
      const Layer& layer = *nodes_[term.source].layer;
      state.terms[index].add_rectified_to(rows(layer.source), signs, layer.first_neuron, sum);
    } else {
      state.terms[index].add_to(rows(term.source), sum);
    }
  }
  for (std::size_t row = 0; row < affine.divisors.size(); ++row) {
    scale_row(sum.data(row), sum.data(row), stride, 1, affine.divisors[row]);
  }
}

}  // namespace dualgraph
