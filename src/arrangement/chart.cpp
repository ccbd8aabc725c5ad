#include "arrangement/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "dualgraph/error.hpp"

namespace dualgraph {
namespace {

/// A coordinate while the chart is being made.
struct Column : Coordinate {
  bool is_free = false;      ///< it can still have either sign, whatever the neurons do
  std::size_t exponent = 0;  ///< its coefficients are to be multiplied by this power of two
};

/// Finds the roots (with no rows yet) and the steps.
void plan_steps(const Network& network, Chart& chart) {
  const auto nodes = network.nodes();
  std::vector<bool> is_affine_in_input(nodes.size());
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    is_affine_in_input[node] = !is_hidden(nodes[node]) &&
                               std::ranges::all_of(nodes[node].sources(), [&](std::size_t source) {
                                 return is_affine_in_input[source];
                               });
  }
  std::vector<bool> is_planned(nodes.size());
  for (const Layer& layer : network.layers()) {
    auto& steps = chart.steps.emplace_back();
    std::vector<std::size_t> needed{layer.source};
    while (!needed.empty()) {
      const std::size_t node = needed.back();
      needed.pop_back();
      if (is_affine_in_input[node]) {
        chart.roots.try_emplace(node);
      } else if (!is_planned[node]) {
        is_planned[node] = true;
        steps.push_back(node);
        std::ranges::copy(nodes[node].sources(), std::back_inserter(needed));
      }
    }
    std::ranges::sort(steps);
  }
}

constexpr std::size_t most_coefficients = std::size_t{1} << 27;

/// Refuses, before they are allocated, affine maps with more coefficients than memory may hold.
void check_size(const Network& network, const Domain& domain) {
  const std::size_t varying = domain.dimension();
  if (!fits_in_chart(network, varying)) {
    throw InputError(
        fmt::format("the network is too large for {} varying inputs: its affine maps would be "
                    "above the limit of {} coefficients; fix some inputs with `box`",
                    varying, most_coefficients));
  }
}

/// The inputs in terms of one column for each that is not fixed.
ExactRows input_rows(const Domain& domain, bool is_centred, std::vector<Column>& columns) {
  std::vector<Rational> origins_and_steps;
  std::vector<std::size_t> column_of(domain.inputs());
  for (std::size_t input = 0; input < domain.inputs(); ++input) {
    const bool has_lower = std::isfinite(domain.lower[input]);
    const bool has_upper = std::isfinite(domain.upper[input]);
    Rational origin = 0;
    Rational step = 1;
    lp::Bounds range{0, has_lower && has_upper ? 1 : lp::infinity};
    if (is_centred && domain.lower[input] < 0 && domain.upper[input] > 0 &&
        std::isfinite(domain.upper[input] - domain.lower[input])) {
      range = {domain.lower[input], domain.upper[input]};
    } else if (has_lower) {
      origin = domain.lower[input];
      step = has_upper ? Rational(domain.upper[input] - origin) : step;
    } else if (has_upper) {
      origin = domain.upper[input];
      step = -1;
    }
    origins_and_steps.insert(origins_and_steps.end(), {origin, step});
    if (!domain.is_fixed(input)) {
      column_of[input] = columns.size();
      columns.push_back({{.range = range, .axis = columns.size() - 1}, !has_lower && !has_upper});
    }
  }
  const Fractions entries = Fractions::of(origins_and_steps);
  ExactRows rows{{std::vector<Integer>(domain.inputs() * columns.size()), entries.denominator},
                 columns.size()};
  for (std::size_t input = 0; input < domain.inputs(); ++input) {
    rows.row(input)[column_of[input]] = entries.numerators[2 * input + 1];
    rows.row(input)[0] = entries.numerators[2 * input];
  }
  return rows;
}

/// Appends a positive multiple of offset - normal . x, unless that holds for every input.
void append_half_space(const HalfSpace& half, const ExactRows& inputs, ExactRows& tableau) {
  std::vector<double> numbers = half.normal;
  numbers.push_back(half.offset);
  const Fractions exact = Fractions::of(numbers);
  std::vector<Integer> row(inputs.columns);
  row[0] = exact.numerators.back() * inputs.denominator;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    for (std::size_t column = 0; half.normal[input] != 0 && column < row.size(); ++column) {
      subtract_product(row[column], exact.numerators[input], inputs.row(input)[column]);
    }
  }
  if (sgn(row[0]) < 0 || !is_zero(std::span(row).subspan(1))) {
    tableau.numerators.insert(tableau.numerators.end(), row.begin(), row.end());
  }
}

