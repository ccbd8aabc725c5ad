#include "arrangement/rounded_maps.hpp"

#include <algorithm>

namespace dualgraph {
namespace {

using simd::Doubles;
using simd::lanes;

/// Multiplies a row by factor / divisor, of which one is 1.
void scale_row(const double* from, double* to, std::size_t stride, double factor, double divisor) {
  for (std::size_t at = 0; at < stride; at += lanes) {
    const Doubles values = simd::load(from + at);
    const Doubles errors = simd::load(from + stride + at);
    const Doubles scaled = values * factor / divisor;
    simd::store(to + at, scaled);
    simd::store(to + stride + at, widened(scaled, simd::abs(errors * factor / divisor),
                                          sum_error(1), (values != 0) | (errors != 0)));
  }
}

DUALGRAPH_KERNEL void rectify(const RoundedRows& source, std::span<const double> slopes,
                              SignView signs, std::size_t first_neuron, RoundedRows& result) {
  const std::size_t stride = source.stride();
  for (std::size_t row = 0; row < source.size(); ++row) {
    const bool active = is_active(signs, first_neuron + row);
    if (slopes[row] != 0 && !active) {
      scale_row(source.data(row), result.data(row), stride, slopes[row], 1);
      continue;
    }
    const simd::Integers keep = simd::Integers{} - static_cast<std::int64_t>(active);
    for (std::size_t at = 0; at < 2 * stride; at += lanes) {
      simd::store(result.data(row) + at, keep ? simd::load(source.data(row) + at) : Doubles{});
    }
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
    const auto& slopes = std::get<Rectifier>(network.nodes()[layer.node].operation).slopes;
    State& state = nodes_[layer.node];
    state.layer = &layer;
    state.is_relu = std::ranges::all_of(slopes, [](double slope) { return slope == 0; });
    state.needs_rows = false;
    nodes_[layer.source].needs_rows = true;
  }
  for (const Node& node : network.nodes()) {
    if (const auto* affine = std::get_if<Affine>(&node.operation)) {
      for (const Term& term : affine->terms) {
        nodes_[term.source].needs_rows |= !can_read_through(term);
      }
    }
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
    rectify(rows(layer->source), std::get<Rectifier>(network_.nodes()[node].operation).slopes,
            signs, layer->first_neuron, prepared(node).rows);
  } else {
    evaluate_affine(node, {});
  }
}

void RoundedMaps::evaluate_steps(std::span<const std::size_t> steps, SignView signs) {
  for (const std::size_t node : steps) {
    if (nodes_[node].layer == nullptr) {
      evaluate_affine(node, signs);
    } else if (nodes_[node].needs_rows) {
      evaluate(node, signs);
    }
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
