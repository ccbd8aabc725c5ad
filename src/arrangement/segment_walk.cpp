#include "arrangement/segment_walk.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include "core/rounded_arithmetic.hpp"
#include "dualgraph/error.hpp"

namespace dualgraph {
namespace {

using Polynomial = std::span<const Integer>;

/// An undecided sign costs only a few exact rows, so the walk needs fewer bits than the search.
constexpr int good_bits_of_lines = 12;

ExactRows inputs_along(std::span<const double> from, std::span<const double> to) {
  std::vector<Rational> entries;
  entries.reserve(2 * from.size());
  for (std::size_t input = 0; input < from.size(); ++input) {
    entries.insert(entries.end(), {from[input], to[input] - Rational(from[input])});
  }
  return {Fractions::of(entries), 2};
}

/// Its only root is the input, so a new segment needs no sums in integers.
Chart chart_of_segments(const Network& network) {
  Chart chart;
  chart.coordinates.resize(2);
  chart.roots[0] = {{std::vector<Integer>(2 * network.inputs())}, 2};
  std::size_t node = 1;
  for (const Layer& layer : network.layers()) {
    chart.steps.push_back(positions(layer.node - node, node));
    node = layer.node;
  }
  return chart;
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
      exact_(network, domain, centre),
      chart_(chart_of_segments(network)),
      lines_(network, chart_, good_bits_of_lines),
      beyond_(network, lines_) {}

std::vector<SignVector> SegmentWalk::regions_between(End from, End to) {
  pattern_.assign(from.pattern.begin(), from.pattern.end());
  std::vector<SignVector> regions{pattern_};
  chart_.roots[0] = inputs_along(from.point, to.point);
  lines_.load_roots();
  exact_.move_to(from.point, to.point);
  const auto is_positive_beyond = [&](std::size_t neuron, SignView signs) {
    const int sign = sign_at_exit(neuron, signs);
    return (sign != 0 ? sign : sign_of_slope(neuron, signs)) > 0;
  };
  while (!std::ranges::equal(pattern_, to.pattern)) {
    lines_.follow(pattern_);
    list_doubted();
    keep_first_exit();
    const SignView next =
        beyond_.find(pattern_, doubted_, network_.layers().size(), is_positive_beyond);
    pattern_.assign(next.begin(), next.end());
    regions.push_back(pattern_);
  }
  return regions;
}

/// Floating point proposes the next neuron to reach zero. Those that are proved to keep their signs
/// until then are left out.
void SegmentWalk::list_doubted() {
  doubted_.clear();
  std::optional<RoundedRow> exit;
  double nearest = std::numeric_limits<double>::infinity();
  for (std::size_t neuron = 0; neuron < network_.bits(); ++neuron) {
    const RoundedRow line = lines_.rounded(neuron);
    if (lines_.implied_sign(neuron).has_value() || line.is_exact_zero()) {
      continue;
    }
    doubted_.push_back(neuron);
    const double slope = line.values[1];
    if ((is_active(pattern_, neuron) ? slope < 0 : slope > 0) && line[1].is_proved_nonzero() &&
        -line.values[0] / slope < nearest) {
      nearest = -line.values[0] / slope;
      exit = line;
    }
  }
  if (exit) {
    const Rounded place = -(*exit)[0] * inverse_of((*exit)[1]);
    std::erase_if(doubted_, [&](std::size_t neuron) {
      const RoundedRow line = lines_.rounded(neuron);
      const Rounded value = line[0] + place * line[1];
      return value.is_proved_nonzero() && (value.value > 0) == is_active(pattern_, neuron);
    });
  }
}

/// Of the doubted neurons, finds the lowest that is first to reach zero, and drops those before it.
void SegmentWalk::keep_first_exit() {
  bool has_exit = false;
  for (const std::size_t neuron : doubted_) {
    const int wrong_sign = is_active(pattern_, neuron) ? -1 : 1;
    const Rounded slope = lines_.rounded(neuron)[1];
    const bool is_leaving = slope.is_proved_nonzero()
                                ? slope.value * wrong_sign > 0
                                : sign_of_slope(neuron, pattern_) == wrong_sign;
    if (is_leaving && (!has_exit || sign_at_exit(neuron, pattern_) == wrong_sign)) {
      exit_ = neuron;
      exit_polynomials_.clear();
      has_exit = true;
    }
  }
  if (!has_exit) {
    throw Error("a segment does not reach the region of its end");
  }
  doubted_.erase(doubted_.begin(), std::ranges::find(doubted_, exit_));
}

int SegmentWalk::sign_at_exit(std::size_t neuron, SignView signs) {
  for (std::size_t order = 0; order < exact_.orders(); ++order) {
    if (order == exit_polynomials_.size()) {
      const Polynomial exit = exact_.polynomial(order, exit_, pattern_);
      exit_polynomials_.emplace_back(exit.begin(), exit.end());
    }
    if (const int sign =
            sign_at_root(exact_.polynomial(order, neuron, signs), exit_polynomials_[order]);
        sign != 0) {
      return sign;
    }
  }
  return 0;
}

int SegmentWalk::sign_of_slope(std::size_t neuron, SignView signs) {
  return sgn(exact_.polynomial(0, neuron, signs).back());
}

}  // namespace dualgraph