/// Makes a row a coordinate, in the place of a free one, if it depends on any.
bool make_coordinate(ExactRows& tableau, std::size_t row, const Column& replacement,
                     std::vector<Column>& columns) {
  for (std::size_t column = 1; column < columns.size(); ++column) {
    if (columns[column].is_free && sgn(tableau.row(row)[column]) != 0) {
      exchange_variable(tableau, row, column);
      std::ranges::fill(tableau.row(row), 0);
      tableau.row(row)[column] = tableau.denominator;
      columns[column] = replacement;
      return true;
    }
  }
  return false;
}

/// A column of the finished chart: a column of the tableau, or its negative.
struct Kept {
  std::size_t column;
  bool is_negated;
};

/// A column that is still free, which only a skip connection can see, is the difference of two.
std::vector<Kept> columns_to_keep(const ExactRows& tableau, const std::vector<Column>& columns) {
  std::vector<Kept> kept{{0, false}};
  for (std::size_t column = 1; column < columns.size(); ++column) {
    bool is_seen = false;
    for (std::size_t row = 0; row < tableau.size() && !is_seen; ++row) {
      is_seen = sgn(tableau.row(row)[column]) != 0;
    }
    if (is_seen) {
      kept.push_back({column, false});
    }
    if (is_seen && columns[column].is_free) {
      kept.push_back({column, true});
    }
  }
  return kept;
}

/// Half-spaces and roots as rows of one matrix, through which the coordinates are changed.
class ChartTableau {
 public:
  ChartTableau(const Network& network, const Domain& domain, Chart& chart,
               bool is_centred = false) {
    plan_steps(network, chart);
    check_size(network, domain);
    ExactRows inputs = input_rows(domain, is_centred, columns_);
    tableau_.columns = columns_.size();
    for (const HalfSpace& half : domain.half_spaces) {
      append_half_space(half, inputs, tableau_);
    }
    for (std::size_t row = 0; row < tableau_.size(); ++row) {
      half_space_rows_.push_back(row);
    }
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      kept_.push_back({column, false});
    }
    ExactMaps maps(network);
    maps.set(0, std::move(inputs));
    for (auto& [node, root] : chart.roots) {
      root.denominator = maps.rows(node).denominator;
    }
    const Layer first = network.layers().empty() ? Layer() : network.layers().front();
    // The functions of a many-way layer are not fixed, so they cannot be coordinates.
    if (first.is_extremum && !first.is_many_way &&
        std::ranges::any_of(columns_, &Column::is_free)) {
      neuron_rows_ = positions(first.width, tableau_.size());
      for (std::size_t neuron = 0; neuron < first.width; ++neuron) {
        std::ranges::copy(maps.neuron(neuron), std::back_inserter(tableau_.numerators));
      }
    }
    for (const auto& [node, root] : chart.roots) {
      first_row_[node] = tableau_.size();
      std::ranges::move(maps.rows(node).numerators, std::back_inserter(tableau_.numerators));
    }
    if (first.width > 0 && !first.is_extremum) {
      neuron_rows_ = positions(first.width, first_row_[first.source]);
    }
  }

  void change_to_orthant() {
    replace_free_columns();
    kept_ = columns_to_keep(tableau_, columns_);
  }

  void finish(const Network& network, Chart& chart) {
    chart.column_of.resize(network.bits());
    for (const Kept& kept : kept_) {
      if (columns_[kept.column].neuron != Coordinate::no_neuron) {
        chart.column_of[columns_[kept.column].neuron] = chart.columns();
      }
      chart.coordinates.push_back(columns_[kept.column]);
      chart.coordinates.back().is_negative_part = kept.is_negated;
    }
    chart.set_corners();
    chart.half_spaces.columns = kept_.size();
    for (const std::size_t row : half_space_rows_) {
      copy_row(row, chart.half_spaces);
    }
    for (auto& [node, root] : chart.roots) {
      root.columns = kept_.size();
      root.denominator *= tableau_.denominator;
      for (std::size_t row = 0; row < network.nodes()[node].size(); ++row) {
        copy_row(first_row_[node] + row, root);
      }
      root.reduce();
    }
  }

 private:
  void replace_free_columns() {
    // Dividing a new coordinate by its row's size keeps it in the units of the inputs.
    std::vector<std::size_t> exponents;
    exponents.reserve(tableau_.size());
    for (std::size_t row = 0; row < tableau_.size(); ++row) {
      exponents.push_back(longest_entry(tableau_.row(row)));
    }
    std::vector<std::size_t> remaining;
    for (const std::size_t row : half_space_rows_) {
      if (!make_coordinate(tableau_, row, {{}, false, exponents[row]}, columns_)) {
        remaining.push_back(row);
      }
    }
    for (std::size_t neuron = 0; const std::size_t row : neuron_rows_) {
      make_coordinate(tableau_, row, {{.neuron = neuron++}, false, exponents[row]}, columns_);
    }
    half_space_rows_ = std::move(remaining);
  }

  void copy_row(std::size_t row, ExactRows& target) {
    for (const auto [column, is_negated] : kept_) {
      const Integer& entry = tableau_.row(row)[column];
      target.numerators.emplace_back((is_negated ? Integer(-entry) : entry)
                                     << columns_[column].exponent);
    }
  }

  std::vector<Column> columns_{1};
  ExactRows tableau_;
  std::vector<std::size_t> half_space_rows_;  ///< those that are not coordinates
  std::vector<std::size_t> neuron_rows_;      ///< of the first layer
  std::map<std::size_t, std::size_t> first_row_;
  std::vector<Kept> kept_;
};

