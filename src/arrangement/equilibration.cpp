#include "arrangement/equilibration.hpp"

#include <algorithm>
#include <cmath>

#include "arrangement/hyperplanes.hpp"

namespace dualgraph {
namespace {

/// By column: its largest entry, relative to its row, among the walls that are no coordinates.
std::vector<double> relative_slopes(const Network& network, const Chart& chart) {
  std::vector<double> slopes(chart.columns());
  const auto add = [&](RoundedRow row) {
    const auto magnitude = [](double value) { return std::abs(value); };
    const double size = magnitude(std::ranges::max(row.values, {}, magnitude));
    for (std::size_t column = 1; std::isnormal(size) && column < slopes.size(); ++column) {
      slopes[column] = std::max(slopes[column], magnitude(row.values[column]) / size);
    }
  };
  Hyperplanes all_active(network, chart);
  all_active.follow(SignVector(words_for(network.bits()), ~Word{0}));
  for (std::size_t neuron = 0; neuron < network.bits(); ++neuron) {
    if (chart.column_of[neuron] == 0) {
      add(all_active.rounded(neuron));
    }
  }
  const RoundedRows half_spaces(chart.half_spaces);
  for (std::size_t index = 0; index < half_spaces.size(); ++index) {
    add(half_spaces.row(index));
  }
  return slopes;
}

void shift_column(ExactRows& rows, std::size_t column, int bits) {
  for (std::size_t index = 0; index < rows.size(); ++index) {
    rows.row(index)[column] <<= bits;
  }
}

}  // namespace

Chart equilibrated(const Network& network, Chart chart) {
  constexpr double least_usual_slope = 0x1p-6;
  if (chart.is_bounded()) {
    return chart;
  }
  const std::vector<double> slopes = relative_slopes(network, chart);
  for (std::size_t column = 1; column < chart.columns(); ++column) {
    if (!chart.coordinates[column].is_bounded() && slopes[column] > 0 &&
        slopes[column] < least_usual_slope) {
      const int bits = -std::ilogb(slopes[column]);
      shift_column(chart.half_spaces, column, bits);
      for (auto& [node, rows] : chart.roots) {
        shift_column(rows, column, bits);
      }
    }
  }
  return chart;
}

}  // namespace dualgraph
