#include "verify/region_filter.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

namespace dualgraph::verification {
namespace {

constexpr double usual_margin = 1e-9;
constexpr double fine_margin = 1e-13;
/// Rounding grows with the distance from the origin, so a far region needs this one.
constexpr double coarse_margin = 1e-5;

/// An orthant's exact pivots take long in many dimensions, and a box can do without it.
constexpr std::size_t most_axes_in_box = 20;
constexpr std::size_t most_axes = 128;
/// With more, the pivots cost about as much as deciding one region for each axis in integers.
constexpr std::size_t most_axes_at_once = 24;

/// Drops the half-spaces that are constant and hold everywhere.
Domain with_proper_half_spaces(Domain domain, const Coordinates& coordinates) {
  for (std::size_t at = domain.half_spaces.size(); at-- > 0;) {
    if (const Form& slack = coordinates.half_spaces[at]; is_constant(slack) && slack[0] >= 0) {
      domain.half_spaces.erase(domain.half_spaces.begin() + static_cast<std::ptrdiff_t>(at));
    }
  }
  return domain;
}

Domain with_box_as_half_spaces(const Domain& domain) {
  Domain result = without_box(domain);
  for (const std::size_t input : domain.varying_inputs()) {
    for (const auto& [sign, bound] :
         {std::pair{-1.0, domain.lower[input]}, {1.0, domain.upper[input]}}) {
      if (std::isfinite(bound)) {
        result.half_spaces.push_back({std::vector<double>(domain.inputs()), sign * bound});
        result.half_spaces.back().normal[input] = sign;
      }
    }
  }
  return result;
}

bool skips_first_layer(const Network& network) {
  const Layer& first = network.layers().front();
  return std::ranges::any_of(network.nodes().subspan(first.node + 1), [&](const Node& node) {
    return std::ranges::any_of(node.sources(),
                               [&](std::size_t source) { return source < first.node; });
  });
}

/// With every input non-zero and every neuron active, a ball is zero only if no path leads to it.
/// No pattern opens all paths through a window.
std::vector<bool> find_always_vanishing(const Network& network, BallNetwork& balls) {
  if (has_extrema(network)) {
    return std::vector<bool>(network.bits());
  }
  Balls inputs(network.inputs(), 1);
  for (std::size_t input = 0; input < inputs.rows(); ++input) {
    inputs.set(input, 0, Ball::of(1));
  }
  balls.start(inputs);
  std::vector<bool> vanishes;
  for (const double* form : balls.run(SignVector(words_for(network.bits()), ~Word{0}))) {
    vanishes.push_back(inputs.at(form, 0).is_zero());
  }
  return vanishes;
}

}  // namespace

void RegionFilter::View::load(SignView pattern, Findings& findings) {
  system.load(axes, network.run(pattern), pattern, findings);
}

void RegionFilter::View::settle(double margin) {
  system.settle(margin, [&](std::span<const double> point, std::size_t reversed) {
    return system.holds_at(point, reversed);
  });
}

RegionFilter::RegionFilter(const Network& network, const Domain& domain,
                           const Coordinates& coordinates)
    : network_(network),
      at_point_(network, with_proper_half_spaces(domain, coordinates).half_spaces) {
  const Domain proper = with_proper_half_spaces(domain, coordinates);
  const std::size_t dimension = coordinates.ranges.size();
  if (std::ranges::count(coordinates.ranges, Range::free) == 0) {
    add_box(proper, coordinates);
  }
  const std::size_t seen = network.layers().front().width + proper.half_spaces.size();
  if (in_box_ && seen <= std::min(dimension / 2, most_axes_in_box) && !skips_first_layer(network)) {
    add_orthant(without_box(proper));
    add_preimage();
  } else if (dimension <= (in_box_ ? most_axes_in_box : most_axes)) {
    orthant_domain_ = with_box_as_half_spaces(proper);
    regions_before_orthant_ = dimension > most_axes_at_once ? dimension : 0;
  }

  always_vanishes_ = find_always_vanishing(network, at_point_);
}

void RegionFilter::add_box(const Domain& domain, const Coordinates& coordinates) {
  in_box_.emplace(View{{network_, domain.half_spaces}, {}});
  in_box_->network.start(enclose(coordinates.inputs));
  for (const Range range : coordinates.ranges) {
    in_box_->axes.push_back({.is_unit = range == Range::unit});
  }
}

void RegionFilter::add_orthant(const Domain& domain) {
  IntegerNetwork integers(network_);
  orthant_ = Orthant::of(network_, integers, domain);
  if (orthant_) {
    in_orthant_.emplace(View{{network_, domain.half_spaces}, orthant_->axes()});
    orthant_->start(in_orthant_->network);
  }
}

/// The rows that the orthant's coordinates come from are the same under every pattern.
void RegionFilter::add_preimage() {
  if (!orthant_) {
    return;
  }
  const SignVector any(words_for(network_.bits()));
  const auto in_box = in_box_->network.run(any);
  const auto in_orthant = in_orthant_->network.run(any);
  std::vector<const double*> functions;
  for (const Axis& axis : orthant_->axes()) {
    functions.push_back(in_box[axis.row]);
    axis_scales_.push_back(in_orthant[axis.row][functions.size()]);
  }
  std::vector<double> tops;
  tops.reserve(in_box_->axes.size());
  for (const Axis& axis : in_box_->axes) {
    tops.push_back(axis.is_unit ? 1 : std::numeric_limits<double>::infinity());
  }
  preimage_.emplace(functions, tops);
}

void RegionFilter::examine(SignView pattern, Findings& findings) {
  if (orthant_domain_ && regions_before_orthant_-- == 0) {
    add_orthant(*std::exchange(orthant_domain_, std::nullopt));
  }
  if (in_box_) {
    in_box_->load(pattern, findings);
    if (preimage_) {
      examine_by_preimages(pattern, findings);
    }
    for (const double margin : {usual_margin, fine_margin}) {
      if (!findings.are_complete()) {
        in_box_->settle(margin);
      }
    }
  }
  if (orthant_ && !preimage_ && !findings.are_complete()) {
    examine_in_orthant(pattern, findings);
  }
}

void RegionFilter::examine_by_preimages(SignView pattern, Findings& findings) {
  std::vector<double> values(axis_scales_.size());
  in_orthant_->load(pattern, findings);
  in_orthant_->system.settle(
      usual_margin, [&](std::span<const double> point, std::size_t reversed) {
        std::ranges::transform(point, axis_scales_, values.begin(), std::multiplies());
        const std::span<const double> inputs = preimage_->find(values);
        return !inputs.empty() && in_box_->system.holds_at(inputs, reversed);
      });
}

void RegionFilter::examine_in_orthant(SignView pattern, Findings& findings) {
  in_orthant_->load(pattern, findings);
  in_orthant_->settle(usual_margin);
  if (!findings.are_complete() && network_.layers().size() > 1 &&
      orthant_->prefer_active(pattern)) {
    in_orthant_->axes = orthant_->axes();
    orthant_->start(in_orthant_->network);
    in_orthant_->load(pattern, findings);
    in_orthant_->settle(usual_margin);
  }
  if (!findings.are_complete() && in_orthant_->system.bound(usual_margin)) {
    in_orthant_->settle(usual_margin);
  }
  for (const double margin : {coarse_margin, fine_margin}) {
    if (!findings.are_complete()) {
      in_orthant_->settle(margin);
    }
  }
}

void RegionFilter::examine(SignView pattern, std::span<const Form* const> forms,
                           Findings& findings) {
  if (!in_box_) {
    return;
  }
  const auto enclosed = in_box_->network.run(pattern);
  std::vector<const double*> rows(enclosed.begin(), enclosed.end());
  rounded_.reset(forms.size(), in_box_->axes.size() + 1);
  for (std::size_t neuron = 0; neuron < forms.size(); ++neuron) {
    if (findings.has_interior && findings.roles[neuron] == Role::redundant) {
      continue;
    }
    const Form& form = *forms[neuron];
    const Integer largest = abs(*std::ranges::max_element(form, {}, bit_length));
    for (std::size_t column = 0; column < form.size(); ++column) {
      rounded_.set(neuron, column, Ball::of(form[column], std::max(largest, Integer(1))));
    }
    rows[neuron] = rounded_.row(neuron);
  }
  in_box_->system.load(in_box_->axes, rows, pattern, findings);
  in_box_->settle(fine_margin);
}

bool RegionFilter::has_signs_at(std::span<const double> point, SignView pattern,
                                const std::vector<bool>& vanishes) {
  Balls inputs(point.size(), 1);
  for (std::size_t input = 0; input < point.size(); ++input) {
    inputs.set(input, 0, Ball::of(point[input]));
  }
  at_point_.start(inputs);
  const auto values = at_point_.run(pattern);
  for (std::size_t row = 0; row < values.size(); ++row) {
    const Ball value = inputs.at(values[row], 0);
    const bool is_neuron = row < vanishes.size();
    if (!is_neuron || is_active(pattern, row) ? !value.is_positive()
                                              : !value.is_negative() && !vanishes[row]) {
      return false;
    }
  }
  return true;
}

}  // namespace dualgraph::verification
