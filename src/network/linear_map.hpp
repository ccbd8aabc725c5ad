// The linear maps between the tensors of a network, which are flattened in row-major order.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <variant>
#include <vector>

namespace dualgraph {

struct DenseMap {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::vector<double> weights;  ///< row-major

  bool operator==(const DenseMap&) const = default;
};

/// Compressed rows: scalings, permutations, selections and sums over windows.
struct SparseMap {
  std::size_t columns = 0;
  std::vector<std::size_t> row_starts{0};  ///< one more than there are rows
  std::vector<std::size_t> column_of;
  std::vector<double> weights;

  static SparseMap diagonal(std::vector<double> factors);
  bool operator==(const SparseMap&) const = default;
};

/// From [channel, row, column] to the same layout. Pairs are {vertical, horizontal}. The input is
/// zero outside its extent, so `output` implies the padding after it.
struct Convolution {
  using Pair = std::array<std::size_t, 2>;

  std::size_t input_channels = 0;
  std::size_t output_channels = 0;
  std::size_t groups = 1;
  Pair input{};
  Pair output{};
  Pair kernel{};
  Pair stride{1, 1};
  Pair dilation{1, 1};
  Pair padding_before{};
  std::vector<double> weights;  ///< [output channel, input channel of its group, row, column]

  bool operator==(const Convolution&) const = default;
};

using LinearMap = std::variant<DenseMap, SparseMap, Convolution>;

std::size_t rows_of(const LinearMap& map);
std::size_t columns_of(const LinearMap& map);
std::span<const double> weights_of(const LinearMap& map);

/// Whether the sizes and indices in `map` agree with each other.
bool is_consistent(const LinearMap& map);

/// Calls `visit(column, index into the weights)` for each entry in one row of a map.
template <class Visit>
void for_each_in_row(const DenseMap& map, std::size_t row, const Visit& visit) {
  for (std::size_t column = 0; column < map.columns; ++column) {
    visit(column, row * map.columns + column);
  }
}

template <class Visit>
void for_each_in_row(const SparseMap& map, std::size_t row, const Visit& visit) {
  for (std::size_t entry = map.row_starts[row]; entry < map.row_starts[row + 1]; ++entry) {
    visit(map.column_of[entry], entry);
  }
}

template <class Visit>
void for_each_in_row(const Convolution& map, std::size_t row, const Visit& visit) {
  const std::size_t channel = row / (map.output[0] * map.output[1]);
  const std::size_t group_size = map.input_channels / map.groups;
  const std::size_t first_source = channel / (map.output_channels / map.groups) * group_size;
  // A position in the leading padding wraps around to a huge number, so one comparison does.
  const std::size_t top =
      row / map.output[1] % map.output[0] * map.stride[0] - map.padding_before[0];
  const std::size_t left = row % map.output[1] * map.stride[1] - map.padding_before[1];
  std::size_t weight = channel * group_size * map.kernel[0] * map.kernel[1];
  for (std::size_t source = first_source; source < first_source + group_size; ++source) {
    for (std::size_t down = 0; down < map.kernel[0]; ++down) {
      const std::size_t y = top + down * map.dilation[0];
      for (std::size_t across = 0; across < map.kernel[1]; ++across, ++weight) {
        const std::size_t x = left + across * map.dilation[1];
        if (y < map.input[0] && x < map.input[1]) {
          visit((source * map.input[0] + y) * map.input[1] + x, weight);
        }
      }
    }
  }
}

/// Calls `visit(row, column, index into the weights)` for each entry of a map, row by row.
template <class Visit>
void for_each_entry(const LinearMap& map, const Visit& visit) {
  const std::size_t rows = rows_of(map);
  std::visit(
      [&](const auto& concrete) {
        for (std::size_t row = 0; row < rows; ++row) {
          for_each_in_row(concrete, row, [&](std::size_t column, std::size_t weight) {
            visit(row, column, weight);
          });
        }
      },
      map);
}

}  // namespace dualgraph
