#include "arrangement/segment_walk.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/rounded_arithmetic.hpp"
#include "dualgraph/error.hpp"

namespace dualgraph {
namespace {

/// A neuron along the segment: its value at the start, and its slope.
using Line = std::array<Rounded, 2>;
using Polynomial = std::span<const Integer>;

/// No input is an exact zero, so a neuron that comes out as one is zero all over the region.
bool is_always_zero(const Line& line) {
  return line[0].is_exact_zero() && line[1].is_exact_zero();
}

/// The sign of `row` where `exit` is zero, for a small e. The last entry of each is its slope.
int sign_at_root(Polynomial row, Polynomial exit) {
  for (std::size_t power = 0; power + 1 < row.size(); ++power) {
    if (const int order = cmp(row[power] * exit.back(), exit[power] * row.back()); order != 0) {
      return order > 0 ? sgn(exit.back()) : -sgn(exit.back());
    }
  }
  return 0;
}

}  // namespace

SegmentWalk::SegmentWalk(const Network& network, const Domain& domain,
                         std::span<const double> centre)
    : network_(network),
      perturbation_(domain, centre),
      rounded_(network, 2),
      exact_(network),
      lines_(network.bits()) {
  rounded_.rows(0) = RoundedRows(network.inputs(), 2);
}

std::vector<SignVector> SegmentWalk::regions_between(End from, End to) {
  pattern_.assign(from.pattern.begin(), from.pattern.end());
  std::vector<SignVector> regions{pattern_};
  load_rounded(from, to);
  while (!std::ranges::equal(pattern_, to.pattern)) {
    if (!step_rounded()) {
      if (!step_exactly(from, to, 0)) {
        step_exactly(from, to, perturbation_.axes());
      }
      follow_rounded();
    }
    regions.push_back(pattern_);
  }
  return regions;
}

void SegmentWalk::load_rounded(End from, End to) {
  RoundedRows& inputs = rounded_.rows(0);
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    const double change = to.point[input] - from.point[input];
    inputs.set(input, 0, {from.point[input], error_floor});
    inputs.set(input, 1, {change, error_floor + sum_error(1) * std::abs(change)});
  }
  follow_rounded();
}

void SegmentWalk::follow_rounded() {
  pass_forward(network_, rounded_, pattern_, 0, [&](RoundedRow row, std::size_t neuron) {
    lines_[neuron] = {row[0], row[1]};
    return is_active(pattern_, neuron);
  });
}

/// The next neuron to reach zero, if all others are proved to keep their signs until then.
std::optional<std::size_t> SegmentWalk::proved_exit() {
  std::optional<std::size_t> exit;
  double nearest = std::numeric_limits<double>::infinity();
  for (std::size_t neuron = 0; neuron < lines_.size(); ++neuron) {
    const auto [value, slope] = lines_[neuron];
    if ((is_active(pattern_, neuron) ? slope.value < 0 : slope.value > 0) &&
        -value.value / slope.value < nearest) {
      nearest = -value.value / slope.value;
      exit = neuron;
    }
  }
  if (!exit || !lines_[*exit][1].is_proved_nonzero()) {
    return std::nullopt;
  }
  const Rounded place = -lines_[*exit][0] * inverse_of(lines_[*exit][1]);
  for (std::size_t neuron = 0; neuron < lines_.size(); ++neuron) {
    const auto [value, slope] = lines_[neuron];
    if (neuron != *exit && !is_always_zero(lines_[neuron]) &&
        (value + place * slope).is_positive() != is_active(pattern_, neuron)) {
      return std::nullopt;
    }
  }
  return exit;
}

bool SegmentWalk::step_rounded() {
  const std::optional<std::size_t> exit = proved_exit();
  if (!exit) {
    return false;
  }
  SignVector next = pattern_;
  flip(next, *exit);
  const bool is_proved = pass_forward(
      network_, rounded_, next, network_.layer_of(*exit) + 1,
      [&](RoundedRow row, std::size_t neuron) {
        // One that was zero all over the region may come alive beyond the facet.
        const bool was_zero = is_always_zero(std::exchange(lines_[neuron], {row[0], row[1]}));
        return was_zero ? row[1].is_positive() : is_active(pattern_, neuron);
      });
  if (is_proved) {
    pattern_ = std::move(next);
  } else {
    follow_rounded();
  }
  return is_proved;
}

bool SegmentWalk::step_exactly(End from, End to, std::size_t axes) {
  ExactRows inputs = perturbation_.of(from.point, axes, 1);
  std::vector<Rational> way;
  way.reserve(inputs.size());
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    way.emplace_back(to.point[input] - Rational(from.point[input]));
  }
  const Fractions changes = Fractions::of(way);
  for (std::size_t input = 0; const Integer& change : changes.numerators) {
    inputs.row(input++).back() = change;
  }
  exact_.set_inputs(std::move(inputs));

  std::vector<Integer> exit;
  std::size_t exit_neuron = 0;
  pass_forward(network_, exact_, pattern_, 0, [&](Polynomial row, std::size_t neuron) {
    const int wrong_sign = is_active(pattern_, neuron) ? -1 : 1;
    if (sgn(row.back()) == wrong_sign && (exit.empty() || sign_at_root(row, exit) == wrong_sign)) {
      exit.assign(row.begin(), row.end());
      exit_neuron = neuron;
    }
    return is_active(pattern_, neuron);
  });
  if (exit.empty()) {
    throw Error("a segment does not reach the region of its end");
  }

  SignVector next = pattern_;
  const bool is_decided = pass_forward(
      network_, exact_, next, 0, [&](Polynomial row, std::size_t neuron) -> std::optional<bool> {
        if (const int sign = sign_at_root(row, exit); sign != 0) {
          return sign > 0;
        }
        const bool is_zero_on_facet =
            axes == perturbation_.axes() || neuron == exit_neuron || is_always_zero(lines_[neuron]);
        return is_zero_on_facet ? std::optional(sgn(row.back()) > 0) : std::nullopt;
      });
  if (is_decided) {
    pattern_ = std::move(next);
  }
  return is_decided;
}

}  // namespace dualgraph
