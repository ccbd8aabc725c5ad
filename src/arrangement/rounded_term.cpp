#include "arrangement/rounded_term.hpp"

#include <algorithm>
#include <array>
#include <cassert>

namespace dualgraph {
namespace {

using simd::Doubles;
using simd::lanes;

/// Appends, for each group of rows and each column, the group's weights, then their magnitudes.
void interleave(std::span<const double> weights, std::size_t rows, simd::Array<double>& all) {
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
simd::Array<double> packed_weights(const LinearMap& map) {
  simd::Array<double> packed;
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

/// One vector of columns of the sums for one group of `interleave`.
class GroupSums {
 public:
  [[gnu::always_inline]] void add(const double* weights, const double* operand,
                                  std::size_t stride) {
    const Doubles value = simd::load(operand);
    const Doubles error = simd::load(operand + stride);
    for (std::size_t row = 0; row < lanes; ++row) {
      values_[row] += weights[row] * value;
      errors_[row] += weights[lanes + row] * error;
    }
  }

  /// Adds the first `count` sums to rows that lie `step` values apart.
  [[gnu::always_inline]] void add_to(double* rows, std::size_t stride, std::size_t step,
                                     std::size_t count) const {
    for (std::size_t row = 0; row < lanes && row < count; ++row) {
      double* to = rows + row * step;
      simd::store(to, simd::load(to) + values_[row]);
      simd::store(to + stride, simd::load(to + stride) + errors_[row]);
    }
  }

 private:
  std::array<Doubles, lanes> values_{};
  std::array<Doubles, lanes> errors_{};
};

/// `columns` says where each of the operands has its weights.
[[gnu::always_inline]] inline GroupSums sum_group(const double* group, const RoundedRows& operands,
                                                  std::span<const std::uint32_t> columns,
                                                  std::size_t at) {
  GroupSums sums;
  const std::size_t stride = operands.stride();
  const double* operand = operands.data(0) + at;
  for (const std::size_t column : columns) {
    sums.add(group + column * 2 * lanes, operand, stride);
    operand += 2 * stride;
  }
  return sums;
}

/// Three columns of the sums for two groups of `interleave`, with a vector for each column of a
/// group. For 3 or 6 columns this takes half the loads of `GroupSums`, which limit its speed.
class TripleSums {
 public:
  static constexpr std::size_t columns = 3;

  /// The weights of the second group lie `step` values after those of the first.
  [[gnu::always_inline]] void add(const double* weights, std::size_t step, const double* operand,
                                  std::size_t stride) {
    for (std::size_t part = 0; part < 2; ++part) {
      const Doubles first = simd::load(weights + part * lanes);
      const Doubles second = simd::load(weights + step + part * lanes);
      for (std::size_t column = 0; column < columns; ++column) {
        sums_[part][column] += first * operand[part * stride + column];
        sums_[2 + part][column] += second * operand[part * stride + column];
      }
    }
  }

  /// Also adds 0 to a fourth column, which must exist.
  [[gnu::always_inline]] void add_to(double* rows, std::size_t stride) const {
    for (std::size_t index = 0; index < sums_.size(); ++index) {
      const auto& [left, middle, right] = sums_[index];
      for (std::size_t row = 0; row < lanes; ++row) {
        double* to = rows + ((index / 2 * lanes + row) * 2 + index % 2) * stride;
        simd::store(to, simd::load(to) + Doubles{left[row], middle[row], right[row], 0});
      }
    }
  }

 private:
  /// The values and then the errors, of the first group and then of the second.
  std::array<std::array<Doubles, columns>, 4> sums_{};
};

/// Calls `visit(place in the kernel, input pixel)` for what one output pixel sees.
template <class Visit>
void for_each_in_window(const Convolution& map, std::size_t row, std::size_t column,
                        const Visit& visit) {
  for (std::size_t down = 0; down < map.kernel[0]; ++down) {
    // A position in the leading padding wraps around to a huge number.
    const std::size_t y = row * map.stride[0] + down * map.dilation[0] - map.padding_before[0];
    for (std::size_t across = 0; y < map.input[0] && across < map.kernel[1]; ++across) {
      const std::size_t x =
          column * map.stride[1] + across * map.dilation[1] - map.padding_before[1];
      if (x < map.input[1]) {
        visit(down * map.kernel[1] + across, y * map.input[1] + x);
      }
    }
  }
}

/// The number of operands in one output's sum, or 0 for a sparse map, whose operands are not
/// packed.
std::size_t operands_of(const LinearMap& map) {
  if (const auto* convolution = std::get_if<Convolution>(&map)) {
    return convolution->weights.size() / convolution->output_channels;
  }
  return std::holds_alternative<DenseMap>(map) ? columns_of(map) : 0;
}

/// Copies a row, with its errors widened for use in a sum. Returns false if it is an exact zero.
[[gnu::always_inline]] inline bool pack_row(const double* from, double* to, std::size_t stride,
                                            double relative) {
  simd::Integers is_nonzero{};
  for (std::size_t at = 0; at < stride; at += lanes) {
    const Doubles values = simd::load(from + at);
    const Doubles errors = simd::load(from + stride + at);
    const simd::Integers is_inexact = (values != 0) | (errors != 0);
    simd::store(to + at, values);
    simd::store(to + stride + at, widened(values, errors, relative, is_inexact));
    is_nonzero |= is_inexact;
  }
  return simd::any(is_nonzero);
}

}  // namespace

RoundedTerm::RoundedTerm(const LinearMap& map, std::size_t columns, double relative_error)
    : map_(&map),
      columns_(columns),
      relative_error_(relative_error),
      packed_(packed_weights(map)),
      operands_(operands_of(map), columns),
      nonzero_(operands_.size()) {}

DUALGRAPH_KERNEL void RoundedTerm::list_nonzero(const RoundedRows& source) {
  std::size_t count = 0;
  for (std::size_t row = 0; row < source.size(); ++row) {
    simd::Integers is_nonzero{};
    for (std::size_t at = 0; at < 2 * source.stride(); at += lanes) {
      is_nonzero |= simd::load(source.data(row) + at) != 0;
    }
    nonzero_[count] = row;
    count += simd::any(is_nonzero) ? 1 : 0;
  }
  nonzero_count_ = count;
}

DUALGRAPH_KERNEL void RoundedTerm::pack_operands(const RoundedRows& source) {
  const std::size_t stride = source.stride();
  const double relative = relative_error_;
  const double* rows = source.data(0);
  double* to = operands_.data(0);
  for (const std::size_t row : nonzero()) {
    pack_row(rows + row * 2 * stride, to, stride, relative);
    to += 2 * stride;
  }
}

DUALGRAPH_KERNEL std::size_t RoundedTerm::add_triples(RoundedRows& sum) const {
  const std::size_t stride = sum.stride();
  const std::size_t step = operands_.size() * 2 * lanes;
  std::size_t first = 0;
  for (; first + lanes < sum.size(); first += 2 * lanes) {
    const double* groups = &packed_[first / lanes * step];
    for (std::size_t at = 0; at < columns_; at += TripleSums::columns) {
      TripleSums sums;
      const double* operand = operands_.data(0) + at;
      for (const std::size_t column : nonzero()) {
        sums.add(groups + column * 2 * lanes, step, operand, stride);
        operand += 2 * stride;
      }
      sums.add_to(sum.data(first) + at, stride);
    }
  }
  return first;
}

DUALGRAPH_KERNEL void RoundedTerm::add_groups(std::size_t first, RoundedRows& sum) const {
  const std::size_t stride = sum.stride();
  for (; first < sum.size(); first += lanes) {
    const double* group = &packed_[first * operands_.size() * 2];
    for (std::size_t at = 0; at < stride; at += lanes) {
      sum_group(group, operands_, nonzero(), at)
          .add_to(sum.data(first) + at, stride, 2 * stride, lanes);
    }
  }
}

void RoundedTerm::add_dense(const RoundedRows& source, RoundedRows& sum) {
  pack_operands(source);
  const bool fits_triples = columns_ <= sum.stride() / lanes * TripleSums::columns;
  add_groups(fits_triples ? add_triples(sum) : 0, sum);
}

DUALGRAPH_KERNEL void RoundedTerm::add_sparse(const SparseMap& map, const RoundedRows& source,
                                              std::size_t row, RoundedRows& sum) const {
  const std::size_t stride = sum.stride();
  for (std::size_t at = 0; at < stride; at += lanes) {
    Doubles value = simd::load(sum.data(row) + at);
    Doubles error = simd::load(sum.data(row) + stride + at);
    for_each_in_row(map, row, [&](std::size_t column, std::size_t index) {
      const Doubles values = simd::load(source.data(column) + at);
      const Doubles errors = simd::load(source.data(column) + stride + at);
      value += map.weights[index] * values;
      error += magnitude_of(map.weights[index]) *
               widened(values, errors, relative_error_, (values != 0) | (errors != 0));
    });
    simd::store(sum.data(row) + at, value);
    simd::store(sum.data(row) + stride + at, error);
  }
}

DUALGRAPH_KERNEL void RoundedTerm::pack_patch(const Convolution& map, const RoundedRows& source,
                                              std::size_t group, std::size_t pixel) {
  const std::size_t channels = map.input_channels / map.groups;
  const std::size_t area = map.input[0] * map.input[1];
  std::size_t count = 0;
  for_each_in_window(
      map, pixel / map.output[1], pixel % map.output[1], [&](std::size_t place, std::size_t seen) {
        for (std::size_t channel = 0; channel < channels; ++channel) {
          nonzero_[count] = channel * map.kernel[0] * map.kernel[1] + place;
          const bool is_kept = pack_row(source.data((group * channels + channel) * area + seen),
                                        operands_.data(count), source.stride(), relative_error_);
          count += is_kept ? 1 : 0;
        }
      });
  nonzero_count_ = count;
}

// Each output pixel is a dense layer on its patch.
DUALGRAPH_KERNEL void RoundedTerm::add_pixel(const Convolution& map, const RoundedRows& source,
                                             std::size_t pixel, RoundedRows& sum) {
  const std::size_t channels = map.output_channels / map.groups;
  const std::size_t area = map.output[0] * map.output[1];
  const std::size_t stride = sum.stride();
  for (std::size_t group = 0; group < map.groups; ++group) {
    pack_patch(map, source, group, pixel);
    for (std::size_t first = 0; first < channels; first += lanes) {
      const double* weights =
          &packed_[(group * simd::padded(channels) + first) * operands_.size() * 2];
      for (std::size_t at = 0; at < stride; at += lanes) {
        sum_group(weights, operands_, nonzero(), at)
            .add_to(sum.data((group * channels + first) * area + pixel) + at, stride,
                    area * 2 * stride, channels - first);
      }
    }
  }
}

void RoundedTerm::add_to(const RoundedRows& source, RoundedRows& sum) {
  if (const auto* convolution = std::get_if<Convolution>(map_)) {
    for (std::size_t pixel = 0; pixel < convolution->output[0] * convolution->output[1]; ++pixel) {
      add_pixel(*convolution, source, pixel, sum);
    }
  } else if (const auto* sparse = std::get_if<SparseMap>(map_)) {
    for (std::size_t row = 0; row < sum.size(); ++row) {
      add_sparse(*sparse, source, row, sum);
    }
  } else {
    list_nonzero(source);
    add_dense(source, sum);
  }
}

void RoundedTerm::add_to(const RoundedRows& source, std::span<const std::uint32_t> rows,
                         RoundedRows& sum) {
  const auto* convolution = std::get_if<Convolution>(map_);
  for (const std::uint32_t row : rows) {
    if (convolution == nullptr) {
      add_sparse(std::get<SparseMap>(*map_), source, row, sum);
    } else if (row < convolution->output[0] * convolution->output[1]) {
      add_pixel(*convolution, source, row, sum);
    }
  }
}

void RoundedTerm::add_rectified_to(const RoundedRows& source, SignView signs,
                                   std::size_t first_neuron, RoundedRows& sum) {
  assert(std::holds_alternative<DenseMap>(*map_));
  const std::span columns(nonzero_);
  std::size_t count = 0;
  for (std::size_t row = 0; row < columns.size(); ++row) {
    columns[count] = row;
    count += is_active(signs, first_neuron + row) ? 1 : 0;
  }
  nonzero_count_ = count;
  add_dense(source, sum);
}

}  // namespace dualgraph
