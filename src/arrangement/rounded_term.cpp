#include "arrangement/rounded_term.hpp"

#include <algorithm>
#include <array>
#include <cassert>

namespace dualgraph {
namespace {

using simd::Doubles;
using simd::lanes;
using Tap = RoundedTerm::Tap;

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

/// Adds to the first `count` rows of one group of `interleave`, which lie `step` values apart.
void add_patch(const double* group, std::span<const Tap> patch, const RoundedRows& operands,
               double* rows, std::size_t step, std::size_t count) {
  const std::size_t stride = operands.stride();
  for (std::size_t at = 0; at < stride; at += lanes) {
    GroupSums sums;
    for (const Tap tap : patch) {
      sums.add(group + tap.column * 2 * lanes, operands.data(tap.source) + at, stride);
    }
    sums.add_to(rows + at, stride, step, count);
  }
}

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

/// The operands of one group's channels that an output pixel sees, without exact zeros.
std::span<const Tap> list_taps(const Convolution& map, std::size_t group, std::size_t row,
                               std::size_t column, std::span<const std::uint8_t> is_nonzero,
                               std::span<Tap> taps) {
  const std::size_t channels = map.input_channels / map.groups;
  const std::size_t area = map.input[0] * map.input[1];
  std::size_t count = 0;
  for_each_in_window(map, row, column, [&](std::size_t place, std::size_t pixel) {
    Tap tap{static_cast<std::uint32_t>(place),
            static_cast<std::uint32_t>(group * channels * area + pixel)};
    for (std::size_t channel = 0; channel < channels; ++channel) {
      taps[count] = tap;
      count += is_nonzero[tap.source];
      tap.column += map.kernel[0] * map.kernel[1];
      tap.source += area;
    }
  });
  return taps.first(count);
}

/// Leaves in the first channel whether any has changed.
void join_channels(const Convolution& map, std::span<std::uint8_t> has_changed) {
  const std::size_t area = map.input[0] * map.input[1];
  for (std::size_t first = area; first < has_changed.size(); first += area) {
    std::ranges::transform(has_changed.first(area), has_changed.subspan(first), has_changed.begin(),
                           std::bit_or{});
  }
}

}  // namespace

RoundedTerm::RoundedTerm(const LinearMap& map, std::size_t columns, double relative_error)
    : map_(&map),
      columns_(columns),
      relative_error_(relative_error),
      packed_(packed_weights(map)),
      operands_(columns_of(map), columns),
      nonzero_(operands_.size()),
      is_nonzero_(operands_.size()),
      has_changed_(operands_.size()) {
  if (const auto* convolution = std::get_if<Convolution>(&map)) {
    image_ = RoundedRows(rows_of(map), columns);
    taps_.resize(convolution->weights.size() / convolution->output_channels);
  }
}

DUALGRAPH_KERNEL void RoundedTerm::load_operands(const RoundedRows& source) {
  const std::size_t stride = source.stride();
  const double relative = relative_error_;
  const double* from = source.data(0);
  double* to = operands_.data(0);
  const std::span is_nonzero(is_nonzero_);
  const std::span has_changed(has_changed_);
  for (std::size_t row = 0; row < is_nonzero.size(); ++row, from += 2 * stride, to += 2 * stride) {
    simd::Integers flags{};  // 1 for a number that is not an exact zero, 2 for one that has changed
    for (std::size_t at = 0; at < stride; at += lanes) {
      const Doubles values = simd::load(from + at);
      const Doubles errors = simd::load(from + stride + at);
      const simd::Integers is_inexact = (values != 0) | (errors != 0);
      const Doubles bounds = widened(values, errors, relative, is_inexact);
      flags |= (is_inexact & 1) |
               (((values != simd::load(to + at)) | (bounds != simd::load(to + stride + at))) & 2);
      simd::store(to + at, values);
      simd::store(to + stride + at, bounds);
    }
    const std::uint64_t any = simd::joined(flags);
    is_nonzero[row] = any & 1U;
    has_changed[row] = any & 2U;
  }
}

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
  for (const std::size_t row : std::span(nonzero_).first(nonzero_count_)) {
    for (std::size_t at = 0; at < stride; at += lanes) {
      const Doubles values = simd::load(rows + row * 2 * stride + at);
      const Doubles errors = simd::load(rows + row * 2 * stride + stride + at);
      simd::store(to + at, values);
      simd::store(to + stride + at,
                  widened(values, errors, relative, (values != 0) | (errors != 0)));
    }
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
      for (const std::size_t column : std::span(nonzero_).first(nonzero_count_)) {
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
      GroupSums sums;
      const double* operand = operands_.data(0) + at;
      for (const std::size_t column : std::span(nonzero_).first(nonzero_count_)) {
        sums.add(group + column * 2 * lanes, operand, stride);
        operand += 2 * stride;
      }
      sums.add_to(sum.data(first) + at, stride, 2 * stride, lanes);
    }
  }
}

