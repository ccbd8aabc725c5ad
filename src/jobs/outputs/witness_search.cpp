#include "jobs/outputs/witness_search.hpp"

#include <algorithm>
#include <cmath>

#include "jobs/outputs/output_values.hpp"
#include "network/values_at.hpp"

namespace dualgraph {
namespace {

/// Rounds each coordinate to a float within the box. One with no such float next to it is kept.
std::vector<double> nearest_floats(std::vector<double> point, const Domain& box) {
  for (std::size_t input = 0; input < point.size(); ++input) {
    const auto near = static_cast<float>(point[input]);
    const float other = std::nextafter(near, near < point[input] ? HUGE_VALF : -HUGE_VALF);
    for (const double candidate : {other, near}) {
      if (std::isfinite(candidate) && box.lower[input] <= candidate &&
          candidate <= box.upper[input]) {
        point[input] = candidate;
      }
    }
  }
  return point;
}

}  // namespace

bool WitnessSearch::matters(double bound, const Finding& best) const {
  return std::min(bound, static_cast<double>(Witness::Grade::with_room)) > best.upper;
}

Finding WitnessSearch::examine(SignView pattern, const Finding& /*best*/) {
  const std::optional<Witness> witness = witness_in(pattern);
  if (!witness) {
    return {};
  }
  const auto grade = static_cast<double>(witness->grade);
  return {grade, grade, {pattern.begin(), pattern.end()}, nearest_doubles(witness->input)};
}

Finding WitnessSearch::probe(std::span<const double> point, SignView pattern,
                             RegionLocator& /*locator*/, const Finding& best) {
  if (!has_large_regions(model_, domain())) {
    return examine(pattern, best);
  }
  std::vector<double> input = nearest_floats({point.begin(), point.end()}, domain());
  const std::optional<Witness::Grade> grade = grade_of(input);
  if (!grade) {
    return {};
  }
  const auto score = static_cast<double>(*grade);
  return {score, score, {pattern.begin(), pattern.end()}, std::move(input)};
}

// With the last output in the lead and the lowest winning, the plane of each other output is that
// output itself.
void WitnessSearch::move_to(SignView pattern) {
  const std::span<const PlaneId> walls = region_.move_to(pattern).constraining_planes();
  walls_.assign(walls.begin(), walls.end());
  if (!conditions_.inequalities.empty()) {
    region_.planes().choose_leader(conditions_.inequalities.size(), Winner::lowest);
  }
}

std::vector<PlaneId> WitnessSearch::sides_of(const Alternative& alternative) {
  std::vector<PlaneId> sides = walls_;
  for (const std::uint32_t condition : alternative) {
    sides.push_back(region_.planes().tie(condition));
  }
  return sides;
}

bool WitnessSearch::has_witness(SignView pattern) {
  move_to(pattern);
  return std::ranges::any_of(conditions_.alternatives, [&](const Alternative& alternative) {
    const std::vector<PlaneId> sides = sides_of(alternative);
    return region_.planes().system(sides).try_to_prove(lp::usual_margin) ==
               lp::Proof::has_interior ||
           point_meeting(alternative);
  });
}

/// The margin is one more variable, from 0 to 1, in the units of each condition's largest number.
/// Unless it `is_for_all`, only strict conditions need it.
lp::Optimum WitnessSearch::widest_margin(const Alternative& alternative, bool is_for_all) {
  InputPlanes& planes = region_.planes();
  const ExactRows sides = planes.exact_rows(sides_of(alternative));
  ExactRows rows{{}, sides.columns + 1};
  for (std::size_t index = 0; index < sides.size(); ++index) {
    const std::span<const Integer> side = sides.row(index);
    const bool needs_margin =
        index >= walls_.size() &&
        (conditions_.inequalities[alternative[index - walls_.size()]].is_strict ||
         (is_for_all && !is_zero(side.subspan(1))));
    rows.numerators.insert(rows.numerators.end(), side.begin(), side.end());
    rows.numerators.emplace_back(Integer(needs_margin ? -1 : 0) << longest_entry(side));
  }
  std::vector box(planes.region().box().begin(), planes.region().box().end());
  box.push_back({0, 1});
  std::vector<Rational> margin(rows.columns);
  margin.back() = 1;
  return lp::System(box, rows).maximise(margin, lp::infinity);
}

std::optional<std::vector<Rational>> WitnessSearch::point_meeting(const Alternative& alternative) {
  poll();
  const std::vector<PlaneId> sides = sides_of(alternative);
  if (region_.planes().system(sides).try_to_prove(lp::usual_margin) == lp::Proof::empty_closure) {
    return std::nullopt;
  }
  const bool has_strict = std::ranges::any_of(alternative, [&](std::uint32_t condition) {
    return conditions_.inequalities[condition].is_strict;
  });
  for (const bool is_for_all : {true, false}) {
    lp::Optimum optimum = widest_margin(alternative, is_for_all);
    if (optimum.status != lp::Status::optimal) {
      break;
    }
    if (optimum.point.back() > 0 || !has_strict) {
      optimum.point.pop_back();
      return with_fixed_inputs<Rational>(domain(), optimum.point);
    }
  }
  return std::nullopt;
}

/// Whether the case is met, even if each output is off by `noise`.
bool WitnessSearch::is_met(std::span<const Rational> inputs, std::span<const Rational> outputs,
                           const Rational& noise) const {
  const auto holds = [&](std::uint32_t condition) {
    const Inequality& inequality = conditions_.inequalities[condition];
    Rational value = conditions_.value_of(condition, inputs, outputs);
    for (const Inequality::Term& term : inequality.terms) {
      value -=
          noise * (term.variable == Inequality::Variable::output ? std::abs(term.coefficient) : 0);
    }
    return inequality.is_strict ? value > 0 : value >= 0;
  };
  return std::ranges::any_of(conditions_.alternatives, [&](const Alternative& alternative) {
    return std::ranges::all_of(alternative, holds);
  });
}

// Another program sums in another order, so its rounding errors differ from these but are of about
// the same size. `with_room` allows for many times that size.
std::optional<Witness::Grade> WitnessSearch::grade_of(std::span<const double> input) const {
  constexpr int room = 16;
  if (!are_finite(input)) {
    return std::nullopt;
  }
  const std::vector<Rational> inputs(input.begin(), input.end());
  const std::vector<Rational> outputs = outputs_at(model_, inputs);
  if (!is_met(inputs, outputs)) {
    return std::nullopt;
  }
  const std::vector<float> floats =
      outputs_at(model_, std::vector<float>(input.begin(), input.end()));
  if (!are_finite(floats) || !is_met(inputs, std::vector<Rational>(floats.begin(), floats.end()))) {
    return Witness::Grade::in_doubles;
  }
  Rational noise;
  for (std::size_t output = 0; output < outputs.size(); ++output) {
    const Rational error = abs(outputs[output] - floats[output]);
    const Rational last_digit = abs(outputs[output]) * std::numeric_limits<float>::epsilon();
    noise = std::max({noise, error, last_digit});
  }
  return is_met(inputs, outputs, room * noise) ? Witness::Grade::with_room
                                               : Witness::Grade::in_floats;
}

std::optional<Witness> WitnessSearch::witness_in(SignView pattern) {
  move_to(pattern);
  std::optional<Witness> best;
  const auto offer = [&](std::optional<Witness::Grade> grade, const auto& input) {
    if (grade && (!best || *grade > best->grade)) {
      best = {*grade, {input.begin(), input.end()}};
    }
  };
  const auto is_settled = [&] { return best && best->grade == Witness::Grade::with_room; };
  for (const Alternative& alternative : conditions_.alternatives) {
    const auto point = is_settled() ? std::nullopt : point_meeting(alternative);
    if (!point) {
      continue;
    }
    const std::vector<double> doubles = nearest_doubles(*point);
    for (const std::vector<double>& input : {nearest_floats(doubles, domain()), doubles}) {
      offer(is_settled() ? std::nullopt : grade_of(input), input);
    }
    if (!best && !is_met(*point, outputs_at(model_, *point))) {
      throw Error("an input that was found for the property does not meet it");
    }
    offer(Witness::Grade::exact, *point);
  }
  return best;
}

}  // namespace dualgraph
