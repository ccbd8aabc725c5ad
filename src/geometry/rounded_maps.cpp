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

/// Appends, for each group of rows and each column, the group's weights, then their magnitudes.
void interleave(std::span<const double> weights, std::size_t rows, std::vector<double>& all) {
  const std::size_t columns = weights.size() / rows;
  all.resize(all.size() + simd::padded(rows) * columns * 2);
  const auto packed = std::span(all).last(simd::padded(rows) * columns * 2);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      const std::size_t at = (row / lanes * columns + column) * 2 * lanes + row % lanes;
      packed[at] = weights[row * columns + column];
      packed[at + lanes] = magnitude_of(packed[at]);
    }
  }
}

/// Nothing for a sparse map.
std::vector<double> packed_weights(const LinearMap& map) {
  std::vector<double> packed;
  if (const auto* dense = std::get_if<DenseMap>(&map)) {
    interleave(dense->weights, dense->rows, packed);
  } else if (const auto* convolution = std::get_if<Convolution>(&map)) {
    const std::size_t size = convolution->weights.size() / convolution->groups;
    for (std::size_t group = 0; group < convolution->groups; ++group) {
      interleave(weights_of(map).subspan(group * size, size),
                 convolution->output_channels / convolution->groups, packed);
    }
  }
  return packed;
}

/// Copies rows with their errors widened for use in a sum. Marks and lists those that are not
/// exactly zero, and returns how many these are.
DUALGRAPH_KERNEL std::size_t load_operands(const RoundedRows& source, double relative,
                                           RoundedRows& operands,
                                           std::span<std::uint8_t> is_nonzero,
                                           std::span<std::uint32_t> nonzero) {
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
    count += is_nonzero[row] = simd::any(any_inexact) ? 1 : 0;
  }
  return count;
}

/// An operand, and its column among the weights.
struct Tap {
  std::uint32_t column;
  std::uint32_t source;
};

Tap as_tap(Tap tap) {
  return tap;
}

Tap as_tap(std::uint32_t source) {
  return {source, source};
}

/// Adds to the first `count` rows of one group of `interleave`, which lie `step` values apart.
template <class Taps>
void add_group(const double* group, const Taps& taps, const RoundedRows& operands, double* rows,
               std::size_t step, std::size_t count) {
  const std::size_t stride = operands.stride();
  for (std::size_t at = 0; at < stride; at += lanes) {
    std::array<Doubles, lanes> values{};
    std::array<Doubles, lanes> errors{};
    for (const auto entry : taps) {
      const auto [column, source] = as_tap(entry);
      const double* weights = group + column * 2 * lanes;
      const Doubles value = simd::load(operands.data(source) + at);
      const Doubles error = simd::load(operands.data(source) + stride + at);
      for (std::size_t row = 0; row < lanes; ++row) {
        values[row] += weights[row] * value;
        errors[row] += weights[lanes + row] * error;
      }
    }
    for (std::size_t row = 0; row < lanes && row < count; ++row) {
      double* to = rows + row * step + at;
      simd::store(to, simd::load(to) + values[row]);
      simd::store(to + stride, simd::load(to + stride) + errors[row]);
    }
  }
}

DUALGRAPH_KERNEL void add_dense(std::span<const double> packed, std::size_t sources,
                                const RoundedRows& operands, std::span<const std::uint32_t> nonzero,
                                RoundedRows& sum) {
  for (std::size_t first = 0; first < sum.size(); first += lanes) {
    add_group(&packed[first * sources * 2], nonzero, operands, sum.data(first), 2 * sum.stride(),
              lanes);
  }
}

/// What the kernel sees of one group's channels from one output pixel, without exact zeros.
std::span<const Tap> list_taps(const Convolution& map, std::size_t group, std::size_t pixel,
                               std::span<const std::uint8_t> is_nonzero, std::span<Tap> taps) {
  const std::size_t channels = map.input_channels / map.groups;
  const std::size_t area = map.input[0] * map.input[1];
  const std::size_t window = map.kernel[0] * map.kernel[1];
  // A position in the leading padding wraps around to a huge number.
  const std::size_t top = pixel / map.output[1] * map.stride[0] - map.padding_before[0];
  const std::size_t left = pixel % map.output[1] * map.stride[1] - map.padding_before[1];
  std::size_t count = 0;
  for (std::size_t down = 0; down < map.kernel[0]; ++down) {
    for (std::size_t across = 0; across < map.kernel[1]; ++across) {
      const std::size_t y = top + down * map.dilation[0];
      const std::size_t x = left + across * map.dilation[1];
      if (y >= map.input[0] || x >= map.input[1]) {
        continue;
      }
      Tap tap{static_cast<std::uint32_t>(down * map.kernel[1] + across),
              static_cast<std::uint32_t>(group * channels * area + y * map.input[1] + x)};
      for (std::size_t channel = 0; channel < channels; ++channel) {
        taps[count] = tap;
        count += is_nonzero[tap.source];
        tap.column += window;
        tap.source += area;
      }
    }
  }
  return taps.first(count);
}

/// Each output pixel is a dense layer on its patch. `taps` has room for one.
DUALGRAPH_KERNEL void add_convolution(const Convolution& map, std::span<const double> packed,
                                      const RoundedRows& operands,
                                      std::span<const std::uint8_t> is_nonzero, std::span<Tap> taps,
                                      RoundedRows& sum) {
  const std::size_t channels = map.output_channels / map.groups;
  const std::size_t area = map.output[0] * map.output[1];
  for (std::size_t group = 0; group < map.groups; ++group) {
    for (std::size_t pixel = 0; pixel < area; ++pixel) {
      const std::span<const Tap> patch = list_taps(map, group, pixel, is_nonzero, taps);
      for (std::size_t first = 0; first < channels; first += lanes) {
        add_group(&packed[(group * simd::padded(channels) + first) * taps.size() * 2], patch,
                  operands, sum.data((group * channels + first) * area + pixel),
                  area * 2 * sum.stride(), channels - first);
      }
    }
  }
}

DUALGRAPH_KERNEL void add_sparse(const SparseMap& map, const RoundedRows& operands,
                                 RoundedRows& sum) {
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
      set(index, column, rounded_quotient(exact.row(index)[column], exact.denominator));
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
    state.packed_weights.push_back(packed_weights(term.map));
    if (columns_of(term.map) > operands_.size()) {
      operands_ = RoundedRows(columns_of(term.map), columns_);
      nonzero_operands_.resize(operands_.size());
      is_nonzero_.resize(operands_.size());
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
        load_operands(source, state.relative_error, operands_, is_nonzero_, nonzero_operands_);
    if (std::holds_alternative<DenseMap>(term.map)) {
      add_dense(state.packed_weights[index], source.size(), operands_,
                std::span(nonzero_operands_).first(count), sum);
    } else if (const auto* convolution = std::get_if<Convolution>(&term.map)) {
      std::vector<Tap> taps(convolution->weights.size() / convolution->output_channels);
      add_convolution(*convolution, state.packed_weights[index], operands_, is_nonzero_, taps, sum);
    } else {
      add_sparse(std::get<SparseMap>(term.map), operands_, sum);
    }
  }
  for (std::size_t row = 0; row < affine.divisors.size(); ++row) {
    scale_row(sum.data(row), sum.data(row), stride, 1, affine.divisors[row]);
  }
}

}  // namespace dualgraph