void RoundedTerm::add_dense(const RoundedRows& source, RoundedRows& sum) {
  pack_operands(source);
  const bool fits_triples = columns_ <= sum.stride() / lanes * TripleSums::columns;
  add_groups(fits_triples ? add_triples(sum) : 0, sum);
}

DUALGRAPH_KERNEL void RoundedTerm::add_sparse(const SparseMap& map, RoundedRows& sum) const {
  const std::size_t stride = sum.stride();
  for (std::size_t row = 0; row < sum.size(); ++row) {
    for (std::size_t at = 0; at < stride; at += lanes) {
      Doubles value = simd::load(sum.data(row) + at);
      Doubles error = simd::load(sum.data(row) + stride + at);
      for_each_in_row(map, row, [&](std::size_t source, std::size_t index) {
        value += map.weights[index] * simd::load(operands_.data(source) + at);
        error +=
            magnitude_of(map.weights[index]) * simd::load(operands_.data(source) + stride + at);
      });
      simd::store(sum.data(row) + at, value);
      simd::store(sum.data(row) + stride + at, error);
    }
  }
}

// Each output pixel is a dense layer on its patch.
DUALGRAPH_KERNEL void RoundedTerm::update_image(const Convolution& map) {
  const std::size_t channels = map.output_channels / map.groups;
  const std::size_t area = map.output[0] * map.output[1];
  const std::size_t row_values = 2 * image_.stride();
  join_channels(map, has_changed_);
  for (std::size_t pixel = 0; pixel < area; ++pixel) {
    const std::size_t row = pixel / map.output[1];
    const std::size_t column = pixel % map.output[1];
    std::uint8_t is_stale = 0;
    for_each_in_window(map, row, column, [&](std::size_t /*place*/, std::size_t seen) {
      is_stale |= has_changed_[seen];
    });
    if (is_stale == 0) {
      continue;
    }
    for (std::size_t at = 0; at < row_values; at += lanes) {
      for (std::size_t channel = 0; channel < map.output_channels; ++channel) {
        simd::store(image_.data(channel * area + pixel) + at, Doubles{});
      }
    }
    for (std::size_t group = 0; group < map.groups; ++group) {
      const std::span<const Tap> patch = list_taps(map, group, row, column, is_nonzero_, taps_);
      for (std::size_t first = 0; first < channels; first += lanes) {
        add_patch(&packed_[(group * simd::padded(channels) + first) * taps_.size() * 2], patch,
                  operands_, image_.data((group * channels + first) * area + pixel),
                  area * row_values, channels - first);
      }
    }
  }
}

DUALGRAPH_KERNEL void RoundedTerm::add_image(RoundedRows& sum) const {
  for (std::size_t at = 0; at < sum.size() * 2 * sum.stride(); at += lanes) {
    simd::store(sum.data(0) + at, simd::load(sum.data(0) + at) + simd::load(image_.data(0) + at));
  }
}

void RoundedTerm::add_to(const RoundedRows& source, RoundedRows& sum) {
  if (const auto* convolution = std::get_if<Convolution>(map_)) {
    load_operands(source);
    update_image(*convolution);
    add_image(sum);
  } else if (const auto* sparse = std::get_if<SparseMap>(map_)) {
    load_operands(source);
    add_sparse(*sparse, sum);
  } else {
    list_nonzero(source);
    add_dense(source, sum);
  }
}

void RoundedTerm::add_rectified_to(const RoundedRows& source, SignView signs,
                                   std::size_t first_neuron, RoundedRows& sum) {
  assert(std::holds_alternative<DenseMap>(*map_));
  const std::span nonzero(nonzero_);
  std::size_t count = 0;
  for (std::size_t row = 0; row < nonzero.size(); ++row) {
    nonzero[count] = row;
    count += is_active(signs, first_neuron + row) ? 1 : 0;
  }
  nonzero_count_ = count;
  add_dense(source, sum);
}

}  // namespace dualgraph
