#include "region/measures/affine_map.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "region/measures/metric.hpp"

namespace dualgraph {

AffinePiece ExactPieces::of(SignView pattern) {
  // Some inputs at a time, so that memory does not grow with the square of their number.
  constexpr std::size_t most_columns = 64;
  const std::size_t inputs = network_.inputs();
  const std::size_t outputs = network_.outputs();
  AffinePiece piece{{outputs, inputs, std::vector<double>(outputs * inputs)},
                    std::vector<double>(outputs)};
  maps_.follow(pattern);
  for (std::size_t first = 0; first < inputs; first += most_columns) {
    const std::size_t count = std::min(most_columns, inputs - first);
    if (std::exchange(first_input_, first) != first) {
      ExactRows identity{{std::vector<Integer>(inputs * (1 + count))}, 1 + count};
      for (std::size_t column = 0; column < count; ++column) {
        identity.row(first + column)[1 + column] = 1;
      }
      maps_.set(0, std::move(identity));
    }
    const ExactRows& rows = maps_.rows(network_.nodes().size() - 1);
    const auto rounded = [&](const Integer& numerator) {
      return nearest_double(Rational(numerator) / rows.denominator);
    };
    for (std::size_t output = 0; output < rows.size(); ++output) {
      piece.bias[output] = rounded(rows.row(output)[0]);
      std::ranges::transform(rows.row(output).subspan(1),
                             &piece.weights.weights[output * inputs + first], rounded);
    }
  }
  return piece;
}

std::optional<std::span<const double>> accurate_row(BoundingRows& rows, std::size_t neuron) {
  constexpr double accuracy_of_largest = 1e-9;
  const RoundedRow row = rows.hyperplanes.rounded(neuron);
  double largest = 0;
  double largest_error = 0;
  bool is_accurate = true;
  for (std::size_t column = 0; column < rows.chart.columns(); ++column) {
    largest = std::max(largest, std::abs(row.values[column]));
    largest_error = std::max(largest_error, row.errors[column]);
    is_accurate &= row.errors[column] <= measure_accuracy * std::abs(row.values[column]);
  }
  return is_accurate && std::isfinite(largest) && largest_error <= accuracy_of_largest * largest
             ? std::optional(row.values.first(rows.chart.columns()))
             : std::nullopt;
}

void append_affine_map(BoundingRows& rows, std::vector<double>& weights,
                       std::vector<double>& bias) {
  for (std::size_t neuron = rows.neurons; neuron < rows.neurons + rows.outputs; ++neuron) {
    if (const auto row = accurate_row(rows, neuron)) {
      bias.push_back(row->front());
      weights.insert(weights.end(), row->begin() + 1, row->end());
      continue;
    }
    const std::span<const Integer> row = rows.hyperplanes.exact(neuron);
    const auto rounded = [&](const Integer& numerator) {
      return nearest_double(Rational(numerator) / rows.hyperplanes.denominator(neuron));
    };
    bias.push_back(rounded(row[0]));
    std::ranges::transform(row.subspan(1), std::back_inserter(weights), rounded);
  }
}

}  // namespace dualgraph
