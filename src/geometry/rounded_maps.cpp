// The bound for y = W x + b is |W| (e + g |x|) + g |b|, where e bounds the error of x and g that of
// a sum (Higham, "Accuracy and Stability of Numerical Algorithms", section 3.1).
#include "geometry/rounded_maps.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace dualgraph {
namespace {

using simd::Doubles;
using simd::lanes;

double magnitude_of(double weight) {
  return weight == 0 ? 0 : std::abs(weight) + error_floor;
}

/// For each group of rows and each column: the group's weights, then their magnitudes.
std::vector<double> interleave(const DenseMap& map) {
  std::vector<double> packed(simd::padded(map.rows) * map.columns * 2);
  for (std::size_t row = 0; row < map.rows; ++row) {
    for (std::size_t column = 0; column < map.columns; ++column) {
      const std::size_t at = (row / lanes * map.columns + column) * 2 * lanes + row % lanes;
      packed[at] = map.weights[row * map.columns + column];
      packed[at + lanes] = magnitude_of(packed[at]);
    }
  }
  return packed;
}

/// Copies rows with their errors widened for use in a sum. Lists those that are not exactly zero,
/// and returns how many these are.
DUALGRAPH_KERNEL std::size_t load_operands(const RoundedRows& source, double relative,
                                           RoundedRows& operands, std::span<std::size_t> nonzero) {
  const std::size_t stride = source.stride();
  std::size_t count = 0;
  for (std::size_t row = 0; row < source.size(); ++row) {
    const double* from = source.data(row);
    double* to = operands.data(row);
    simd::Integers any_inexact{};
    for (std::size_t at = 0; at < stride; at += lanes) {
      const Doubles values = simd::load(from + at);
      const Doubles errors = simd::load(from + stride + at);
      const simd::Integers is_inexact = (values != 0) | (errors != 0);
      any_inexact |= is_inexact;
      simd::store(to + at, values);
      simd::store(to + stride + at, widened(values, errors, relative, is_inexact));
    }
    nonzero[count] = row;
    count += simd::any(any_inexact) ? 1 : 0;
  }
  return count;
}

DUALGRAPH_KERNEL void add_dense(std::span<const double> packed, std::size_t sources,
                                const RoundedRows& operands, std::span<const std::size_t> nonzero,
                                RoundedRows& sum) {
  const std::size_t stride = sum.stride();
  for (std::size_t first = 0; first < sum.size(); first += lanes) {
    const double* group = &packed[first * sources * 2];
    for (std::size_t at = 0; at < stride; at += lanes) {
      std::array<Doubles, lanes> values;
      std::array<Doubles, lanes> errors;
      for (std::size_t row = 0; row < lanes; ++row) {
        values[row] = simd::load(sum.data(first + row) + at);
        errors[row] = simd::load(sum.data(first + row) + stride + at);
      }
      for (const std::size_t source : nonzero) {
        const double* weights = group + source * 2 * lanes;
        const Doubles value = simd::load(operands.data(source) + at);
        const Doubles error = simd::load(operands.data(source) + stride + at);
        for (std::size_t row = 0; row < lanes; ++row) {
          values[row] += weights[row] * value;
          errors[row] += weights[lanes + row] * error;
        }
      }
      for (std::size_t row = 0; row < lanes; ++row) {
        simd::store(sum.data(first + row) + at, values[row]);
        simd::store(sum.data(first + row) + stride + at, errors[row]);
      }
    }
  }
}

template <class Map>
void add_entries(const Map& map, const RoundedRows& operands, RoundedRows& sum) {
  const std::size_t stride = sum.stride();
  for (std::size_t row = 0; row < sum.size(); ++row) {
    for (std::size_t at = 0; at < stride; at += lanes) {
      Doubles value = simd::load(sum.data(row) + at);
      Doubles error = simd::load(sum.data(row) + stride + at);
      for_each_in_row(map, row, [&](std::size_t source, std::size_t index) {
        value += map.weights[index] * simd::load(operands.data(source) + at);
        error += magnitude_of(map.weights[index]) * simd::load(operands.data(source) + stride + at);
      });
      simd::store(sum.data(row) + at, value);
      simd::store(sum.data(row) + stride + at, error);
    }
  }
}

DUALGRAPH_KERNEL void add_structured(const LinearMap& map, const RoundedRows& operands,
                                     RoundedRows& sum) {
  if (const auto* sparse = std::get_if<SparseMap>(&map)) {
    add_entries(*sparse, operands, sum);
  } else if (const auto* convolution = std::get_if<Convolution>(&map)) {
    add_entries(*convolution, operands, sum);
  }
}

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

RoundedRows::RoundedRows(const ExactRows& exact) : RoundedRows(exact.size(), exact.columns) {
  for (std::size_t index = 0; index < size_; ++index) {
    for (std::size_t column = 0; column < exact.columns; ++column) {
      const Rounded entry = rounded_quotient(exact.row(index)[column], exact.denominator);
      data(index)[column] = entry.value;
      data(index)[stride_ + column] = entry.error;
    }
  }
}

RoundedMaps::RoundedMaps(const Network& network, std::size_t columns)
    : network_(network), columns_(columns), nodes_(network.nodes().size()) {}

void RoundedMaps::prepare(const Node& node, State& state) {
  state.rows = RoundedRows(node.size(), columns_);
  const auto* affine = std::get_if<Affine>(&node.operation);
  if (affine == nullptr) {
    return;
  }
  state.relative_error = sum_error(fan_in(*affine));
  for (const Term& term : affine->terms) {
    const auto* dense = std::get_if<DenseMap>(&term.map);
    state.dense_weights.push_back(dense != nullptr ? interleave(*dense) : std::vector<double>{});
    if (columns_of(term.map) > operands_.size()) {
      operands_ = RoundedRows(columns_of(term.map), columns_);
      nonzero_operands_.resize(operands_.size());
    }
  }
}

void RoundedMaps::evaluate(std::size_t node, SignView signs) {
  State& state = nodes_[node];
  if (state.rows.size() == 0) {
    prepare(network_.nodes()[node], state);
  }
  const auto& operation = network_.nodes()[node].operation;
  if (const auto* affine = std::get_if<Affine>(&operation)) {
    evaluate_affine(*affine, state);
  } else {
    const auto layer = std::ranges::find(network_.layers(), node, &Layer::node);
    rectify(rows(layer->source), std::get<Rectifier>(operation).slopes, signs, layer->first_neuron,
            state.rows);
  }
}

void RoundedMaps::evaluate_affine(const Affine& affine, State& state) {
  RoundedRows& sum = state.rows;
  const std::size_t stride = sum.stride();
  std::fill_n(sum.data(0), simd::padded(sum.size()) * 2 * stride, 0.0);
  for (std::size_t row = 0; row < sum.size(); ++row) {
    sum.data(row)[0] = affine.bias[row];
    sum.data(row)[stride] = state.relative_error * magnitude_of(affine.bias[row]);
  }
  for (std::size_t index = 0; index < affine.terms.size(); ++index) {
    const Term& term = affine.terms[index];
    const RoundedRows& source = rows(term.source);
    const std::size_t count =
        load_operands(source, state.relative_error, operands_, nonzero_operands_);
    if (std::holds_alternative<DenseMap>(term.map)) {
      add_dense(state.dense_weights[index], source.size(), operands_,
                std::span(nonzero_operands_).first(count), sum);
    } else {
      add_structured(term.map, operands_, sum);
    }
  }
  for (std::size_t row = 0; row < affine.divisors.size(); ++row) {
    scale_row(sum.data(row), sum.data(row), stride, 1, affine.divisors[row]);
  }
}

}  // namespace dualgraph
