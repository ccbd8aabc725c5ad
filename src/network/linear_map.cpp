#include "network/linear_map.hpp"

#include <algorithm>
#include <numeric>

#include "core/overloaded.hpp"

namespace dualgraph {
namespace {

bool fits_together(const DenseMap& map) {
  return map.weights.size() == map.rows * map.columns;
}

bool fits_together(const SparseMap& map) {
  return !map.row_starts.empty() && map.row_starts.front() == 0 &&
         std::ranges::is_sorted(map.row_starts) && map.row_starts.back() == map.weights.size() &&
         map.column_of.size() == map.weights.size() &&
         std::ranges::all_of(map.column_of,
                             [&](std::size_t column) { return column < map.columns; });
}

bool fits_together(const Convolution& map) {
  return map.groups > 0 && map.input_channels % map.groups == 0 &&
         map.output_channels % map.groups == 0 &&
         map.weights.size() == map.output_channels * (map.input_channels / map.groups) *
                                   map.kernel[0] * map.kernel[1];
}

}  // namespace

SparseMap SparseMap::diagonal(std::vector<double> factors) {
  SparseMap map{.columns = factors.size(),
                .row_starts = std::vector<std::size_t>(factors.size() + 1),
                .column_of = std::vector<std::size_t>(factors.size()),
                .weights = std::move(factors)};
  std::iota(map.row_starts.begin(), map.row_starts.end(), std::size_t{0});
  std::iota(map.column_of.begin(), map.column_of.end(), std::size_t{0});
  return map;
}

std::size_t rows_of(const LinearMap& map) {
  return std::visit(Overloaded{[](const DenseMap& dense) { return dense.rows; },
                               [](const SparseMap& sparse) { return sparse.row_starts.size() - 1; },
                               [](const Convolution& conv) {
                                 return conv.output_channels * conv.output[0] * conv.output[1];
                               }},
                    map);
}

std::size_t columns_of(const LinearMap& map) {
  return std::visit(Overloaded{[](const auto& matrix) { return matrix.columns; },
                               [](const Convolution& conv) {
                                 return conv.input_channels * conv.input[0] * conv.input[1];
                               }},
                    map);
}

std::span<const double> weights_of(const LinearMap& map) {
  return std::visit([](const auto& concrete) { return std::span(concrete.weights); }, map);
}

bool is_consistent(const LinearMap& map) {
  return std::visit([](const auto& concrete) { return fits_together(concrete); }, map);
}

}  // namespace dualgraph