/// Elimination in integers takes seconds for a hundred neurons, and their rank takes far less.
std::optional<Chart> chart_of_independent_neurons(const Network& network, const Domain& domain) {
  constexpr std::size_t fewest_neurons = 32;
  const Layer first = network.layers().empty() ? Layer() : network.layers().front();
  if (first.is_extremum || first.width < fewest_neurons || first.width > domain.dimension() ||
      !domain.half_spaces.empty() || domain != without_box(domain)) {
    return std::nullopt;
  }
  const Chart inputs = make_input_chart(network, domain);
  return inputs.roots.size() == 1 && has_independent_slopes(inputs.roots.begin()->second)
             ? std::optional(chart_of_neurons(inputs))
             : std::nullopt;
}

Chart chart_for_cells(const Network& network, const Domain& domain, bool is_centred) {
  if (std::optional<Chart> quick = chart_of_independent_neurons(network, domain)) {
    return std::move(*quick);
  }
  Chart chart;
  ChartTableau tableau(network, domain, chart, is_centred);
  tableau.change_to_orthant();
  tableau.finish(network, chart);
  return chart;
}

}  // namespace

std::vector<lp::Bounds> Chart::bounds() const {
  std::vector<lp::Bounds> all(dimension());
  for (std::size_t column = 1; column < columns(); ++column) {
    all[column - 1] = coordinates[column].range;
  }
  return all;
}

void Chart::set_corners() {
  lower_corner = upper_corner = std::vector<double>(simd::padded(columns()));
  lower_corner[0] = upper_corner[0] = 1;
  for (std::size_t column = 1; column < columns(); ++column) {
    lower_corner[column] = coordinates[column].range.lower;
    upper_corner[column] = coordinates[column].range.upper;
  }
}

bool fits_in_chart(const Network& network, std::size_t varying) {
  std::size_t values = 0;
  for (const Node& node : network.nodes()) {
    values += node.size();
  }
  return values <= most_coefficients / (1 + varying);
}

Chart chart_of_neurons(const Chart& box) {
  const auto& [node, on_box] = *box.roots.begin();
  Chart chart{.coordinates = {{}},
              .column_of = box.column_of,
              .half_spaces = {},
              .roots = {},
              .steps = box.steps};
  for (std::size_t neuron = 0; neuron < on_box.size(); ++neuron) {
    if (!is_zero(on_box.row(neuron).subspan(1))) {
      chart.column_of[neuron] = chart.columns();
      chart.coordinates.push_back({.neuron = neuron});
    }
  }
  chart.set_corners();
  chart.half_spaces.columns = chart.columns();
  ExactRows& rows = chart.roots[node];
  rows = {{std::vector<Integer>(on_box.size() * chart.columns()), on_box.denominator},
          chart.columns()};
  for (std::size_t neuron = 0; neuron < on_box.size(); ++neuron) {
    const std::size_t column = chart.column_of[neuron];
    rows.row(neuron)[column] =
        column == 0 ? on_box.row(neuron)[0] : Integer(1) << longest_entry(on_box.row(neuron));
  }
  rows.reduce();
  return chart;
}

bool needs_elimination(const Network& network, const Domain& domain) {
  const auto is_free = [&](std::size_t input) {
    return std::isinf(domain.lower[input]) && std::isinf(domain.upper[input]);
  };
  return std::ranges::any_of(positions(domain.inputs()), is_free) &&
         !chart_of_independent_neurons(network, domain);
}

Chart make_chart(const Network& network, const Domain& domain) {
  return chart_for_cells(network, domain, false);
}

Chart make_centred_chart(const Network& network, const Domain& domain) {
  return chart_for_cells(network, domain, true);
}

Chart make_input_chart(const Network& network, const Domain& domain) {
  Chart chart;
  ChartTableau(network, without_box(domain), chart).finish(network, chart);
  return chart;
}

}  // namespace dualgraph
