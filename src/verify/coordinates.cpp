#include "verify/coordinates.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace dualgraph::verification {
namespace {

/// Marks some of the `candidates` whose columns span those of all, by fraction-free elimination.
void mark_spanning_columns(std::vector<Form> rows, const std::vector<std::size_t>& candidates,
                           std::vector<bool>& is_marked) {
  Integer previous = 1;
  while (!rows.empty()) {
    const Form source = std::move(rows.back());
    rows.pop_back();
    const auto lead = std::ranges::find_if(source, is_non_zero);
    if (lead == source.end()) {
      continue;
    }
    const std::size_t column = lead - source.begin();
    is_marked[candidates[column]] = true;
    for (Form& row : rows) {
      const Integer factor = row[column];
      for (std::size_t at = 0; at < row.size(); ++at) {
        row[at] *= *lead;
        subtract_product(row[at], factor, source[at]);
        divide_exactly(row[at], previous);
      }
    }
    previous = *lead;
  }
}

}  // namespace

bool is_non_zero(const Integer& value) {
  return sgn(value) != 0;
}

bool is_constant(const Form& form) {
  return std::none_of(form.begin() + 1, form.end(), is_non_zero);
}

Form primitive(Form form, bool negate) {
  Fractions fractions{std::move(form), 0};
  fractions.reduce();
  if (negate) {
    for (Integer& value : fractions.numerators) {
      value = -value;
    }
  }
  return std::move(fractions.numerators);
}

Form slack_of(const HalfSpace& half, const Forms& inputs) {
  std::vector<double> numbers = half.normal;
  numbers.push_back(half.offset);
  const std::vector<Integer> scaled = Fractions::of(numbers).numerators;
  Form slack(inputs.rows.front().size());
  slack[0] = scaled.back() * inputs.denominator;
  for (std::size_t input = 0; input < inputs.rows.size(); ++input) {
    for (std::size_t at = 0; at < slack.size(); ++at) {
      subtract_product(slack[at], scaled[input], inputs.rows[input][at]);
    }
  }
  return slack;
}

Coordinates::Coordinates(IntegerNetwork& network, const Domain& domain) {
  choose(domain, std::vector(domain.inputs(), true));
  choose(domain, needed_inputs(network, domain));
}

/// An input is origin + step * coordinate, or just its origin if it is fixed or not needed.
void Coordinates::choose(const Domain& domain, const std::vector<bool>& is_needed) {
  ranges.clear();
  std::vector<Rational> numbers;
  std::vector<std::size_t> columns(domain.inputs());
  for (std::size_t input = 0; input < domain.inputs(); ++input) {
    const double lower = domain.lower[input];
    const double upper = domain.upper[input];
    Range range = Range::non_negative;
    if (std::isfinite(lower) && std::isfinite(upper)) {
      range = Range::unit;
      numbers.insert(numbers.end(), {lower, Rational(upper) - Rational(lower)});
    } else if (std::isfinite(lower)) {
      numbers.insert(numbers.end(), {lower, 1});
    } else if (std::isfinite(upper)) {
      numbers.insert(numbers.end(), {upper, -1});
    } else {
      range = Range::free;
      numbers.insert(numbers.end(), {0, 1});
    }
    if (is_needed[input] && !domain.is_fixed(input)) {
      ranges.push_back(range);
      columns[input] = ranges.size();
    }
  }
  const Fractions scaled = Fractions::of(numbers);
  inputs = {std::vector(domain.inputs(), Form(ranges.size() + 1)), scaled.denominator};
  for (std::size_t input = 0; input < domain.inputs(); ++input) {
    inputs.rows[input][0] = scaled.numerators[2 * input];
    if (columns[input] != 0) {
      inputs.rows[input][columns[input]] = scaled.numerators[2 * input + 1];
    }
  }
  half_spaces.clear();
  for (const HalfSpace& half : domain.half_spaces) {
    half_spaces.push_back(slack_of(half, inputs));
  }
}

/// An unbounded input can stay at 0 if the other unbounded ones can stand in for it in every
/// half-space, and in every path to a hidden unit that passes no other.
std::vector<bool> Coordinates::needed_inputs(IntegerNetwork& network, const Domain& domain) const {
  std::vector<std::size_t> unbounded;
  std::vector<std::size_t> columns;
  for (std::size_t input = 0, coordinate = 0; input < domain.inputs(); ++input) {
    if (!domain.is_fixed(input) && ranges[coordinate++] == Range::free) {
      unbounded.push_back(input);
      columns.push_back(coordinate);
    }
  }
  std::vector<Form> rows;
  const auto add_row = [&](const Form& form) {
    Form row;
    for (const std::size_t column : columns) {
      row.push_back(form[column]);
    }
    if (std::ranges::any_of(row, is_non_zero)) {
      rows.push_back(primitive(std::move(row), false));
    }
  };
  std::ranges::for_each(half_spaces, add_row);
  network.run(inputs, {[&](std::size_t /*neuron*/, const Form& form) {
                         add_row(form);
                         return IntegerNetwork::State::removed;
                       },
                       [&](const Choice& choice, std::span<const Form> values) {
                         for (const std::size_t member : choice.members) {
                           add_row(values[member]);
                         }
                         return std::nullopt;
                       }});
  std::vector<bool> is_needed(domain.inputs(), true);
  // With many rows and many inputs, the elimination is slow and seldom finds anything.
  constexpr std::size_t few_inputs = 24;
  if (rows.size() < unbounded.size() || unbounded.size() <= few_inputs) {
    for (const std::size_t input : unbounded) {
      is_needed[input] = false;
    }
    mark_spanning_columns(std::move(rows), unbounded, is_needed);
  }
  return is_needed;
}

}  // namespace dualgraph::verification
